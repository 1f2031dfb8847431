"""What the decoder made of a cued trial."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from bci_app.calibration.evidence import probabilities
from bci_app.calibration.scoring import Score
from bci_app.calibration.training.tuned import INTENT
from bci_app.calibration.trial_map import TrialMap
from bci_app.models.stream.filtering import Samples

# The lean is the mean of this many recent trials, and calibration's lean of zero is worth this many.
_RECENT_TRIALS = 20
_PRIOR_TRIALS = 3
# Up to this margin in log-odds, single trials are too unsure to say what part of their logits the class explains.
_UNSURE_MARGIN = 1.5
_ITERATIONS = 3


@dataclass(frozen=True)
class Trial:
    """One cued trial and its prediction.

    Attributes
    ----------
    onset_s : float
        The time of its cue.
    label : str or None
        Its class, ``rest`` for a switch's rest, or None where the file does not say.
    predicted : str
    probabilities : dict of str to float
        For each of the paradigm's labels.
    point : tuple of float
        Its place on the profile's map.
    rejected : bool
        The file's own artefact mark.
    recording : str
        The name of its file.
    trained_on : bool
        Whether the profile that predicted it had been calibrated on this very signal.
    """

    onset_s: float
    label: str | None
    predicted: str
    probabilities: dict[str, float]
    point: tuple[float, float]
    rejected: bool = False
    recording: str = ""
    trained_on: bool = False

    @classmethod
    def of(cls, labels: Sequence[str], trial_map: TrialMap, features: Samples, logits: Samples, **fields: Any) -> Trial:
        """Make one from the means of its frames. `fields` are the attributes that do not follow from those."""
        shares = probabilities(logits)
        x, y = trial_map.place(features, logits).tolist()
        named = dict(zip(labels, shares.tolist(), strict=True))
        return cls(predicted=labels[int(shares.argmax())], probabilities=named, point=(x, y), **fields)


def score_trials(labels: Sequence[str], trials: Sequence[Trial]) -> Score:
    """Score the trials that have one of these labels."""
    known = [(trial.label, trial.predicted) for trial in trials if trial.label and trial.label in labels]
    return Score.of(labels, [label for label, _ in known], [predicted for _, predicted in known])


class Lean:
    """Follows the decoder's lean towards a class over successive cued trials, without their labels.

    On another day the classes stay apart, but both move to one side. Cues ask for each class about equally
    often, so the mean of recent trials shows by how much. A decoder that is sure of single trials first takes
    out what their classes explain, so that a run of one class does not count as a lean.

    Parameters
    ----------
    margin : float or None
        The profile's `margin`. With None, nothing is followed.
    """

    def __init__(self, margin: float | None) -> None:
        self._margin = margin
        self._recent: deque[Samples] = deque(maxlen=_RECENT_TRIALS)
        self._lean: Samples | float = 0.0

    def corrected(self, logits: Samples) -> Samples:
        """Return a trial's mean logits, (outputs,), without the lean of the trials before it."""
        corrected = logits.copy()
        corrected[:INTENT] -= self._lean
        return corrected

    def observe(self, logits: Samples) -> None:
        """Take a finished trial's mean logits, as the decoder gave them."""
        if self._margin is None:
            return
        self._recent.append(logits[:INTENT] - logits[:INTENT].mean())
        recent = np.array(self._recent)
        explained = max(0.0, self._margin - _UNSURE_MARGIN)
        for _ in range(_ITERATIONS):
            shares = softmax(recent - self._lean, axis=1) - 1 / recent.shape[1]
            self._lean = (recent - explained * shares).sum(axis=0) / (len(recent) + _PRIOR_TRIALS)
