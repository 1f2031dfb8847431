"""A scale and shift that depend on the input's own moments, in as few passes over memory as batch norm takes."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


def _scaled(x: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    """Return ``scale · x + shift`` for each channel, through batch norm's fast kernel."""
    return torch.batch_norm(x, scale, shift, torch.zeros_like(scale), torch.ones_like(scale), False, 0.0, 0.0, False)


class FusedNorm(torch.autograd.Function):
    """Autograd handles the few values per channel, and this class the large tensors."""

    @staticmethod
    def forward(
        context: Any, x: Tensor, observe: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]], *parameters: Tensor
    ) -> Tensor:
        """Scale and shift each channel of `x` by what `observe` makes of its mean and variance."""
        moments = [moment.requires_grad_() for moment in torch.batch_norm_update_stats(x, None, None, 0.0)]
        with torch.enable_grad():
            scale, shift = observe(*moments)
        context.affine = (scale, shift)
        context.leaves = [*moments, *parameters]
        context.save_for_backward(x)
        return _scaled(x, scale, shift)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        """Return the gradients of `x` and of the parameters, through the moments too."""
        (x,) = context.saved_tensors
        scale = context.affine[0]
        mean = context.leaves[0]
        ones = torch.ones_like(mean)
        # Batch norm's own kernel sums gradient × (x − mean), and the gradient, in one pass.
        _, centred, of_shift = torch.ops.aten.native_batch_norm_backward(
            gradient, x, ones, mean, ones, None, None, False, 0.0, [False, True, True]
        )
        of_mean, of_variance, *of_parameters = torch.autograd.grad(
            context.affine, context.leaves, (centred + mean * of_shift, of_shift), retain_graph=True
        )
        # The moments' share of the gradient is linear in x.
        slope = 2 * of_variance * len(mean) / x.numel()
        of_x = _scaled(x, slope, of_mean * len(mean) / x.numel() - slope * mean)
        return of_x.addcmul_(gradient, scale.view(-1, *[1] * (x.ndim - 2))), None, *of_parameters
