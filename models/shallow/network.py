"""braindecode's ShallowFBCSPNet with Habituation Normalization, computed from binned moments."""

import math
import warnings
from functools import lru_cache
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from bci_app.models.arguments import ArgumentError, check_count
from bci_app.models.norms.batch_norm import FrozenBatchNorm, MomentBatchNorm
from bci_app.models.norms.habituation import HabituationNorm
from bci_app.models.shallow.block_convolution import convolved_moments
from bci_app.models.shallow.checkpoints import Checkpoint, read_checkpoint
from bci_app.models.shallow.frozen import FrozenNetwork
from bci_app.models.shallow.moments import POWER_FLOOR, normalised_power, pooling_matrix
from bci_app.models.stream.filtering import Samples

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "Montage name", FutureWarning)  # from models that are not used here
    from braindecode.models import ShallowFBCSPNet
    from braindecode.modules import SafeLog, Square

NORMS = {"hn": HabituationNorm, "bn": MomentBatchNorm, "frozen_bn": FrozenBatchNorm}


@lru_cache(32)
def _pooling(bins: int, length: int, pool: int, stride: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    matrix = pooling_matrix(bins, math.gcd(pool, stride), length, pool, stride)
    with torch.inference_mode(False):
        return torch.tensor(matrix, dtype=dtype, device=device)


class HNShallowFBCSPNet(ShallowFBCSPNet):
    """ShallowFBCSPNet with Habituation Normalization in place of its batch norm.

    It takes braindecode's arguments and keeps its parameter names. Input is (batch, channels,
    time), and output is (batch, outputs). Options that change the layers, such as
    ``pool_mode="max"``, run layer by layer and are slower. Weights of braindecode's own
    ShallowFBCSPNet are converted as they load, and keep their outputs in evaluation mode.

    Parameters
    ----------
    n_chans : int
        The number of EEG channels.
    n_outputs : int
        The number of classes.
    n_times : int
        The samples in one input.
    norm : str
        ``"hn"``, or for comparisons ``"bn"`` or ``"frozen_bn"``.
    average_in_loop : bool or None
        As in `HabituationNorm`.
    conv_nonlin : type
        The layer after the convolution.
    activation_pool_nonlin : type
        The layer after the pooling.
    **options
        ShallowFBCSPNet's other arguments.

    Examples
    --------
    >>> network = HNShallowFBCSPNet(n_chans=22, n_outputs=4, n_times=1125)
    >>> network(torch.randn(2, 22, 1125)).shape
    torch.Size([2, 4])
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
        for name, size in {"n_chans": n_chans, "n_outputs": n_outputs, "n_times": n_times}.items():
            if size is not None:
                check_count(name, size, 1)
        if not isinstance(norm, str) or norm not in NORMS:
            raise ArgumentError(f"Expected norm to be one of {', '.join(NORMS)}, got {norm!r}.")
        options |= {"conv_nonlin": conv_nonlin, "activation_pool_nonlin": activation_pool_nonlin}
        super().__init__(n_chans=n_chans, n_outputs=n_outputs, n_times=n_times, **options)
        if self.batch_norm:
            reading = {"average_in_loop": average_in_loop} if norm == "hn" else {}
            self.bnorm: Any = NORMS[norm](self.bnorm.num_features, momentum=self.batch_norm_alpha, **reading)
        layers = [type(layer).__name__ for layer in (self.conv_nonlin_exp, self.pool, self.pool_nonlin_exp)]
        self._fast = self.split_first_layer and self.batch_norm and layers == ["Square", "AvgPool2d", "SafeLog"]

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint, **options: Any) -> Self:
        """Load a trained ShallowFBCSPNet, braindecode's or this one, with the same outputs.

        Parameters
        ----------
        checkpoint : path or mapping
            A state dictionary, its file, or a folder from ``save_pretrained``. A ``config.json`` of
            braindecode's beside the weights supplies the options. No code in a file is ever run.
        **options
            Arguments of this class. Weights alone do not show the pooling, so with no
            ``config.json``, give it here if it was not the default.

        Returns
        -------
        HNShallowFBCSPNet
            In evaluation mode.
        """
        weights, config = read_checkpoint(checkpoint, options)
        try:
            network = cls.from_config(config)
            network.load_state_dict(weights)
        except (TypeError, RuntimeError) as error:
            detail = str(error).splitlines()[-1].strip().rstrip(".")[:160]
            raise ArgumentError(
                f"The checkpoint does not fit a ShallowFBCSPNet with its options ({detail})."
            ) from error
        return network.eval()

    @classmethod
    def _from_pretrained(cls, *, strict: bool = True, **options: Any) -> Self:
        # The inherited default skips weights that do not fit, and returns a partly untrained network.
        return super()._from_pretrained(strict=strict, **options)

    def forward(self, x: Tensor) -> Tensor:
        """Return (batch, outputs) logits for (batch, channels, time), with a further axis if time is to spare."""
        # braindecode calls forward while it is still building the layers.
        if not getattr(self, "_fast", False):
            return super().forward(x)
        return self.classify(self.log_power(x.squeeze(3) if x.ndim == 4 else x, *self.merged_convolution()))

    def to_dense_prediction_model(self, axis: tuple[int, ...] | int = (2, 3)) -> None:
        """Give a prediction for every sample, as braindecode's method does."""
        self._fast = False  # it changes the layers' strides
        super().to_dense_prediction_model(axis)

    def merged_convolution(self) -> tuple[Tensor, Tensor]:
        """Return both convolutions as one kernel (filters, channels, taps) and one bias."""
        temporal = self.conv_time_spat.conv_time
        spatial = self.conv_time_spat.conv_spat.weight.squeeze(2)
        # Taps lead in memory: this product and the next are faster with their long axis last.
        by_temporal_filter = spatial.transpose(0, 1).flatten(1)
        kernel = temporal.weight.flatten(1).T @ by_temporal_filter
        return kernel.view(-1, len(spatial), spatial.shape[2]).permute(1, 2, 0), spatial.sum(2) @ temporal.bias

    def log_power(self, x: Tensor, kernel: Tensor, bias: Tensor | float = 0.0) -> Tensor:
        """Return the features that the classifier reads.

        Parameters
        ----------
        x : Tensor of shape (batch, channels, time)
        kernel : Tensor of shape (filters, channels, taps)
        bias : Tensor of shape (filters,)

        Returns
        -------
        Tensor of shape (batch, filters, frames)
        """
        length = x.shape[-1] - kernel.shape[2] + 1
        if x.ndim != 3 or x.shape[1] != kernel.shape[1] or length < self.pool_time_length:
            shortest = kernel.shape[2] - 1 + self.pool_time_length
            raise ArgumentError(f"Expected (batch, {kernel.shape[1]}, {shortest} or more), got {tuple(x.shape)}.")
        bin_length = math.gcd(self.pool_time_length, self.pool_time_stride)
        precise = torch.promote_types(kernel.dtype, torch.float32)
        with torch.autocast(x.device.type, enabled=False):
            moments = convolved_moments(x.to(precise), kernel.to(precise), bin_length)
            if self.bnorm.training:
                mean, square = (moments.sum((1, 3)) * (bin_length / (len(x) * length))).unbind()
                scale, shift = self.bnorm.observe(mean + bias, torch.addcmul(square, mean, mean, value=-1))
            else:
                scale, shift = self.bnorm.frozen()
            means, squares = moments.unbind()
            power = normalised_power(means, squares, scale[:, None], (shift + scale * bias)[:, None])
            pool = (self.pool_time_length, self.pool_time_stride)
            pooled = power @ _pooling(power.shape[2], length, *pool, power.dtype, power.device)
        return pooled.clamp(min=POWER_FLOOR).log()

    def classify(self, features: Tensor) -> Tensor:
        """Apply dropout and the classifier to the output of `log_power`."""
        classifier = self.final_layer.conv_classifier
        features = self.drop(features).to(classifier.weight.dtype)
        if features.shape[2] == classifier.kernel_size[0]:
            return functional.linear(features.flatten(1), classifier.weight.flatten(1), classifier.bias)
        return self.final_layer(features.unsqueeze(3))

    @torch.no_grad()
    def freeze(self) -> FrozenNetwork:
        """Copy the evaluation-mode network into NumPy, for incremental decoding."""
        if not self._fast or self.pool_time_length % self.pool_time_stride:
            raise ArgumentError(
                "Incremental decoding needs the default layers and a pool that is a multiple of its stride."
            )
        kernel, bias = self.merged_convolution()
        scale, shift = self.bnorm.frozen()
        classifier = self.final_layer.conv_classifier
        return FrozenNetwork(
            kernel=_copied(kernel.permute(2, 1, 0)),
            scale=_copied(scale),
            shift=_copied(shift + scale * bias),
            weights=_copied(classifier.weight[..., 0].permute(2, 1, 0)),
            offsets=_copied(classifier.bias),
            pool_length=self.pool_time_length,
            stride=self.pool_time_stride,
        )


def _copied(tensor: Tensor) -> Samples:
    return tensor.detach().cpu().numpy().copy()
