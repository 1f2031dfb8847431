"""How far one person's probabilities can be believed."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import log_softmax, softmax

from bci_app.acquisition.chunks import Samples
from bci_app.errors import BciError

if TYPE_CHECKING:
    from bci_app.calibration.profiles.profile import Profile

# A slope multiplies the decoder's log-odds: 0 says that they mean nothing, and 1 that they are just right.
_SLOPES = np.linspace(0.0, 3.0, 25)
# Tuned on PhysioNet's odd-numbered people: a profile is already calibrated, so a wider spread adds noise.
_SLOPE_SPREAD = 0.3
# The share of rounds in which someone misreads their cue or loses attention. It limits what one round can undo.
_LAPSE_RATE = 0.03
# People learn, so only their latest trials say how they are doing now.
_RECENT_TRIALS = 100
_SMALLEST_PROBABILITY = 1e-6


class Trust:
    """Turns a decoder's probabilities into those that its record with this person supports.

    The record is the calibration's trials, each predicted before it was trained on. It gives a posterior over a slope
    on the log-odds, and new probabilities are averaged over that posterior. A decoder that was no better than chance
    therefore says almost nothing, however sure it sounds.

    Parameters
    ----------
    labels : sequence of str
        What a trial can be, as in ``Paradigm.labels``.
    record : sequence of (str, mapping of str to float)
        The true label of each trial and the probabilities that the decoder gave, oldest first.
    """

    def __init__(self, labels: Sequence[str], record: Sequence[tuple[str, Mapping[str, float]]] = ()) -> None:
        self._labels = tuple(labels)
        log_weights = -0.5 * np.square((_SLOPES - 1) / _SLOPE_SPREAD)
        for label, probabilities in record[-_RECENT_TRIALS:]:
            log_weights += np.log(self._at_each_slope(probabilities)[:, self._labels.index(label)])
        self._weights = softmax(log_weights)

    @classmethod
    def of(cls, profile: Profile) -> Trust:
        """Read the record in a profile."""
        trials = profile.latest_trials(_RECENT_TRIALS)
        return cls(profile.paradigm.labels, [(trial.label, trial.probabilities) for trial in trials if trial.label])

    def __call__(self, probabilities: Mapping[str, float]) -> Samples:
        """Return what to believe, in the order of the labels. It sums to 1, and no entry is 0."""
        return self._weights @ self._at_each_slope(probabilities)

    def _at_each_slope(self, probabilities: Mapping[str, float]) -> Samples:
        """Return the probabilities as each slope would have them, with shape (slopes, labels)."""
        try:
            shares = np.array([probabilities[label] for label in self._labels], float)
        except KeyError, IndexError, TypeError, ValueError:
            shares = np.array([np.nan])
        if shares.ndim != 1 or not (np.isfinite(shares) & (shares >= 0)).all():
            raise BciError(f"A trial needs a probability for each of {', '.join(self._labels)}, not {probabilities!r}.")
        log_shares = np.log(np.maximum(shares, _SMALLEST_PROBABILITY))
        sloped = np.exp(log_softmax(_SLOPES[:, None] * log_shares, axis=1))
        return (1 - _LAPSE_RATE) * sloped + _LAPSE_RATE / len(shares)
