"""The verdict on one sitting, from predictions that were each made before the trial was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.special import logsumexp

from bci_app.calibration.scoring import Score
from bci_app.models.stream.filtering import Samples

# An e-value of 20 is a 5% risk, however often it is looked at.
_PROOF = 20.0
# The bet is split between these powers of the probabilities, as their sharpness is not known beforehand.
_SHARPNESS = np.array([0.7, 1.5, 3.0, 6.0])
# This share of the stake is bet from the first trial. The rest joins in parts, one every few trials, so that
# a decoder which learns late is not held to its early losses.
_FIRST_STAKE = 0.6
_RESTART_TRIALS = 5
# How far from chance to perfect the accuracy must be to work (70% for two classes), and the lower end of its
# interval for a calibration to stop by itself.
_USABLE_KAPPA = 0.4
_RELIABLE_KAPPA = 0.2
_FEWEST_TRIALS_PER_CLASS = 5
# The later half of the trials is judged alone if it holds this many, and differs by this many standard errors.
_FEWEST_LATER_TRIALS = 10
_CHANGE_Z = 2.0


class Verdict(StrEnum):
    """What a sitting showed."""

    WORKS = "works"
    TOO_FEW = "too few trials to tell"
    NOT_WORKING = "not working"

    @property
    def advice(self) -> str:
        """A sentence for the person."""
        return {
            Verdict.WORKS: "The decoder can tell what you imagine.",
            Verdict.TOO_FEW: "These trials neither show control nor rule it out.",
            Verdict.NOT_WORKING: (
                "Check the electrodes near C3 and C4, imagine how the movement feels rather than how it looks, "
                "or try other movements. Some people need several days of practice."
            ),
        }[self]


def log_e_value(targets: Sequence[int], probabilities: Samples) -> float:
    """Return the log of how much likelier the labels are under the predictions than under their own frequencies.

    Each prediction is made before its label is seen, so without control this is a fair bet: by Ville's
    inequality it ever reaches 20 in at most one calibration in twenty.

    Parameters
    ----------
    targets : sequence of int
        Each trial's class.
    probabilities : ndarray, shape (trials, classes)
    """
    if len(targets) == 0:
        return 0.0
    counts = np.bincount(targets, minlength=probabilities.shape[1]) + 1
    tilted = _SHARPNESS[:, None, None] * np.log(np.clip(probabilities, 0.02, 1))
    gains = tilted[:, np.arange(len(targets)), targets] - logsumexp(tilted, axis=2, b=counts / counts.sum())
    winnings = gains[:, ::-1].cumsum(axis=1)[:, ::-1][:, ::_RESTART_TRIALS]
    restarts = np.arange(1, winnings.shape[1])
    stakes = np.append(_FIRST_STAKE, (1 - _FIRST_STAKE) / (restarts * (restarts + 1)))
    return float(logsumexp(winnings, b=stakes / len(_SHARPNESS)))


@dataclass(frozen=True, eq=False)
class Assessment:
    """What one sitting's trials say.

    Attributes
    ----------
    score : Score
        Of all its trials or, if the accuracy clearly changed along the way, of the later ones.
    log_e_value : float
        The strength of the proof that there is control.
    muscle : bool
        Whether muscle, and not the brain, tells the classes apart.
    earlier_count : int
        How many earlier trials of the sitting the score leaves out.
    """

    score: Score
    log_e_value: float
    muscle: bool = False
    earlier_count: int = 0

    @classmethod
    def of(
        cls,
        labels: Sequence[str],
        targets: Sequence[int],
        probabilities: Samples,
        *,
        muscle: bool = False,
        candidates: int = 1,
    ) -> Assessment:
        """Judge a sitting.

        Parameters
        ----------
        labels : sequence of str
            What a trial can be.
        targets : sequence of int
            Each trial's label, as a number.
        probabilities : ndarray, shape (trials, labels)
        muscle : bool
        candidates : int
            If these labels are the best of several sets that were tried, how many. The proof must be that many
            times stronger.
        """
        predicted = probabilities.argmax(axis=1)
        start = _start_of_present(predicted == targets)
        score = Score.of(labels, [labels[i] for i in targets[start:]], [labels[i] for i in predicted[start:]])
        return cls(score, log_e_value(targets, probabilities) - float(np.log(candidates)), muscle, start)

    @property
    def above_chance(self) -> bool:
        """Whether the trials prove control by the brain, with a 5% risk at most."""
        proven = self.log_e_value >= np.log(_PROOF)
        return bool(proven and (self.score.accuracy or 0) > self.score.chance_level and not self.muscle)

    @property
    def looks_usable(self) -> bool:
        """Whether the accuracy is high enough to use, be it by luck or not."""
        return (self.score.accuracy or 0) >= self._accuracy_at(_USABLE_KAPPA)

    @property
    def verdict(self) -> Verdict:
        """Whether it works, does not, or cannot be told yet."""
        if self.above_chance and self.looks_usable:
            return Verdict.WORKS
        ruled_out = self._has_enough_trials and self.score.interval[1] < self._accuracy_at(_USABLE_KAPPA)
        return Verdict.NOT_WORKING if ruled_out or self.muscle else Verdict.TOO_FEW

    @property
    def reliably_good(self) -> bool:
        """Whether a calibration may stop."""
        surely_useful = self.score.interval[0] >= self._accuracy_at(_RELIABLE_KAPPA)
        return self.verdict is Verdict.WORKS and surely_useful and self._has_enough_trials

    def __str__(self) -> str:
        if not self.score.count:
            return "There are no trials to score."
        when = f"After the first {self.earlier_count} trials, it" if self.earlier_count else "It"
        sentence = f"{when} was right on {self.score}"
        if self.muscle:
            return f"{sentence}, but from muscle, not from the brain."
        if self.verdict is not Verdict.WORKS and (self.score.accuracy or 0) > self.score.chance_level:
            return f"{sentence}, which is {'too low to steer with' if self.above_chance else 'not yet proof'}."
        return f"{sentence}."

    @property
    def _has_enough_trials(self) -> bool:
        return bool(self.score.confusion.sum(axis=1).min() >= _FEWEST_TRIALS_PER_CLASS)

    def _accuracy_at(self, kappa: float) -> float:
        chance = 1 / len(self.score.classes)
        return chance + kappa * (1 - chance)


def _start_of_present(right: np.ndarray) -> int:
    """Return the first trial that shows the decoder as it is now: 0, unless its accuracy has clearly changed."""
    half = len(right) // 2
    if half < _FEWEST_LATER_TRIALS:
        return 0
    error = right.std() * np.sqrt(1 / half + 1 / (len(right) - half))
    changed = abs(right[half:].mean() - right[:half].mean()) > _CHANGE_Z * error
    return half + _start_of_present(right[half:]) if changed else 0
