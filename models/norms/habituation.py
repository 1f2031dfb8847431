"""Habituation Normalization (Sensors 22, article 9940) in closed form."""

import numpy as np
import torch
from torch import Tensor, nn

from bci_app.models.norms.fused import FusedNorm

_FUSED_SIZE = 1 << 15  # below this, fusing saves less than it costs


class HabituationNorm(nn.Module):
    """A replacement for batch normalisation that suits tiny batches, for 2-D to 5-D input.

    The paper repeats ``v += γX − φv; X −= v; v = channel mean of v`` `steps` times, then
    normalises with one mean and variance over all elements. With ``μ`` a channel's mean and
    ``M = [[1−γ, φ−1], [γ, 1−φ]] ** steps``, that loop leaves
    ``(1−γ)**steps · (X − μ) + M₀₀μ + M₀₁v`` and the state ``M₁₀μ + M₁₁v``. So the layer is one
    scale and one shift per channel, found from the channel's mean and variance.

    That magnifies a channel's mean about 14 times against its signal, which starves deep networks
    whose channels are not centred. ``average_in_loop=False`` is the other reading of the paper's
    listing: it averages `v` once, after the loop, which leaves ``M₀₀X + M₀₁v`` and magnifies nothing.

    In evaluation mode the state is frozen and running moments stand in for the batch's, so an
    output depends neither on the rest of the batch nor on earlier calls.
    """

    habituation: Tensor
    running_mean: Tensor
    running_var: Tensor
    num_batches_tracked: Tensor

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        *,
        gamma: float = 0.5,
        phi: float = 0.1,
        steps: int = 4,
        average_in_loop: bool = True,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        if not (0 <= gamma < 1 and 0 <= phi <= 1 and steps >= 0):
            raise ValueError(f"Expected 0 <= gamma < 1, 0 <= phi <= 1 and steps >= 0, got {gamma}, {phi} and {steps}.")
        self.num_features, self.eps, self.momentum, self.affine = num_features, eps, momentum, affine
        self.gamma, self.phi, self.steps, self.average_in_loop = gamma, phi, steps, average_in_loop
        self._loop = np.linalg.matrix_power(np.array([[1 - gamma, phi - 1], [gamma, 1 - phi]]), steps).tolist()
        self._shrink = (1 - gamma) ** steps if average_in_loop else self._loop[0][0]
        zeros = torch.zeros(num_features, device=device, dtype=dtype)
        self.weight = nn.Parameter(zeros + 1) if affine else None
        self.bias = nn.Parameter(zeros.clone()) if affine else None
        self.register_buffer("habituation", zeros.clone())
        self.register_buffer("running_mean", zeros.clone())
        self.register_buffer("running_var", zeros + 1)
        self.register_buffer("num_batches_tracked", torch.tensor(0, device=device))

    def extra_repr(self) -> str:
        options = (f"{name}={getattr(self, name)}" for name in ("gamma", "phi", "steps", "average_in_loop"))
        return ", ".join([str(self.num_features), *options])

    def forward(self, x: Tensor) -> Tensor:
        if not 2 <= x.ndim <= 5 or x.shape[1] != self.num_features:
            raise ValueError(
                f"Expected 2-D to 5-D input with {self.num_features} channels, got shape {tuple(x.shape)}."
            )
        precise = x.to(torch.promote_types(x.dtype, torch.float32))
        if self.training and x.is_cpu and x.numel() >= _FUSED_SIZE and self._fusable(precise):
            trained = [parameter for parameter in self.parameters() if parameter.requires_grad]
            return FusedNorm.apply(precise, self.observe, *trained).to(x.dtype)
        if self.training:
            variance, mean = torch.var_mean(precise, [0, *range(2, x.ndim)], correction=0)
            scale, shift = self.observe(mean, variance)
        else:
            scale, shift = self.frozen()
        per_channel = (-1,) + (1,) * (x.ndim - 2)
        return torch.addcmul(shift.view(per_channel), precise, scale.view(per_channel)).to(x.dtype)

    def _fusable(self, x: Tensor) -> bool:
        return x.dtype == self.habituation.dtype and not torch.compiler.is_compiling()

    def observe(self, mean: Tensor, variance: Tensor) -> tuple[Tensor, Tensor]:
        """Return a training batch's scale and shift from its moments, and advance the state."""
        scale_and_shift = self._scale_and_shift(mean, variance)
        with torch.no_grad():
            self.habituation.mul_(self._loop[1][1]).add_(mean, alpha=self._loop[1][0])
            self.num_batches_tracked += 1
            rate = 1 / int(self.num_batches_tracked) if self.momentum is None else self.momentum
            self.running_mean.lerp_(mean.to(self.running_mean.dtype), rate)
            self.running_var.lerp_(variance.to(self.running_var.dtype), rate)
        return scale_and_shift

    def frozen(self) -> tuple[Tensor, Tensor]:
        """Return the scale and shift of evaluation mode."""
        return self._scale_and_shift(self.running_mean, self.running_var)

    @torch.no_grad()
    def settle(self, mean: Tensor, variance: Tensor, scale: Tensor, shift: Tensor) -> None:
        """Take the steady state for input with these moments, and weights that give it this scale and shift."""
        assert self.weight is not None and self.bias is not None
        self.running_mean.copy_(mean)
        self.running_var.copy_(variance)
        self.habituation.copy_(mean * self._loop[1][0] / (1 - self._loop[1][1] or 1))
        wanted_scale, wanted_shift = scale.clone(), shift.clone()
        self.weight.fill_(1).copy_(wanted_scale / self.frozen()[0])
        self.bias.zero_().copy_(wanted_shift - self.frozen()[1])

    def _scale_and_shift(self, mean: Tensor, variance: Tensor) -> tuple[Tensor, Tensor]:
        centres = self._loop[0][0] * mean + self._loop[0][1] * self.habituation
        centres = centres - centres.mean()
        spread = torch.addcmul(self._shrink**2 * variance, centres, centres).mean()
        gain = (spread + self.eps).rsqrt()
        gain = gain.expand_as(mean) if self.weight is None else gain * self.weight
        shift = gain * torch.add(centres, mean, alpha=-self._shrink)
        return gain * self._shrink, shift if self.bias is None else shift + self.bias
