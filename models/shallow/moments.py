"""The two halves of the fast network, shared by training (torch) and live decoding (NumPy).

Normalisation is a scale ``a`` and a shift ``b``, so ``pool((a·y + b)²)`` equals
``a²·pool(y²) + 2ab·pool(y) + b²``: only binned moments of the convolution are ever needed.
Arrays are (..., time, filters).
"""

from typing import Any

import numpy as np

from bci_app.models.stream.filtering import Samples

POWER_FLOOR = 1e-6  # braindecode's SafeLog


def binned_moments[Array: Any](y: Array, bin_length: int) -> tuple[Array, Array]:
    """Return the mean of `y` and of its square in each whole bin."""
    count = y.shape[-2] // bin_length
    bins = y[..., : count * bin_length, :].reshape(*y.shape[:-2], count, bin_length, y.shape[-1])
    return bins.sum(-2) / bin_length, (bins * bins).sum(-2) / bin_length


def normalised_power[Array: Any](mean: Array, square: Array, scale: Array, shift: Array) -> Array:
    """Return each bin's mean of ``(scale·y + shift)²``."""
    return square * (scale * scale) + mean * (2 * scale * shift) + shift * shift


def moving_mean[Array: Any](bins: Array, length: int, stride: int = 1) -> Array:
    """Average every `length` successive bins."""
    last = bins.shape[-2] - length + 1
    total = bins[..., :last:stride, :]
    for offset in range(1, length):
        total = total + bins[..., offset : offset + last : stride, :]
    return total / length


def pooling_matrix(bins: int, bin_length: int, length: int, pool: int, stride: int) -> Samples:
    """Return the (bins, frames) matrix that turns means over bins into means over the pools of `length` samples."""
    offsets = np.arange(bins)[:, None] * bin_length - np.arange(0, length - pool + 1, stride)
    return ((offsets >= 0) & (offsets < pool)) * bin_length / pool
