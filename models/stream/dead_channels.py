"""Finding channels that carry no signal: flat, railed or missing."""

import numpy as np

from bci_app.models.stream.filtering import Mask, Samples

# Real EEG never holds one value this long, even from a coarse converter.
_FLAT_S = 0.15
# Anything larger is an overflow, not a voltage.
_LARGEST_UV = 1e12


class DeadChannelDetector:
    """Bridges missing values, and marks channels that have not changed for 0.15 s."""

    def __init__(self, channel_count: int, rate_hz: float) -> None:
        self._limit = round(_FLAT_S * rate_hz)
        self._last: Samples = np.full(channel_count, np.nan)
        self._unchanged = np.zeros(channel_count, np.int32)

    def __call__(self, samples: Samples) -> tuple[Samples, Mask]:
        """Take (samples, channels), and return them all finite, and which of them are dead."""
        rows = np.concatenate([self._last[None], samples])
        present = np.abs(rows) < _LARGEST_UV
        complete = present.all()
        if complete and not (repeats := rows[1:] == rows[:-1]).any():
            self._last = rows[-1].copy()
            self._unchanged.fill(0)
            return samples, repeats
        index = np.arange(len(rows), dtype=np.int32)[:, None]
        if complete:
            held = rows
        else:
            rows[~present] = np.nan
            last_present = np.maximum.accumulate(np.where(present, index, 0))
            held = np.take_along_axis(rows, last_present, axis=0)
        self._last = held[-1].copy()
        changed = (held[1:] != held[:-1]) & present[1:]
        unchanged = index[1:] - np.maximum.accumulate(np.where(changed, index[1:], -self._unchanged))
        self._unchanged = np.minimum(unchanged[-1], self._limit)
        return samples if complete else np.nan_to_num(held[1:]), unchanged >= self._limit
