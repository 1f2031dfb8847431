"""Means over people, and paired differences between decoders. The person is the unit, never the trial."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from scipy import stats


def person_means(results: pd.DataFrame, keys: Sequence[str], column: str = "accuracy") -> pd.Series:
    """Average each person's rows, such as their seeds or test runs.

    Returns
    -------
    Series
        Indexed by `keys`, then ``person``.
    """
    return results.groupby([*keys, "person"], sort=False)[column].mean()


def over_people(scores: pd.Series) -> pd.DataFrame:
    """Summarise the output of `person_means`.

    Returns
    -------
    DataFrame
        Indexed by its keys, with the columns ``mean``, ``standard_error``, ``worst`` and ``people``.
    """
    groups = scores.groupby([name for name in scores.index.names if name != "person"], sort=False)
    return groups.agg(mean="mean", standard_error="sem", worst="min", people="size")


@dataclass(frozen=True)
class Lead:
    """How far one decoder is ahead of another on the same people, in percentage points.

    Attributes
    ----------
    points : float
        The mean difference.
    low, high : float
        Its 95% t interval, or NaN with fewer than two people.
    people : int
        How many people have both scores.

    Examples
    --------
    >>> print(Lead.of(pd.Series([0.8, 0.7, 0.9]), pd.Series([0.7, 0.7, 0.7])))
    +10.0 (-14.8 to +34.8), could be chance
    """

    points: float
    low: float
    high: float
    people: int

    @classmethod
    def of(cls, ours: pd.Series, theirs: pd.Series) -> Lead:
        """Compare two series of accuracies from 0 to 1, each indexed by person."""
        differences = 100 * (ours - theirs).dropna()
        points = float(differences.mean())
        half_width = float(stats.t.ppf(0.975, len(differences) - 1) * differences.sem())
        return cls(points, points - half_width, points + half_width, len(differences))

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.low > 0 or self.high < 0

    def __str__(self) -> str:
        if self.people < 2:
            return f"{self.points:+.1f} (one person)"
        doubt = "" if self.is_clear else ", could be chance"
        return f"{self.points:+.1f} ({self.low:+.1f} to {self.high:+.1f}){doubt}"
