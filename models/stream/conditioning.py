"""The first step of the path: raw samples in, filtered samples out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bci_app.models.stream.alignment import BLOCK_LENGTH
from bci_app.models.stream.dead_channels import DeadChannelDetector
from bci_app.models.stream.filtering import RATE_HZ, Mask, Samples, SignalChain

# The filter's start-up transient, in samples.
_RESTART_LENGTH = 24


class Conditioned(NamedTuple):
    """Successive samples at `RATE_HZ`, each part shaped (samples, channels).

    Attributes
    ----------
    broadband : ndarray
        Resampled but not band-passed, in microvolts.
    filtered : ndarray
        The mu and beta band, in microvolts.
    dead : ndarray of bool
        Which values carry no signal.
    """

    broadband: Samples
    filtered: Samples
    dead: Mask

    @classmethod
    def joined(cls, pieces: Sequence[Conditioned]) -> Conditioned:
        """Lay pieces end to end."""
        return pieces[0] if len(pieces) == 1 else cls(*map(np.concatenate, zip(*pieces, strict=True)))


class Conditioner:
    """Resamples and filters. Sample ``n`` of its output stands at ``n / RATE_HZ`` seconds."""

    def __init__(self, channel_count: int, rate_hz: float) -> None:
        self._rate_hz = rate_hz
        self._detect = DeadChannelDetector(channel_count, rate_hz)
        self._chain = SignalChain(rate_hz)
        self._read = 0
        self._written = 0
        self._valid_from = _RESTART_LENGTH

    def __call__(self, samples: Samples, after_gap: bool = False) -> Iterator[Conditioned]:
        """Take (samples, channels) in microvolts, and yield pieces that are cut where alignment blocks end."""
        if after_gap:
            self._chain.restart()
            self._valid_from = self._written + _RESTART_LENGTH
        if len(samples) == 0:
            return
        samples, dead = self._detect(samples)
        broadband, filtered = self._chain(samples)
        if dead.any():
            index = np.arange(self._written, self._written + len(filtered))
            dead = dead.take((index * self._rate_hz / RATE_HZ).astype(int) - self._read, axis=0, mode="clip")
        else:
            dead = np.zeros(filtered.shape, bool)
        if self._written < self._valid_from:
            dead[: self._valid_from - self._written] = True
        self._read += len(samples)
        start = 0
        while start < len(filtered):
            stop = min(len(filtered), start + BLOCK_LENGTH - self._written % BLOCK_LENGTH)
            self._written += stop - start
            yield Conditioned(broadband[start:stop], filtered[start:stop], dead[start:stop])
            start = stop
