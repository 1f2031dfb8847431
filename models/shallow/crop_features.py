"""The network's features of a few crops and their gradient, in NumPy.

At a batch of two, torch spends longer on its own book-keeping than on the sums, and takes seconds to load.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from bci_app.models.norms.running import RunningNorm
from bci_app.models.shallow.frozen import windows
from bci_app.models.shallow.geometry import Geometry
from bci_app.models.shallow.moments import POWER_FLOOR, pooling_matrix
from bci_app.models.stream.filtering import Samples


def crop_features(
    crops: Samples, kernel: Samples, norm: RunningNorm, geometry: Geometry
) -> tuple[Samples, Callable[[Samples], Samples]]:
    """Pass a training batch through the network, up to its classifier.

    Parameters
    ----------
    crops : ndarray, shape (crops, samples, channels)
    kernel : ndarray, shape (filters, taps × channels)
    norm : RunningNorm
        It observes the batch.
    geometry : Geometry

    Returns
    -------
    features : ndarray, shape (crops, filters)
        Each crop's log power, averaged over its frames.
    backward : callable
        From a loss's gradient with respect to the features, to that of the kernel. Call it at most once.
    """
    inputs = windows(crops, geometry.taps).reshape(-1, kernel.shape[1])
    count = len(inputs)
    length = count // len(crops)
    pooling = _pooling(length, geometry)
    centred = kernel @ inputs.T
    mean = centred.sum(axis=1) / count
    centred -= mean[:, None]
    affine = norm.observe(mean, np.vecdot(centred, centred) / count)
    scale = affine.scale
    normalised = centred * scale[:, None]
    normalised += (affine.shift + scale * mean)[:, None]
    # Shaped (filters × crops, frames).
    power = np.square(normalised).reshape(-1, length) @ pooling
    floored = np.maximum(power, POWER_FLOOR)
    frame_count = power.shape[1]
    features = np.log(floored).sum(axis=1) / frame_count

    def backward(of_features: Samples) -> Samples:
        of_power = of_features.T.reshape(-1, 1) / frame_count * (power >= POWER_FLOOR) / floored
        gradient = (2 * of_power @ pooling.T).reshape(normalised.shape)
        gradient *= normalised
        of_shift = gradient.sum(axis=1)
        of_mean, of_variance = affine.backward(np.vecdot(gradient, centred) + mean * of_shift, of_shift)
        # The convolution reaches the loss directly, and through the batch's moments.
        gradient *= scale[:, None]
        gradient += (of_mean / count)[:, None]
        gradient += centred * (2 * of_variance / count)[:, None]
        return gradient @ inputs

    return features.reshape(len(kernel), -1).T, backward


@lru_cache(32)
def _pooling(length: int, geometry: Geometry) -> Samples:
    return pooling_matrix(length, 1, length, geometry.pool_length, geometry.stride).astype(np.float32)
