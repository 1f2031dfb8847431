"""A scale and shift that depend on the input's own moments, in as few passes over memory as batch norm takes."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


def _scaled(x: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    return torch.batch_norm(x, scale, shift, torch.zeros_like(scale), torch.ones_like(scale), False, 0.0, 0.0, False)


class FusedNorm(torch.autograd.Function):
    """Autograd handles the few values per channel, and this class the large tensors."""

    @staticmethod
    def forward(
        context: Any, x: Tensor, observe: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]], *parameters: Tensor
    ) -> Tensor:
        moments = [moment.requires_grad_() for moment in torch.batch_norm_update_stats(x, None, None, 0.0)]
        with torch.enable_grad():
            context.affine = scale, shift = observe(*moments)
        context.leaves = [*moments, *parameters]
        context.save_for_backward(x)
        return _scaled(x, scale, shift)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (x,), scale, mean = context.saved_tensors, context.affine[0], context.leaves[0]
        ones = torch.ones_like(mean)
        _, centred, of_shift = torch.ops.aten.native_batch_norm_backward(
            gradient, x, ones, mean, ones, None, None, False, 0.0, [False, True, True]
        )
        of_mean, of_variance, *of_parameters = torch.autograd.grad(
            context.affine, context.leaves, (centred + mean * of_shift, of_shift), retain_graph=True
        )
        slope = 2 * of_variance * len(mean) / x.numel()
        of_x = _scaled(x, slope, of_mean * len(mean) / x.numel() - slope * mean)
        return of_x.addcmul_(gradient, scale.view(-1, *[1] * (x.ndim - 2))), None, *of_parameters
