"""Batch normalisation in the scale-and-shift form of HN, for comparing the two in one network."""

import torch
from torch import Tensor, nn

from bci_app.models.norms.rules import batch_standardised


class MomentBatchNorm(nn.BatchNorm2d):
    """Ordinary batch normalisation. The running variance omits Bessel's correction."""

    running_mean: Tensor
    running_var: Tensor
    momentum: float

    def observe(self, mean: Tensor, variance: Tensor) -> tuple[Tensor, Tensor]:
        """Return a training batch's scale and shift from its moments, all (channels,), and update the running ones."""
        with torch.no_grad():
            self.running_mean.lerp_(mean, self.momentum)
            self.running_var.lerp_(variance, self.momentum)
        return self._scale_and_shift(mean, variance)

    def frozen(self) -> tuple[Tensor, Tensor]:
        """Return the scale and shift of evaluation mode, each (channels,)."""
        return self._scale_and_shift(self.running_mean, self.running_var)

    @torch.no_grad()
    def match(self, scale: Tensor, shift: Tensor) -> None:
        """Set the weights so that evaluation mode applies this scale and shift."""
        self.weight.copy_(scale * (self.running_var + self.eps).sqrt())
        self.bias.copy_(shift + scale * self.running_mean)

    def _scale_and_shift(self, mean: Tensor, variance: Tensor) -> tuple[Tensor, Tensor]:
        return batch_standardised(mean, variance, self.eps).weighted(self.weight, self.bias)


class FrozenBatchNorm(MomentBatchNorm):
    """Batch normalisation that keeps its statistics during training."""

    def observe(self, mean: Tensor, variance: Tensor) -> tuple[Tensor, Tensor]:
        """Return the scale and shift of evaluation mode, whatever the batch's moments."""
        return self.frozen()
