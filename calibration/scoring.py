"""Accuracy with its uncertainty, and the verdict on a calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc, logsumexp

from bci_app.acquisition.chunks import Samples

_Z = 1.96
_PROOF, _PROMISE = 20.0, 4.0  # e-values: 20 is a 5% risk, however often it is looked at
_SHARPNESS = np.array([0.5, 1.0, 2.0, 4.0])
_USABLE_KAPPA, _RELIABLE_KAPPA = 0.4, 0.2
_FEWEST_TRIALS_PER_CLASS = 5


@dataclass(frozen=True, eq=False)
class Score:
    """`confusion[i, j]` counts the trials of class i that were predicted as class j."""

    classes: tuple[str, ...]
    confusion: NDArray[np.int_]

    @classmethod
    def of(cls, classes: Sequence[str], labels: Sequence[str], predicted: Sequence[str]) -> "Score":
        confusion = np.zeros((len(classes), len(classes)), int)
        for label, prediction in zip(labels, predicted, strict=True):
            confusion[classes.index(label), classes.index(prediction)] += 1
        return cls(tuple(classes), confusion)

    @property
    def count(self) -> int:
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float | None:
        return int(self.confusion.trace()) / self.count if self.count else None

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa."""
        if self.accuracy is None:
            return None
        expected = float(self.confusion.sum(axis=0) @ self.confusion.sum(axis=1)) / self.count**2
        return (self.accuracy - expected) / (1 - expected) if expected < 1 else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        n, p = self.count, self.accuracy
        if p is None:
            return 0.0, 1.0
        centre, half = p + _Z**2 / (2 * n), _Z * np.sqrt(p * (1 - p) / n + _Z**2 / (4 * n * n))
        return max(0.0, float((centre - half) / (1 + _Z**2 / n))), min(1.0, float((centre + half) / (1 + _Z**2 / n)))

    @property
    def guessing(self) -> float:
        """The accuracy of always naming the commonest class."""
        return int(self.confusion.sum(axis=1).max()) / self.count if self.count else 1 / len(self.classes)

    @property
    def chance_level(self) -> float:
        """The accuracy that guessing exceeds only one time in twenty, with this many trials."""
        if not self.count:
            return 1.0
        return int(np.argmax(bdtrc(np.arange(self.count + 1), self.count, self.guessing) <= 0.05)) / self.count

    def __str__(self) -> str:
        if self.accuracy is None:
            return "no trials to score"
        low, high = self.interval
        return (
            f"{self.accuracy:.0%} of {self.count} trials (95% interval {low:.0%} to {high:.0%}; "
            f"guessing can reach {self.chance_level:.0%})"
        )

    def as_json(self) -> dict[str, Any]:
        names = ("count", "accuracy", "kappa", "interval", "chance_level")
        return {name: getattr(self, name) for name in names} | {"confusion": self.confusion.tolist()}


class Verdict(StrEnum):
    WORKS = "works"
    TOO_FEW = "too few trials to tell"
    NOT_WORKING = "not working"

    @property
    def advice(self) -> str:
        return {
            Verdict.WORKS: "The decoder tells your imagined movements apart.",
            Verdict.TOO_FEW: "Add more trials to find out.",
            Verdict.NOT_WORKING: (
                "Check the electrodes near C3 and C4, imagine how the movement feels rather than how it looks, "
                "or try both hands against feet. Some people need several days of practice."
            ),
        }[self]


def log_e_value(targets: Sequence[int], probabilities: Samples) -> float:
    """How much likelier the labels are under the predictions than under their own frequencies.

    Each prediction is made before its label is seen, so without control this is a fair bet:
    by Ville's inequality it ever reaches 20 in at most one calibration in twenty.
    """
    if len(targets) == 0:
        return 0.0
    counts = np.bincount(targets, minlength=probabilities.shape[1]) + 1
    tilted = _SHARPNESS[:, None, None] * np.log(np.clip(probabilities, 0.02, 1))
    gains = tilted[:, np.arange(len(targets)), targets] - logsumexp(tilted, axis=2, b=counts / counts.sum())
    return float(logsumexp(gains.sum(axis=1), b=1 / len(_SHARPNESS)))


@dataclass(frozen=True, eq=False)
class Assessment:
    """What the trials so far say about a calibration."""

    score: Score
    log_e_value: float

    def _accuracy_at(self, kappa: float) -> float:
        chance = 1 / len(self.score.classes)
        return chance + kappa * (1 - chance)

    @property
    def above_chance(self) -> bool:
        return bool(self.log_e_value >= np.log(_PROOF) and (self.score.accuracy or 0) > self.score.guessing)

    @property
    def feedback_helps(self) -> bool:
        """Feedback that is mostly wrong discourages and misleads, so it waits for signs of control."""
        return bool(self.log_e_value >= np.log(_PROMISE))

    @property
    def verdict(self) -> Verdict:
        usable = self._accuracy_at(_USABLE_KAPPA)
        if self.above_chance and (self.score.accuracy or 0) >= usable:
            return Verdict.WORKS
        enough = self.score.confusion.sum(axis=1).min() >= _FEWEST_TRIALS_PER_CLASS
        return Verdict.NOT_WORKING if enough and self.score.interval[1] < usable else Verdict.TOO_FEW

    @property
    def reliably_good(self) -> bool:
        return bool(
            self.verdict is Verdict.WORKS
            and self.score.interval[0] >= self._accuracy_at(_RELIABLE_KAPPA)
            and self.score.confusion.sum(axis=1).min() >= _FEWEST_TRIALS_PER_CLASS
        )
