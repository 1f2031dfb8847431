"""The trained network in NumPy, fed a few samples at a time."""

from dataclasses import dataclass

import numpy as np

from bci_app.models.shallow.geometry import Geometry
from bci_app.models.shallow.moments import POWER_FLOOR, binned_moments, moving_mean, normalised_power
from bci_app.models.stream.filtering import Samples


@dataclass(frozen=True, eq=False)
class FrozenNetwork:
    """An evaluation-mode `HNShallowFBCSPNet` that needs no torch.

    Attributes
    ----------
    kernel : ndarray, shape (taps, channels, filters)
        The temporal and the spatial convolution as one.
    scale, shift : ndarray, shape (filters,)
        What the norm does to each filter's output.
    weights : ndarray, shape (frames, filters, outputs)
        The classifier.
    offsets : ndarray, shape (outputs,)
        The classifier's bias.
    pool_length, stride : int
        The pool, in samples.
    """

    kernel: Samples
    scale: Samples
    shift: Samples
    weights: Samples
    offsets: Samples
    pool_length: int
    stride: int

    @property
    def geometry(self) -> Geometry:
        """The lengths of the layers."""
        return Geometry(len(self.kernel), self.pool_length, self.stride)

    def log_power(self, samples: Samples) -> Samples:
        """Return the features, (frames, filters), of a whole stretch of (samples, channels)."""
        return FeatureStream(self).push(samples)

    def classify(self, features: Samples) -> Samples:
        """Return the logits, (positions, outputs), of the classifier slid along (frames, filters)."""
        return windows(features, len(self.weights)) @ self.weights.reshape(-1, len(self.offsets)) + self.offsets


class FeatureStream:
    """Turns samples into a network's features. Each sample passes through the convolution once."""

    def __init__(self, network: FrozenNetwork) -> None:
        self._network = network
        self._taps, channels, filters = network.kernel.shape
        self._kernel = network.kernel.reshape(-1, filters)
        self._pool_bins = network.pool_length // network.stride
        self._samples = np.empty((0, channels), network.kernel.dtype)
        self._no_frames = np.empty((0, filters), network.kernel.dtype)
        self._bins = self._no_frames

    def push(self, samples: Samples) -> Samples:
        """Take (samples, channels), and return the (frames, filters) that they complete."""
        network = self._network
        pending = np.concatenate([self._samples, samples], dtype=self._kernel.dtype)
        usable = max(0, len(pending) - self._taps + 1) // network.stride * network.stride
        self._samples = pending[usable:]
        if not usable:
            return self._no_frames
        convolved = windows(pending[: usable + self._taps - 1], self._taps) @ self._kernel
        power = normalised_power(*binned_moments(convolved, network.stride), network.scale, network.shift)
        bins = np.concatenate([self._bins, power])
        self._bins = bins[max(0, len(bins) - self._pool_bins + 1) :]
        if len(bins) < self._pool_bins:
            return self._no_frames
        return np.log(np.maximum(moving_mean(bins, self._pool_bins), POWER_FLOOR))


def windows(rows: Samples, length: int) -> Samples:
    """Return every `length` successive rows of (..., rows, columns), laid side by side."""
    rows = np.ascontiguousarray(rows)
    *stack, count, width = rows.shape
    shape = (*stack, max(0, count - length + 1), length * width)
    strides = (*rows.strides[:-2], width * rows.itemsize, rows.itemsize)
    return np.ndarray(shape, rows.dtype, rows, strides=strides).copy()
