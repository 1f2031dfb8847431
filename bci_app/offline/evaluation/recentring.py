"""The causal re-centring that every peer gets, since our decoder also adapts to the signal that it is tested on."""

from collections.abc import Callable

import numpy as np

from bci_app.acquisition.chunks import Samples

# Long enough to hold both classes evenly, and short enough to follow a new day within one run.
RECENT_TRIALS = 20
# In µV². It keeps the covariance of a trial with no signal invertible.
_SMALLEST_VARIANCE = 1e-9
# The Riemannian mean is found by iteration. It starts from the arithmetic mean, and a few steps suffice.
_FIRST_STEPS = 5


def shrunk(covariances: Samples, amount: float) -> Samples:
    """Add `amount` times the mean variance to each diagonal of (trials, channels, channels)."""
    variances = np.diagonal(covariances, axis1=1, axis2=2).mean(axis=1)
    return covariances + (amount * variances + _SMALLEST_VARIANCE)[:, None, None] * np.eye(covariances.shape[1])


def calibration_whiteners(covariances: Samples) -> Samples:
    """Return the matrix that re-centres each calibration trial, both as (trials, channels, channels).

    A trial is centred on the Riemannian mean of the last 20, itself included. The first 20 share
    one mean, since all of them are known before training begins.
    """
    opening = covariances[:RECENT_TRIALS]
    if not len(opening):
        return covariances
    shared = following_whiteners(opening[:-1], opening[-1:])
    later = following_whiteners(opening, covariances[RECENT_TRIALS:])
    return np.concatenate([np.repeat(shared, len(opening), axis=0), later])


def following_whiteners(earlier: Samples, covariances: Samples, memory: int = RECENT_TRIALS) -> Samples:
    """Return the matrix that re-centres each test trial on the last 20, itself included, and on nothing later.

    Parameters
    ----------
    earlier : array of shape (trials, channels, channels)
        What came before the first test trial, such as the calibration. No label is read.
    covariances : array of shape (trials, channels, channels)
        The test trials, in order.
    memory : int
        Another number of trials than 20.
    """
    history = np.concatenate([earlier, covariances])
    centres = np.empty_like(covariances)
    for i in range(len(covariances)):
        recent = history[: len(earlier) + i + 1][-memory:]
        # One trial moves the mean little, so one step from the last mean is enough.
        centre = centres[i - 1] if i else recent.mean(axis=0)
        for _ in range(1 if i else _FIRST_STEPS):
            centre = _step_to_mean(centre, recent)
        centres[i] = centre
    return _of_eigenvalues(lambda values: values**-0.5, centres)


def whitened(covariances: Samples, whiteners: Samples) -> Samples:
    """Return the covariances of the trials once each is multiplied by its whitener."""
    return whiteners @ covariances @ whiteners


def _step_to_mean(centre: Samples, covariances: Samples) -> Samples:
    """Move to the mean of the covariances in the tangent space at `centre`."""
    root = _of_eigenvalues(np.sqrt, centre)
    logs = _of_eigenvalues(np.log, whitened(covariances, np.linalg.inv(root)))
    return root @ _of_eigenvalues(np.exp, logs.mean(axis=0)) @ root


def _of_eigenvalues(function: Callable[[Samples], Samples], matrices: Samples) -> Samples:
    values, vectors = np.linalg.eigh(matrices)
    return (vectors * function(values)[..., None, :]) @ vectors.mT
