"""The causal filter and resampler that every sample passes through."""

import math
from fractions import Fraction

import numpy as np
import scipy  # loads scipy.signal on first use, which keeps start-up quick
from numpy.typing import NDArray

# The lowest round rate that holds the whole beta band with room for the filters' slopes.
RATE_HZ = 100.0
# The mu and beta rhythms. Slower waves carry eye movements and the response to the cue.
BAND_HZ = (8.0, 30.0)
# The resampler's kernel; half of it is the delay.
_KERNEL_S = 0.1
# Keeps the gathered windows in cache.
_BLOCK_VALUES = 1 << 18

Samples = NDArray[np.floating]
Mask = NDArray[np.bool_]


def band_pass() -> Samples:
    """Return the band-pass filter at `RATE_HZ`, as second-order sections."""
    return scipy.signal.butter(4, BAND_HZ, "bandpass", fs=RATE_HZ, output="sos")


class Resampler:
    """Causal windowed-sinc resampling to `RATE_HZ`, with a delay of 50 ms.

    The kernel is one function of time whatever the input rate, so amplifiers at different
    rates give the same output. Arrays are (samples, channels).
    """

    def __init__(self, rate_hz: float) -> None:
        self._rate_hz = rate_hz
        self._taps = math.ceil(_KERNEL_S * rate_hz) + 1
        self._history: Samples | None = None
        self._read = 0
        self._written = 0

    def restart(self) -> None:
        """Forget the signal so far, but keep counting samples."""
        self._history = None

    def __call__(self, samples: Samples) -> Samples:
        """Take the next samples, and return those that they complete at `RATE_HZ`."""
        if self._history is None:
            self._history = np.repeat(samples[:1], self._taps - 1, axis=0)
        buffer = np.concatenate([self._history, samples])
        first = self._read
        self._read += len(samples)
        due = np.arange(self._written, math.ceil(self._read * RATE_HZ / self._rate_hz) + 1)
        positions = due * self._rate_hz / RATE_HZ
        positions = positions[positions < self._read]
        self._written += len(positions)
        self._history = buffer[len(samples) :].copy()

        out = np.empty((len(positions), samples.shape[1]))
        step = max(1, _BLOCK_VALUES // (self._taps * samples.shape[1]))
        for start in range(0, len(positions), step):
            part = positions[start : start + step]
            newest = part.astype(int)
            windows = buffer[(newest - first)[:, None] + np.arange(self._taps)]
            out[start : start + step] = (self._weights(part - newest)[:, None] @ windows)[:, 0]
        return out

    def as_polyphase(self) -> tuple[Samples, int, int]:
        """Return the same filter as taps, up and down, for `scipy.signal.upfirdn`."""
        up, down = Fraction(RATE_HZ / self._rate_hz).limit_denominator(20_000).as_integer_ratio()
        return self._weights(np.arange(up) / up)[:, ::-1].T.ravel(), up, down

    def _weights(self, fractions: Samples) -> Samples:
        age_s = (fractions[:, None] + np.arange(self._taps - 1, -1, -1)) / self._rate_hz
        offset_s = np.minimum(age_s, _KERNEL_S) - _KERNEL_S / 2
        weights = np.sinc(offset_s * RATE_HZ) * np.cos(np.pi * offset_s / _KERNEL_S) ** 2
        # Unit gain at every phase, or an amplifier's offset would turn into a tone.
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))


class SignalChain:
    """Resamples to `RATE_HZ` and keeps the mu and beta band. Chunk size changes nothing."""

    def __init__(self, rate_hz: float) -> None:
        self._resample = Resampler(rate_hz)
        self._sections = band_pass()
        self._offset: Samples | None = None
        self._state = np.empty(0)

    def restart(self) -> None:
        """Start afresh after a gap, so that the step across it does not ring."""
        self._resample.restart()
        self._offset = None

    def __call__(self, samples: Samples) -> tuple[Samples, Samples]:
        """Take (samples, channels), and return them resampled, and resampled and band-passed."""
        if self._offset is None:
            self._offset = samples[0].astype(float)
            self._state = np.zeros((len(self._sections), 2, samples.shape[1]))
        broadband = self._resample(samples - self._offset)
        if len(broadband) == 0:
            return broadband, broadband
        filtered, self._state = scipy.signal.sosfilt(self._sections, broadband, axis=0, zi=self._state)
        return broadband, np.asarray(filtered)
