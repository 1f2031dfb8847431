"""HN's sums over channels, done in NumPy. They are so small that torch's cost for each operation would rule."""

from typing import Any

import torch
from torch import Tensor

from bci_app.models.norms.rules import Array, HabituationRule, Standardised


def _gradients(standard: Standardised[Array], weight: Array, of_scale: Array, of_shift: Array) -> tuple[Array, ...]:
    """Return the gradients of the mean, the variance, the weight and the bias."""
    of_mean, of_variance = standard.backward(weight * of_scale, weight * of_shift)
    return of_mean, of_variance, standard.scale * of_scale + standard.shift * of_shift, of_shift


class ScaleAndShift(torch.autograd.Function):
    """`HabituationRule.standardised` with a layer's weight and bias, for tensors on the CPU."""

    @staticmethod
    def forward(
        context: Any,
        mean: Tensor,
        variance: Tensor,
        weight: Tensor,
        bias: Tensor,
        habituation: Tensor,
        rule: HabituationRule,
        eps: float,
    ) -> tuple[Tensor, Tensor]:
        """Return the scale and the shift. Every tensor has the shape (channels,)."""
        context.save_for_backward(mean, variance, weight)
        # The layer's own is about to advance.
        context.habituation = habituation.numpy().copy()
        context.rule = rule
        context.eps = eps
        context.standard = rule.standardised(mean.numpy(), variance.numpy(), context.habituation, eps)
        scale, shift = context.standard.weighted(weight.numpy(), bias.numpy())
        return torch.from_numpy(scale), torch.from_numpy(shift)

    @staticmethod
    def backward(context: Any, of_scale: Tensor, of_shift: Tensor) -> tuple[Tensor | None, ...]:
        """Return the gradients of the mean, the variance, the weight and the bias."""
        mean, variance, weight = context.saved_tensors
        if torch.is_grad_enabled():
            # A second derivative is wanted, so autograd must see these sums.
            standard = context.rule.standardised(mean, variance, torch.from_numpy(context.habituation), context.eps)
            return *_gradients(standard, weight, of_scale, of_shift), None, None, None
        arrays = _gradients(context.standard, weight.numpy(), of_scale.numpy(), of_shift.numpy())
        return *map(torch.from_numpy, arrays), None, None, None
