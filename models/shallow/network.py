"""braindecode's ShallowFBCSPNet with Habituation Normalization, computed from binned moments."""

import math
import os
import warnings
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from bci_app.models.norms.batch_norm import FrozenBatchNorm, MomentBatchNorm
from bci_app.models.norms.conversion import load_weights
from bci_app.models.norms.habituation import HabituationNorm
from bci_app.models.shallow.block_convolution import binned_sums
from bci_app.models.shallow.frozen import FrozenNetwork
from bci_app.models.shallow.moments import POWER_FLOOR, normalised_power

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "Montage name", FutureWarning)  # from models that are not used here
    from braindecode.models import ShallowFBCSPNet
    from braindecode.modules import SafeLog, Square

NORMS = {"hn": HabituationNorm, "bn": MomentBatchNorm, "frozen_bn": FrozenBatchNorm}


@lru_cache(32)
def _pooling(bins: int, length: int, pool: int, stride: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    """(bins, frames): turns sums over bins into means over pools."""
    with torch.inference_mode(False):
        offsets = torch.arange(bins)[:, None] * math.gcd(pool, stride) - torch.arange(0, length - pool + 1, stride)
        return ((offsets >= 0) & (offsets < pool)).to(device, dtype) / pool


class HNShallowFBCSPNet(ShallowFBCSPNet):
    """ShallowFBCSPNet with HN in place of its batch norm; same arguments and parameter names.

    Input is (batch, channels, time). `norm` may also be ``"bn"`` or ``"frozen_bn"``, for
    comparisons. Options that change the layers (``pool_mode="max"``, say) run layer by layer.
    """

    def __init__(
        self,
        n_chans: int | None = None,
        n_outputs: int | None = None,
        n_times: int | None = None,
        *,
        norm: str = "hn",
        average_in_loop: bool | None = None,
        # Named here because braindecode rebuilds a model from its own signature.
        conv_nonlin: type[nn.Module] = Square,
        activation_pool_nonlin: type[nn.Module] = SafeLog,
        **options: Any,
    ) -> None:
        if norm not in NORMS:
            raise ValueError(f"Expected norm to be one of {', '.join(NORMS)}, got {norm!r}.")
        options |= {"conv_nonlin": conv_nonlin, "activation_pool_nonlin": activation_pool_nonlin}
        super().__init__(n_chans=n_chans, n_outputs=n_outputs, n_times=n_times, **options)
        if self.batch_norm:
            reading = {"average_in_loop": average_in_loop} if norm == "hn" else {}
            self.bnorm: Any = NORMS[norm](self.bnorm.num_features, momentum=self.batch_norm_alpha, **reading)
        layers = [type(layer).__name__ for layer in (self.conv_nonlin_exp, self.pool, self.pool_nonlin_exp)]
        self._fast = self.split_first_layer and self.batch_norm and layers == ["Square", "AvgPool2d", "SafeLog"]

    @classmethod
    def from_checkpoint(cls, checkpoint: str | os.PathLike[str] | Mapping[str, Tensor], **options: Any) -> Self:
        """Convert a trained braindecode ShallowFBCSPNet. Give the pool's lengths if they were not the defaults."""
        state = load_weights(checkpoint)
        try:
            filters, temporal_filters, _, channels = next(
                v for k, v in state.items() if k.endswith("conv_spat.weight")
            ).shape
            taps = next(v for k, v in state.items() if k.endswith("conv_time.weight")).shape[2]
            outputs, _, frames, _ = next(v for k, v in state.items() if k.endswith("conv_classifier.weight")).shape
        except StopIteration:
            raise ValueError("The checkpoint is not a ShallowFBCSPNet's state dictionary.") from None
        options |= {"n_filters_time": temporal_filters, "n_filters_spat": filters, "filter_time_length": taps}
        network = cls(channels, outputs, final_conv_length=frames, **options)
        network.load_state_dict(state)
        return network.eval()

    def forward(self, x: Tensor) -> Tensor:
        # braindecode calls forward while it is still building the layers.
        if not getattr(self, "_fast", False):
            return super().forward(x)
        return self.classify(self.log_power(x.squeeze(3) if x.ndim == 4 else x, *self.merged_convolution()))

    def to_dense_prediction_model(self, axis: tuple[int, ...] | int = (2, 3)) -> None:
        self._fast = False  # it changes the layers' strides
        super().to_dense_prediction_model(axis)

    def merged_convolution(self) -> tuple[Tensor, Tensor]:
        """Return both convolutions as one kernel (filters, channels, taps) and one bias."""
        temporal, spatial = self.conv_time_spat.conv_time, self.conv_time_spat.conv_spat.weight.squeeze(2)
        by_temporal_filter = spatial.transpose(1, 2)
        return by_temporal_filter.contiguous() @ temporal.weight.flatten(1), spatial.sum(2) @ temporal.bias

    def log_power(self, x: Tensor, kernel: Tensor, bias: Tensor | float = 0.0) -> Tensor:
        """Return the features that the classifier reads, as (batch, filters, frames)."""
        length = x.shape[-1] - kernel.shape[2] + 1
        if x.ndim != 3 or x.shape[1] != kernel.shape[1] or length < self.pool_time_length:
            shortest = kernel.shape[2] - 1 + self.pool_time_length
            raise ValueError(f"Expected (batch, {kernel.shape[1]}, {shortest} or more), got {tuple(x.shape)}.")
        bin_length = math.gcd(self.pool_time_length, self.pool_time_stride)
        precise = torch.promote_types(kernel.dtype, torch.float32)
        with torch.autocast(x.device.type, enabled=False):
            sums = binned_sums(x.to(precise), kernel.to(precise), bin_length)
        if self.bnorm.training:
            mean, square = (sums.sum((1, 3)) / (len(x) * length)).unbind()
            scale, shift = self.bnorm.observe(mean + bias, torch.addcmul(square, mean, mean, value=-1))
        else:
            scale, shift = self.bnorm.frozen()
        pooling = _pooling(sums.shape[3], length, self.pool_time_length, self.pool_time_stride, sums.dtype, sums.device)
        with torch.autocast(x.device.type, enabled=False):
            mean, square = (sums @ pooling).unbind()
        power = normalised_power(mean, square, scale[:, None], (shift + scale * bias)[:, None])
        return power.clamp(min=POWER_FLOOR).log()

    def classify(self, features: Tensor) -> Tensor:
        """Apply dropout and the classifier to the output of `log_power`."""
        classifier, features = self.final_layer.conv_classifier, self.drop(features)
        features = features.to(classifier.weight.dtype)
        if features.shape[2] == classifier.kernel_size[0]:
            return functional.linear(features.flatten(1), classifier.weight.flatten(1), classifier.bias)
        return self.final_layer(features.unsqueeze(3))

    @torch.no_grad()
    def freeze(self) -> FrozenNetwork:
        """Copy the evaluation-mode network into NumPy, for incremental decoding."""
        if not self._fast or self.pool_time_length % self.pool_time_stride:
            raise ValueError(
                "Incremental decoding needs the default layers and a pool that is a multiple of its stride."
            )
        kernel, bias = self.merged_convolution()
        scale, shift = self.bnorm.frozen()
        classifier = self.final_layer.conv_classifier
        parts = (kernel.permute(2, 1, 0), scale, shift + scale * bias, classifier.weight[..., 0].permute(2, 1, 0))
        kernel_, scale_, shift_, weights, offsets = (p.cpu().numpy().copy() for p in (*parts, classifier.bias.detach()))
        return FrozenNetwork(kernel_, scale_, shift_, weights, offsets, self.pool_time_length, self.pool_time_stride)
