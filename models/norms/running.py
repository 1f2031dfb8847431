"""The norms in NumPy, for fine-tuning. They follow the batches' moments, and their weights stay as they are."""

import numpy as np

from bci_app.models.norms.rules import MOMENTUM, HabituationRule, Standardised, batch_standardised
from bci_app.models.stream.filtering import Samples


class RunningNorm:
    """Starts as the given scale and shift, settled on input with a mean of zero and a variance of one.

    Parameters
    ----------
    kind : {"hn", "bn", "frozen_bn"}
    scale, shift : ndarray, shape (channels,)
    """

    def __init__(self, kind: str, scale: Samples, shift: Samples) -> None:
        self._kind = kind
        self._rule = HabituationRule()
        self._habituation = np.zeros_like(scale)
        self._mean = np.zeros_like(scale)
        self._variance = np.ones_like(scale)
        start = self._standardised(self._mean, self._variance)
        self._weight = scale / start.scale
        self._bias = shift - self._weight * start.shift

    def frozen(self) -> tuple[Samples, Samples]:
        """Return the scale and shift of evaluation mode, each (channels,)."""
        return self._standardised(self._mean, self._variance).weighted(self._weight, self._bias)

    def observe(self, mean: Samples, variance: Samples) -> Standardised[Samples]:
        """Return a training batch's scale and shift from its moments, all (channels,), and advance the state."""
        if self._kind == "frozen_bn":
            return Standardised(*self.frozen(), lambda of_scale, of_shift: (0 * of_scale, 0 * of_shift))
        standard = self._standardised(mean, variance)
        self._habituation = self._rule.next_state(self._habituation, mean)
        self._mean += MOMENTUM * (mean - self._mean)
        self._variance += MOMENTUM * (variance - self._variance)

        def backward(of_scale: Samples, of_shift: Samples) -> tuple[Samples, Samples]:
            return standard.backward(self._weight * of_scale, self._weight * of_shift)

        return Standardised(*standard.weighted(self._weight, self._bias), backward)

    def _standardised(self, mean: Samples, variance: Samples) -> Standardised[Samples]:
        if self._kind == "hn":
            return self._rule.standardised(mean, variance, self._habituation)
        return batch_standardised(mean, variance)
