"""What LSL's time stamps say, live and in XDF files: where samples were lost, and where markers belong."""

from collections.abc import Sequence

import numpy as np

from bci_app.acquisition.chunks import Samples

GAP_S = 0.25


class GapFinder:
    """Finds lost samples in unsmoothed stamps, without mistaking bursts or a slightly wrong rate for them.

    A gap is a stamp that lags its sample count by `GAP_S` more than any stamp of the last second.
    """

    def __init__(self, rate_hz: float) -> None:
        self._rate_hz = rate_hz
        self._count = 0
        self._recent: Samples = np.empty(0)

    def __call__(self, stamps: Samples) -> list[int]:
        """Return the positions of the samples that follow a gap."""
        known, memory = len(self._recent), round(self._rate_hz)
        lags = np.concatenate([self._recent, stamps - (self._count + np.arange(len(stamps))) / self._rate_hz])
        self._count += len(stamps)
        self._recent = lags[-memory:]
        jumps = np.flatnonzero(np.diff(lags) > GAP_S) + 1
        return [int(i) - known for i in jumps if i >= known and lags[i] - lags[max(0, i - memory) : i].max() > GAP_S]


def nearest(stamps: Samples, stamp: float) -> int:
    after = min(int(np.searchsorted(stamps, stamp)), len(stamps) - 1)
    return after - 1 if after and stamp - stamps[after - 1] < stamps[after] - stamp else after


def marker_texts(values: Sequence[str | float], labels: Sequence[str]) -> list[str]:
    """Read one sample of a marker stream: text, a code, or mne-lsl's one channel per label."""
    if isinstance(values[0], str):
        return [values[0]] if values[0] else []
    if len(values) > 1:
        return [label or str(i + 1) for i, (label, value) in enumerate(zip(labels, values, strict=True)) if value]
    return [f"{values[0]:.10g}"] if values[0] else []
