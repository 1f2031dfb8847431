"""Noticing that the whole signal has suddenly become weaker."""

from collections import deque

import numpy as np

from bci_app.models.stream.filtering import Samples

# The levels of about the last two seconds are compared with those of the last minute, once there are ten seconds.
_RECENT_CHECKS = 4
_USUAL_CHECKS = 180
_FEWEST_CHECKS = 30
# How far the log power of slow waves, the rhythms and the high band must all fall. Halving the gain lowers each by
# 1.4. Imagery lowers only the rhythms, and relaxing a muscle leaves the slow waves.
_LEAST_FALLS = np.array([0.6, 0.9, 0.9])
# A larger fall is a lost signal, which stops control instead.
_LARGEST_FALL = 4.0


class GainWatch:
    """Tells a fall in gain from imagery, which also weakens the signal, by its effect on every band alike.

    Alignment would take a minute to follow such a fall, and all that time rest would look like imagery. A rise
    only makes commands harder for a while.
    """

    def __init__(self) -> None:
        self._levels: deque[Samples] = deque(maxlen=_USUAL_CHECKS)
        self._usual: Samples | None = None
        self._count = 0
        self._fallen = 0.0

    def update(self, levels: Samples) -> float | None:
        """Take `ScalpCheck.levels`, and return the factor by which power has just changed, if it has."""
        self._levels.append(levels)
        self._count += 1
        # The median is slow, and changes little from one check to the next.
        if self._count % _FEWEST_CHECKS == 0:
            self._usual = np.median(self._levels, axis=0)
        if self._usual is None:
            return None
        # A rise counts only if it undoes a fall.
        direction = -1 if self._fallen > _LEAST_FALLS[1] and levels[1] > self._usual[1] else 1
        if (direction * (self._usual - levels) < _LEAST_FALLS)[1:].any():
            return None
        falls = direction * (self._usual - np.array(self._levels)[-_RECENT_CHECKS:])
        if (falls < _LEAST_FALLS)[:, 1:].any() or falls[:, 0].mean() < _LEAST_FALLS[0]:
            return None
        size = float(falls[1:, 1:].mean())
        fall = size if direction > 0 else -min(size, self._fallen)
        if fall > _LARGEST_FALL:
            return None
        self._fallen += fall
        self._usual = self._usual - fall
        self._levels = deque([self._usual] * _FEWEST_CHECKS, _USUAL_CHECKS)
        return float(np.exp(-fall))
