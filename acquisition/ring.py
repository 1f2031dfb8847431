"""The most recent rows of an endless signal."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Ring:
    """A ring buffer whose rows are addressed by their number since the start.

    Parameters
    ----------
    capacity : int
        How many of the latest rows can be read.
    width : int
        The length of a row.
    dtype : data-type

    Attributes
    ----------
    count : int
        How many rows were ever added.
    """

    def __init__(self, capacity: int, width: int, dtype: DTypeLike = np.float32) -> None:
        self._rows = np.zeros((capacity, width), dtype)
        self.count = 0

    @property
    def oldest(self) -> int:
        """The number of the oldest row that can be read."""
        return max(0, self.count - len(self._rows))

    def extend(self, rows: NDArray[Any]) -> None:
        """Add rows, of shape (rows, width)."""
        self.count += len(rows)
        kept = rows[-len(self._rows) :]
        start = (self.count - len(kept)) % len(self._rows)
        room = len(self._rows) - start
        self._rows[start : start + len(kept)] = kept[:room]
        if len(kept) > room:
            self._rows[: len(kept) - room] = kept[room:]

    def between(self, start: int, stop: int) -> NDArray[Any]:
        """Return a copy of those rows from `start` up to `stop` that can be read."""
        numbers = np.arange(max(start, self.oldest), min(stop, self.count))
        return self._rows[numbers % len(self._rows)]

    def last(self, count: int) -> NDArray[Any]:
        """Return a copy of the latest rows, at most `count` of them."""
        return self.between(self.count - count, self.count)
