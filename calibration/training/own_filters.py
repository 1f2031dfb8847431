"""Filters fitted in closed form to one person's trials alone, for people whom the base model does not fit.

A ridge classifier on tangent vectors weighs the matrix logarithm of each band's covariance. The eigenvectors of
its weight matrix are spatial filters, and the eigenvalues weigh their log powers. With the band's filter as the
temporal kernel, that is just more of ShallowFBCSPNet.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import lapack

from bci_app.calibration.training.memory import Stretch
from bci_app.models.stream.filtering import RATE_HZ, Samples

# These were tuned on PhysioNet's odd-numbered people and the two people of the OpenBCI recordings.
# Where the signal's 8 to 30 Hz is split into mu, low beta and high beta. The whole band is used too.
_SPLITS_HZ = (13.5, 21.0)
_SLOPE_HZ = 4.0
_SHRINKAGE = 0.02
# The share of a trial's overall power that is ignored: it follows alertness more than the class.
_POWER_IGNORED = 0.5
# The ridge's penalty, against the mean squared length of a tangent vector.
_PENALTY = 1.0
# What a stretch of rest counts for when it is asked to favour no class.
_NEUTRAL_WEIGHT = 0.1
# The strongest eigenvectors carry nearly all of a band's weight.
_FILTERS_PER_BAND = 6
# Samples whose power, over about 0.3 s, exceeds this many times the median lose weight.
_TYPICAL_POWER = 1.5
_POWER_WINDOW = 31


@dataclass(frozen=True, eq=False)
class OwnFilters:
    """Filters that tell some groups of stretches apart.

    Attributes
    ----------
    kernel : ndarray, shape (taps, channels, filters)
    weights : ndarray, shape (filters, groups)
        From log powers to scores. A group's score is about 1 above the others' on its own clear trials.
    left_out_scores : ndarray, shape (stretches, groups)
        What each stretch scores when it is left out of the fit.
    """

    kernel: Samples
    weights: Samples
    left_out_scores: Samples


def fit_own_filters(
    stretches: Sequence[Stretch], groups: Sequence[int], columns: tuple[int, ...], taps: int
) -> OwnFilters:
    """Fit filters to a person's own stretches.

    Parameters
    ----------
    stretches : sequence of Stretch
    groups : sequence of int
        Each one's group, from 0, with two or more stretches in each. Those of -1 should favour no group.
    columns : tuple of int
        The channels that the filters may read.
    taps : int
        The length of the network's temporal filters.
    """
    members = np.array(groups)[:, None] == np.arange(max(groups) + 1)
    neutral = ~members.any(axis=1)
    targets = members - ~neutral[:, None] / members.shape[1]
    tangents = np.array([_tangents(stretch, columns, taps) for stretch in stretches])
    vectors = tangents.reshape(len(tangents), -1)
    vectors -= vectors[~neutral].mean(axis=0)
    gram = (vectors @ vectors.T).astype(float)
    size = np.diag(gram)[~neutral].mean() + 1e-12
    penalties = _PENALTY * size * np.where(neutral, 1 / _NEUTRAL_WEIGHT, 1)
    # The large constant leaves the offset free.
    inverse = _inverse(gram + 10 * size + np.diag(penalties))
    duals = inverse @ targets

    # Leaving a stretch out changes the duals in closed form. Its score is then taken from the midpoint of the
    # other stretches' group means, as the network's will be.
    fitted = gram @ duals
    # Row j is stretch j, less that midpoint.
    contrasts = (-1 / members.shape[1] / (members.sum(axis=0) - members)) @ members.T
    np.fill_diagonal(contrasts, 1)
    # This is (contrasts @ gram @ inverse)'s diagonal, since the gram matrix is what was inverted, less the penalties.
    influence = 1 - np.vecdot(contrasts, inverse * penalties)
    left_out = contrasts @ fitted - (influence / np.diag(inverse))[:, None] * duals

    matrices = (duals.T @ vectors).reshape(-1, *tangents.shape[1:])
    kernel, weights = _as_filters(matrices, taps)
    full_kernel = np.zeros((taps, stretches[0].aligned.shape[1], kernel.shape[2]), np.float32)
    full_kernel[:, list(columns)] = kernel
    return OwnFilters(full_kernel, weights, left_out)


def _inverse(matrix: Samples) -> Samples:
    """Invert a positive definite matrix, in half the time that `numpy.linalg.inv` takes."""
    upper, _ = lapack.dpotri(scipy.linalg.cholesky(matrix, check_finite=False))
    return upper + np.triu(upper, 1).T


def _as_filters(matrices: Samples, taps: int) -> tuple[Samples, Samples]:
    """Turn (groups, bands, channels, channels) weight matrices into a kernel and its classifier."""
    group_count = len(matrices)
    # Two groups' matrices are each other's negative, so one set of filters serves both.
    owners = np.array([[1.0, -1.0]]) if group_count == 2 else np.eye(group_count)
    values, vectors = np.linalg.eigh(matrices[: len(owners)])
    count = _FILTERS_PER_BAND if group_count == 2 else _FILTERS_PER_BAND // 2
    strongest = np.argsort(-np.abs(values), axis=-1)[..., :count]
    values = np.take_along_axis(values, strongest, axis=-1)
    vectors = np.take_along_axis(vectors, strongest[:, :, None], axis=-1)
    kernel = np.einsum("bt,gbcf->tcgbf", _band_filters(taps), vectors)
    weights = values[..., None] * owners[:, None, None]
    return kernel.reshape(taps, matrices.shape[2], -1), weights.reshape(-1, group_count)


@cache
def _band_filters(taps: int) -> Samples:
    """Return (bands, taps): mu, low beta, high beta, and all of them."""
    odd_taps = taps - 1 + taps % 2
    edges_hz = [0, *(split + side * _SLOPE_HZ / 2 for split in _SPLITS_HZ for side in (-1, 1)), RATE_HZ / 2]
    passed = np.vstack([np.eye(len(_SPLITS_HZ) + 1), np.ones(len(_SPLITS_HZ) + 1)])
    filters = [scipy.signal.firls(odd_taps, edges_hz, np.repeat(gains, 2), fs=RATE_HZ) for gains in passed]
    return np.pad(filters, ((0, 0), (0, taps - odd_taps))).astype(np.float32)


def _tangents(stretch: Stretch, columns: tuple[int, ...], taps: int) -> Samples:
    """Return (bands, channels, channels): the logarithm of each band's covariance, artefacts weighted down."""
    if columns not in stretch.tangents:
        windows = sliding_window_view(stretch.aligned[:, list(columns)], taps, axis=0)
        bands = np.tensordot(_band_filters(taps), windows, axes=(1, 2))
        powers = scipy.ndimage.uniform_filter1d(np.square(bands).sum(axis=2), _POWER_WINDOW).clip(1e-9)
        bands *= np.sqrt(np.minimum(1, _TYPICAL_POWER * np.median(powers, axis=1, keepdims=True) / powers))[..., None]
        covariances = (bands.mT @ bands / bands.shape[1]).astype(float)
        values, vectors = np.linalg.eigh(covariances)
        logs = np.log(values + _SHRINKAGE * values.mean(axis=1, keepdims=True) + 1e-12)
        logs -= _POWER_IGNORED * logs.mean(axis=1, keepdims=True)
        stretch.tangents[columns] = ((vectors * logs[:, None]) @ vectors.mT).astype(np.float32)
    return stretch.tangents[columns]
