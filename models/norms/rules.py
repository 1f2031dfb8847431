"""What each norm makes of a batch's moments, and the gradients of that, for NumPy arrays and torch tensors alike.

A rule gives the scale and shift that standardise each channel. A layer's learned weight and bias come after them.
Every array has the shape (channels,).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

# torch's defaults for batch normalisation.
EPS = 1e-5
MOMENTUM = 0.1
# The HN paper's.
GAMMA = 0.5
PHI = 0.1
STEPS = 4


@dataclass(frozen=True, eq=False)
class Standardised[Array: Any]:
    """A scale and a shift.

    Attributes
    ----------
    scale, shift : array
        The scale has one value if all channels share it, and so has the gradient of the variance.
    backward : callable
        From a loss's gradients with respect to each channel's scale and shift, to those of its mean and variance.
    """

    scale: Array
    shift: Array
    backward: Callable[[Array, Array], tuple[Array, Array]]

    def weighted(self, weight: Array, bias: Array) -> tuple[Array, Array]:
        """Return the scale and shift with a layer's learned weight and bias applied after them."""
        return weight * self.scale, weight * self.shift + bias


def batch_standardised[Array: Any](mean: Array, variance: Array, eps: float = EPS) -> Standardised[Array]:
    """Give each channel a mean of zero and a variance of one, as batch normalisation does."""
    scale = (variance + eps) ** -0.5

    def backward(of_scale: Array, of_shift: Array) -> tuple[Array, Array]:
        return -scale * of_shift, -0.5 * scale**3 * (of_scale - of_shift * mean)

    return Standardised(scale, -scale * mean, backward)


class HabituationRule:
    """The closed form of the HN paper's loop. `HabituationNorm` describes it, and these options.

    Attributes
    ----------
    signal_gain : float
        What the loop leaves of the input's deviation from its channel mean.
    """

    def __init__(self, gamma: float = GAMMA, phi: float = PHI, steps: int = STEPS, in_loop: bool = False) -> None:
        one_step = np.array([[1 - gamma, phi - 1], [gamma, 1 - phi]])
        self._loop: Any = np.linalg.matrix_power(one_step, steps).tolist()
        self.signal_gain: float = float((1 - gamma) ** steps) if in_loop else self._loop[0][0]

    def next_state[Array: Any](self, habituation: Array, mean: Array) -> Array:
        """Return the habituation after a batch with this mean."""
        return self._loop[1][0] * mean + self._loop[1][1] * habituation

    def steady_state[Array: Any](self, mean: Array) -> Array:
        """Return the habituation that batches with this mean settle on."""
        return mean * (self._loop[1][0] / (1 - self._loop[1][1] or 1))

    def standardised[Array: Any](
        self, mean: Array, variance: Array, habituation: Array, eps: float = EPS
    ) -> Standardised[Array]:
        """Subtract the habituation, then give all channels together a mean of zero and a variance of one."""
        signal_gain = self.signal_gain
        mean_gain, habituation_gain = self._loop[0]
        centres = mean_gain * mean + habituation_gain * habituation
        centres = centres - centres.mean()
        # It keeps its axis, or a weight in half precision would lower the precision of their product.
        spread = (signal_gain**2 * variance + centres * centres).mean(0, keepdims=True)
        gain = (spread + eps) ** -0.5
        offsets = centres - signal_gain * mean

        def backward(of_scale: Array, of_shift: Array) -> tuple[Array, Array]:
            of_gain = (signal_gain * of_scale + offsets * of_shift).sum()
            of_spread = -0.5 * gain**3 * of_gain / len(mean)
            of_offsets = gain * of_shift
            of_centres = of_offsets + 2 * of_spread * centres
            of_mean = mean_gain * (of_centres - of_centres.mean()) - signal_gain * of_offsets
            return of_mean, signal_gain**2 * of_spread

        return Standardised(gain * signal_gain, gain * offsets, backward)
