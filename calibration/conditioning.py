"""The first steps of the path: raw chunks in, filtered samples and their faults out."""

from collections.abc import Iterator

import numpy as np

from bci_app.acquisition.chunks import Chunk, Samples
from bci_app.acquisition.quality import DeadSignalDetector
from bci_app.models.stream.alignment import BLOCK_LENGTH, Mask
from bci_app.models.stream.filtering import RATE_HZ, SignalChain

_RESTART_LENGTH = 24  # the filter's start-up transient


class Conditioner:
    """Filters and resamples. Sample `n` of its output stands at `n / RATE_HZ` seconds."""

    def __init__(self, channel_count: int, rate_hz: float) -> None:
        self._rate_hz = rate_hz
        self._detect = DeadSignalDetector(channel_count, rate_hz)
        self._chain = SignalChain(rate_hz)
        self._read = self._written = 0
        self._valid_from = _RESTART_LENGTH

    def __call__(self, chunk: Chunk) -> Iterator[tuple[Samples, Mask]]:
        """Yield filtered samples and which are dead, cut where alignment blocks end."""
        if chunk.after_gap:
            self._chain.restart()
            self._valid_from = self._written + _RESTART_LENGTH
        if len(chunk.samples) == 0:
            return
        samples, dead = self._detect(chunk.samples)
        filtered = self._chain(samples)
        index = np.arange(self._written, self._written + len(filtered))
        dead = dead[(index * self._rate_hz / RATE_HZ).astype(int) - self._read]
        dead[: max(0, self._valid_from - self._written)] = True
        self._read += len(samples)
        start = 0
        while start < len(filtered):
            stop = min(len(filtered), start + BLOCK_LENGTH - self._written % BLOCK_LENGTH)
            self._written += stop - start
            yield filtered[start:stop], dead[start:stop]
            start = stop
