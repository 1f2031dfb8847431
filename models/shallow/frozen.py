"""The trained network in NumPy, fed a few samples at a time."""

from dataclasses import dataclass

import numpy as np

from bci_app.models.shallow.moments import POWER_FLOOR, binned_moments, moving_mean, normalised_power
from bci_app.models.stream.filtering import Samples


@dataclass(frozen=True, eq=False)
class FrozenNetwork:
    """An evaluation-mode HNShallowFBCSPNet. A *frame* is one pooled step of its features."""

    kernel: Samples  # (taps, channels, filters)
    scale: Samples
    shift: Samples
    weights: Samples  # (frames, filters, outputs)
    offsets: Samples
    pool_length: int
    stride: int

    @property
    def frame_span(self) -> int:
        """The number of samples that one frame depends on."""
        return len(self.kernel) - 1 + self.pool_length

    def log_power(self, samples: Samples) -> Samples:
        """Return (frames, filters) for a whole stretch of (samples, channels)."""
        return FeatureStream(self).push(samples)

    def classify(self, features: Samples) -> Samples:
        """Return (positions, outputs): the classifier slid along the frames."""
        return _windows(features, len(self.weights)) @ self.weights.reshape(-1, len(self.offsets)) + self.offsets


class FeatureStream:
    """Turns samples into frames; each sample passes through the convolution once."""

    def __init__(self, network: FrozenNetwork) -> None:
        self._network = network
        self._taps, channels, filters = network.kernel.shape
        self._kernel = network.kernel.reshape(-1, filters)
        self._pool_bins = network.pool_length // network.stride
        self._samples = np.empty((0, channels), network.kernel.dtype)
        self._bins = self._nothing = np.empty((0, filters), network.kernel.dtype)

    def push(self, samples: Samples) -> Samples:
        """Return the frames that these samples complete."""
        network = self._network
        pending = np.concatenate([self._samples, samples], dtype=self._kernel.dtype)
        usable = max(0, len(pending) - self._taps + 1) // network.stride * network.stride
        self._samples = pending[usable:]
        if not usable:
            return self._nothing
        y = _windows(pending[: usable + self._taps - 1], self._taps) @ self._kernel
        power = normalised_power(*binned_moments(y, network.stride), network.scale, network.shift)
        bins = np.concatenate([self._bins, power])
        self._bins = bins[max(0, len(bins) - self._pool_bins + 1) :]
        if len(bins) < self._pool_bins:
            return self._nothing
        return np.log(np.maximum(moving_mean(bins, self._pool_bins), POWER_FLOOR))


def _windows(rows: Samples, length: int) -> Samples:
    """Return every `length` successive rows, laid side by side."""
    rows = np.ascontiguousarray(rows)
    shape = (max(0, len(rows) - length + 1), length * rows.shape[1])
    return np.ndarray(shape, rows.dtype, rows, strides=(rows.shape[1] * rows.itemsize, rows.itemsize)).copy()
