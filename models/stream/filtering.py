"""The causal filter and resampler that every sample passes through."""

import math
from fractions import Fraction
from functools import cache, lru_cache

import numpy as np
import scipy  # loads scipy.signal on first use, which keeps start-up quick
from numpy.typing import NDArray

# The lowest round rate that holds the whole beta band with room for the filters' slopes.
RATE_HZ = 100.0
# The mu and beta rhythms. Slower waves carry eye movements and the response to the cue.
BAND_HZ = (8.0, 30.0)
# The resampler's kernel; half of it is the delay.
_KERNEL_S = 0.1
# The resampler works through a long signal in parts of this many samples, each one matrix product.
_PART_LENGTH = 256
# Up to this many samples, one matrix product filters them sooner than `sosfilt` has checked its arguments.
_FEW_SAMPLES = 32

Samples = NDArray[np.floating]
Mask = NDArray[np.bool_]


@cache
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
        self._taps = _tap_count(rate_hz)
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
        self._history = buffer[len(samples) :].copy()
        if len(samples) <= _PART_LENGTH:
            return self._part(buffer)
        span = self._taps - 1 + _PART_LENGTH
        starts = range(0, len(samples), _PART_LENGTH)
        return np.concatenate([self._part(buffer[start : start + span]) for start in starts])

    def as_polyphase(self) -> tuple[Samples, int, int]:
        """Return the same filter as taps, up and down, for `scipy.signal.upfirdn`."""
        up, down = Fraction(RATE_HZ / self._rate_hz).limit_denominator(20_000).as_integer_ratio()
        return _sinc_weights(self._rate_hz, np.arange(up) / up)[:, ::-1].T.ravel(), up, down

    def _part(self, buffer: Samples) -> Samples:
        """Resample some new samples, which in `buffer` follow the kernel's length of earlier ones."""
        length = len(buffer) - self._taps + 1
        matrix = _resampling_matrix(self._rate_hz, length, self._written * self._rate_hz - self._read * RATE_HZ)
        self._read += length
        self._written += len(matrix)
        return matrix @ buffer


def _tap_count(rate_hz: float) -> int:
    return math.ceil(_KERNEL_S * rate_hz) + 1


@lru_cache(128)
def _resampling_matrix(rate_hz: float, length: int, phase: float) -> Samples:
    """Return the weights of the outputs that fall due within `length` new samples, on the earlier ones and those.

    The first output is due ``phase / RATE_HZ`` samples in. At a whole rate the phase is whole too, so it recurs.
    """
    taps = _tap_count(rate_hz)
    positions = (phase + np.arange(length * RATE_HZ / rate_hz + 1) * rate_hz) / RATE_HZ
    positions = positions[positions < length]
    newest = positions.astype(int)
    matrix = np.zeros((len(positions), taps - 1 + length))
    np.put_along_axis(matrix, newest[:, None] + np.arange(taps), _sinc_weights(rate_hz, positions - newest), axis=1)
    return matrix


def _sinc_weights(rate_hz: float, fractions: Samples) -> Samples:
    """Return (outputs, taps) for outputs that lie these fractions of a sample after the newest one."""
    age_s = (fractions[:, None] + np.arange(_tap_count(rate_hz) - 1, -1, -1)) / rate_hz
    offset_s = np.minimum(age_s, _KERNEL_S) - _KERNEL_S / 2
    weights = np.sinc(offset_s * RATE_HZ) * np.cos(np.pi * offset_s / _KERNEL_S) ** 2
    # Unit gain at every phase, or an amplifier's offset would turn into a tone.
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _band_passed(samples: Samples, state: Samples) -> tuple[Samples, Samples]:
    """Filter (samples, channels) from a state of (2 × sections, channels), and return them and the next state."""
    sections = band_pass()
    filtered, after = scipy.signal.sosfilt(sections, samples, axis=0, zi=state.reshape(len(sections), 2, -1))
    return filtered, after.reshape(state.shape)


@cache
def _band_pass_matrix(length: int) -> Samples:
    """Return `_band_passed` as a matrix, from this many samples stacked on the state to the same of its results."""
    identity = np.eye(length + 2 * len(band_pass()))
    return np.concatenate(_band_passed(identity[:length], identity[length:]))


class SignalChain:
    """Resamples to `RATE_HZ` and keeps the mu and beta band. Chunk size changes nothing."""

    def __init__(self, rate_hz: float) -> None:
        self._resample = Resampler(rate_hz)
        self._state_size = 2 * len(band_pass())
        self._offset: Samples | None = None
        self._state: Samples = np.empty(0)

    def restart(self) -> None:
        """Start afresh after a gap, so that the step across it does not ring."""
        self._resample.restart()
        self._offset = None

    def __call__(self, samples: Samples) -> tuple[Samples, Samples]:
        """Take (samples, channels), and return them resampled, and resampled and band-passed."""
        if self._offset is None:
            self._offset = samples[0].astype(float)
            self._state = np.zeros((self._state_size, samples.shape[1]))
        broadband = self._resample(samples - self._offset)
        length = len(broadband)
        if length == 0:
            return broadband, broadband
        if length > _FEW_SAMPLES:
            filtered, self._state = _band_passed(broadband, self._state)
            return broadband, filtered
        results = _band_pass_matrix(length) @ np.concatenate([broadband, self._state])
        self._state = results[length:]
        return broadband, results[:length]
