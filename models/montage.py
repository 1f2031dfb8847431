"""Carrying spatial filters from the base model's electrodes to any other set."""

import numpy as np

from bci_app.models.stream.alignment import matrix_power
from bci_app.models.stream.filtering import Samples

_KERNEL_WIDTH = 0.45  # on the unit sphere; neighbours in the 10-10 system lie 0.3 apart


def interpolation(positions: Samples, base_positions: Samples) -> Samples:
    """Return (channels, base channels) weights that predict each electrode from the base's.

    An electrode that the base has maps to itself, and one with no position (NaN) to nothing.
    """

    def similarity(points: Samples) -> Samples:
        return np.exp(-np.square(points[:, None] - base_positions).sum(axis=2) / (2 * _KERNEL_WIDTH**2))

    weights = np.linalg.solve(similarity(base_positions), similarity(positions).T).T
    return np.nan_to_num(weights)


def embedding(weights: Samples, population_root: Samples) -> Samples:
    """Return (base channels, channels): the best linear guess of the base's aligned signal from a montage's.

    With `R` the population's covariance and `A` the `interpolation` weights, this is
    ``R^½ Aᵀ (A R Aᵀ)^-½``, whose columns are orthonormal. `population_root` is ``R^½``.
    """
    cross = population_root @ weights.T
    return cross @ matrix_power(cross.T @ cross + 1e-3 * np.eye(len(weights)), -0.5)
