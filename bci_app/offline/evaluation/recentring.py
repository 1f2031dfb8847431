"""The causal re-centring that every peer gets, since our decoder also adapts to the signal that it is tested on."""

from collections.abc import Callable

import numpy as np

from bci_app.acquisition.chunks import Samples

# Long enough to hold both classes evenly, and short enough to follow a new day within one run.
RECENT_TRIALS = 20
# In µV². It keeps the covariance of a trial with no signal invertible.
_SMALLEST_VARIANCE = 1e-9


def shrunk(covariances: Samples, amount: float) -> Samples:
    """Add `amount` times the mean variance to each diagonal of (trials, channels, channels)."""
    variances = np.diagonal(covariances, axis1=1, axis2=2).mean(axis=1)
    return covariances + (amount * variances + _SMALLEST_VARIANCE)[:, None, None] * np.eye(covariances.shape[1])


def calibration_whiteners(covariances: Samples) -> Samples:
    """Return the matrix that re-centres each calibration trial, both as (trials, channels, channels).

    A trial is centred on the log-Euclidean mean of the last 20, itself included. The first 20 share
    one mean, since all of them are known before training begins.
    """
    whiteners = following_whiteners(covariances[:0], covariances)
    opening = min(RECENT_TRIALS, len(covariances))
    whiteners[:opening] = whiteners[opening - 1 : opening]
    return whiteners


def following_whiteners(earlier: Samples, covariances: Samples) -> Samples:
    """Return the matrix that re-centres each test trial on the last 20, itself included, and on nothing later.

    Parameters
    ----------
    earlier : array of shape (trials, channels, channels)
        What came before the first test trial, such as the calibration. No label is read.
    covariances : array of shape (trials, channels, channels)
        The test trials, in order.
    """
    earlier = earlier[-RECENT_TRIALS:]
    logs = _of_eigenvalues(np.log, np.concatenate([earlier, covariances]))
    means = np.empty_like(covariances)
    for i in range(len(covariances)):
        stop = len(earlier) + i + 1
        means[i] = logs[max(0, stop - RECENT_TRIALS) : stop].mean(axis=0)
    return _of_eigenvalues(np.exp, -means / 2)


def whitened(covariances: Samples, whiteners: Samples) -> Samples:
    """Return the covariances of the trials once each is multiplied by its whitener."""
    return whiteners @ covariances @ whiteners


def _of_eigenvalues(function: Callable[[Samples], Samples], matrices: Samples) -> Samples:
    values, vectors = np.linalg.eigh(matrices)
    return (vectors * function(values)[:, None]) @ vectors.mT
