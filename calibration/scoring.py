"""Accuracy with its uncertainty."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc

# The normal quantile of a 95% interval.
_Z = 1.96


@dataclass(frozen=True, eq=False)
class Score:
    """How often each class was predicted as each.

    Attributes
    ----------
    classes : tuple of str
    confusion : ndarray of int, shape (classes, classes)
        ``confusion[i, j]`` counts the trials of class i that were predicted as class j.
    """

    classes: tuple[str, ...]
    confusion: NDArray[np.int_]

    @classmethod
    def of(cls, classes: Sequence[str], labels: Sequence[str], predicted: Sequence[str]) -> Score:
        """Count trials from their true and their predicted classes."""
        confusion = np.zeros((len(classes), len(classes)), int)
        for label, prediction in zip(labels, predicted, strict=True):
            confusion[classes.index(label), classes.index(prediction)] += 1
        return cls(tuple(classes), confusion)

    @property
    def count(self) -> int:
        """The number of trials."""
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float | None:
        """The share of trials that were right, or None if there are none."""
        return int(self.confusion.trace()) / self.count if self.count else None

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa, or None if there are no trials."""
        if self.accuracy is None:
            return None
        expected = float(self.confusion.sum(axis=0) @ self.confusion.sum(axis=1)) / self.count**2
        return (self.accuracy - expected) / (1 - expected) if expected < 1 else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy."""
        if self.accuracy is None:
            return 0.0, 1.0
        added = _Z**2 / self.count
        centre = self.accuracy + added / 2
        half = np.sqrt(added * self.accuracy * (1 - self.accuracy) + added**2 / 4)
        return max(0.0, float((centre - half) / (1 + added))), min(1.0, float((centre + half) / (1 + added)))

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
        """Return the figures in a form that JSON can hold."""
        names = ("count", "accuracy", "kappa", "interval", "chance_level")
        return {name: getattr(self, name) for name in names} | {"confusion": self.confusion.tolist()}
