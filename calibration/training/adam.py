"""Kingma and Ba's Adam, in NumPy, with torch's defaults."""

import math

import numpy as np

from bci_app.models.stream.filtering import Samples

_MEAN_DECAY = 0.9
_SQUARE_DECAY = 0.999
_EPS = 1e-8


class Adam:
    """One array of weights, and the running moments of its gradient.

    Parameters
    ----------
    weights : ndarray
        Where to start. It is copied.
    learning_rate : float

    Attributes
    ----------
    state : ndarray, shape (3, ...)
        The weights, the gradient's mean and its mean square.
    steps : int
        How many steps it has taken.
    """

    def __init__(self, weights: Samples, learning_rate: float) -> None:
        self.state: Samples = np.zeros((3, *weights.shape), np.float32)
        self.state[0] = weights
        self.steps = 0
        self._learning_rate = learning_rate

    @property
    def weights(self) -> Samples:
        """The present weights. A step changes them in place."""
        return self.state[0]

    def step(self, gradient: Samples) -> None:
        """Move the weights against a gradient."""
        weights, mean, square = self.state
        self.steps += 1
        mean += (1 - _MEAN_DECAY) * (gradient - mean)
        square += (1 - _SQUARE_DECAY) * (gradient * gradient - square)
        # The moments start at zero, so at first they are too small by these factors.
        mean_share = 1 - _MEAN_DECAY**self.steps
        root_share = math.sqrt(1 - _SQUARE_DECAY**self.steps)
        weights -= self._learning_rate * root_share / mean_share * mean / (np.sqrt(square) + _EPS * root_share)
