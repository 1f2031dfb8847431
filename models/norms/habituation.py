"""Habituation Normalization (Sensors 22, article 9940) in closed form."""

from typing import Any

import torch
from torch import Tensor, nn

from bci_app.models.arguments import ArgumentError, check_count, check_number
from bci_app.models.norms.fused import FusedNorm
from bci_app.models.norms.rules import EPS, GAMMA, MOMENTUM, PHI, STEPS, HabituationRule

# The entry of a state dictionary that records where the averaging was: 1 in the loop, 0 after it.
READING = "averaged_in_loop"
# Below this many values, fusing saves less than it costs.
_FUSED_SIZE = 1 << 15


class HabituationNorm(nn.Module):
    """A replacement for batch normalisation that suits tiny batches, for 2-D to 5-D input.

    The paper repeats ``v += γX − φv; X −= v`` `steps` times, keeps each channel's mean of ``v``
    for the next batch, and normalises with one mean and variance over all elements. With
    ``M = [[1−γ, φ−1], [γ, 1−φ]] ** steps``, that loop leaves ``M₀₀X + M₀₁v`` and the state
    ``M₁₀μ + M₁₁v``, where ``μ`` is a channel's mean. So the layer is one scale and one shift per
    channel, found from the channel's mean and variance.

    In evaluation mode the state is frozen and running moments stand in for the batch's, so an
    output depends neither on the rest of the batch nor on earlier calls.

    Parameters
    ----------
    num_features : int
        The number of channels, on axis 1 of the input.
    eps : float
        Added to the variance.
    momentum : float or None
        A batch's share in the running moments. None weighs all batches equally.
    affine : bool
        Whether each channel has a learned weight and bias.
    gamma : float
        How fast the habituation ``v`` follows the input, from 0 to below 1.
    phi : float
        How fast it recovers, from 0 to 1.
    steps : int
        The passes through the paper's loop.
    average_in_loop : bool or None
        Where ``v`` is averaged. After the loop (False) reproduces the paper's results. In the loop
        (True) is the other reading of its listing: it magnifies a channel's mean about 14 times
        against its signal, which starves deep networks. None averages after the loop, until
        weights are loaded: then the layer takes their reading.
    device : torch.device or str, optional
    dtype : torch.dtype, optional

    Notes
    -----
    A state dictionary records its reading. One that does not was saved by version 0.1, and is
    read as averaged in the loop unless `average_in_loop` says otherwise. Loading a batch norm's
    state converts it, so that evaluation mode gives the batch norm's outputs.

    Examples
    --------
    >>> HabituationNorm(8)(torch.randn(2, 8, 5, 5)).shape
    torch.Size([2, 8, 5, 5])
    """

    habituation: Tensor
    running_mean: Tensor
    running_var: Tensor
    num_batches_tracked: Tensor

    def __init__(
        self,
        num_features: int,
        eps: float = EPS,
        momentum: float | None = MOMENTUM,
        affine: bool = True,
        *,
        gamma: float = GAMMA,
        phi: float = PHI,
        steps: int = STEPS,
        average_in_loop: bool | None = None,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        check_count("num_features", num_features, 1)
        check_count("steps", steps, 0)
        check_number("eps", eps, 0)
        check_number("gamma", gamma, 0, 1)
        check_number("phi", phi, 0, 1)
        if momentum is not None:
            check_number("momentum", momentum, 0, 1)
        if gamma == 1:
            raise ArgumentError("Expected gamma below 1, since at 1 the first step cancels the input.")
        if average_in_loop not in (None, True, False):
            raise ArgumentError(f"Expected average_in_loop as True, False or None, got {average_in_loop!r:.60}.")
        self.num_features = num_features
        self.eps = eps
        self.momentum = momentum
        self.affine = affine
        self.gamma = gamma
        self.phi = phi
        self.steps = steps
        self._requested_reading = average_in_loop
        self._take_reading(bool(average_in_loop))

        zeros = torch.zeros(num_features, device=device, dtype=dtype)
        self.weight = nn.Parameter(zeros + 1) if affine else None
        self.bias = nn.Parameter(zeros.clone()) if affine else None
        self.register_buffer("habituation", zeros.clone())
        self.register_buffer("running_mean", zeros.clone())
        self.register_buffer("running_var", zeros + 1)
        self.register_buffer("num_batches_tracked", torch.tensor(0, device=device))
        self.register_buffer(READING, torch.tensor(int(self._in_loop), device=device))

    @property
    def average_in_loop(self) -> bool:
        """Whether the layer now averages in the loop. Loading weights can change this."""
        return self._in_loop

    def extra_repr(self) -> str:
        """Describe the layer's options, for printing a model."""
        options = (f"{name}={getattr(self, name)}" for name in ("gamma", "phi", "steps", "average_in_loop"))
        return ", ".join([str(self.num_features), *options])

    def forward(self, x: Tensor) -> Tensor:
        """Normalise `x`, of shape (batch, num_features, ...), and return the same shape."""
        if not 2 <= x.ndim <= 5 or x.shape[1] != self.num_features:
            raise ArgumentError(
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

    def observe(self, mean: Tensor, variance: Tensor) -> tuple[Tensor, Tensor]:
        """Return a training batch's scale and shift from its moments, and advance the state.

        All four have the shape (num_features,).
        """
        scale_and_shift = self._scale_and_shift(mean, variance)
        with torch.no_grad():
            self.habituation.copy_(self._rule.next_state(self.habituation, mean))
            self.num_batches_tracked += 1
            rate = 1 / int(self.num_batches_tracked) if self.momentum is None else self.momentum
            self.running_mean.lerp_(mean.to(self.running_mean.dtype), rate)
            self.running_var.lerp_(variance.to(self.running_var.dtype), rate)
        return scale_and_shift

    def frozen(self) -> tuple[Tensor, Tensor]:
        """Return the scale and shift of evaluation mode, each (num_features,)."""
        return self._scale_and_shift(self.running_mean, self.running_var)

    @torch.no_grad()
    def settle(self, mean: Tensor, variance: Tensor, scale: Tensor, shift: Tensor) -> None:
        """Take the steady state for input with these moments, and weights that give it this scale and shift.

        All four have the shape (num_features,).
        """
        if self.weight is None or self.bias is None or not self._rule.signal_gain:
            raise ArgumentError("This HN layer cannot match another: it has no weights, or its loop cancels the input.")
        # The caller may have passed this layer's own weights, which are about to change.
        wanted_scale = scale.clone()
        wanted_shift = shift.clone()
        self.running_mean.copy_(mean)
        self.running_var.copy_(variance)
        self.habituation.copy_(self._rule.steady_state(mean))
        self.weight.fill_(1)
        self.weight.copy_(wanted_scale / self.frozen()[0])
        self.bias.zero_()
        self.bias.copy_(wanted_shift - self.frozen()[1])

    @torch.no_grad()
    def match_batch_norm(self) -> None:
        """Read this layer's weights and running moments as a batch norm's, and take on that layer's outputs."""
        assert self.weight is not None and self.bias is not None
        scale = self.weight * (self.running_var + self.eps).rsqrt()
        self.settle(self.running_mean, self.running_var, scale, self.bias - scale * self.running_mean)

    def _fusable(self, x: Tensor) -> bool:
        return x.dtype == self.habituation.dtype and not torch.compiler.is_compiling()

    def _take_reading(self, in_loop: bool) -> None:
        self._in_loop = in_loop
        self._rule = HabituationRule(self.gamma, self.phi, self.steps, in_loop)

    def _scale_and_shift(self, mean: Tensor, variance: Tensor) -> tuple[Tensor, Tensor]:
        standard = self._rule.standardised(mean, variance, self.habituation, self.eps)
        if self.weight is None or self.bias is None:
            return standard.scale.expand_as(mean), standard.shift
        return standard.weighted(self.weight, self.bias)

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *arguments: Any) -> None:
        """Load weights under the reading that they were trained with. Torch hands over a copy of the dictionary."""
        from_hn = prefix + "habituation" in state_dict
        from_batch_norm = not from_hn and self.affine and prefix + "running_var" in state_dict
        if from_hn:
            self._take_reading(self._reading_for(state_dict.get(prefix + READING)))
        if from_batch_norm:
            state_dict[prefix + "habituation"] = torch.zeros_like(state_dict[prefix + "running_var"])
        if from_hn or from_batch_norm:
            state_dict[prefix + READING] = torch.tensor(int(self._in_loop))
        super()._load_from_state_dict(state_dict, prefix, *arguments)
        if from_batch_norm:
            self.match_batch_norm()

    def _reading_for(self, recorded: Tensor | None) -> bool:
        requested = self._requested_reading
        if recorded is None:
            # Version 0.1 recorded nothing, and averaged in the loop unless told otherwise.
            return requested is None or bool(requested)
        if requested is not None and bool(requested) != bool(recorded):
            raise ArgumentError(
                f"These weights were trained with average_in_loop={bool(recorded)}, not {requested}; "
                "leave the option out to use their own."
            )
        return bool(recorded)

    def __setstate__(self, state: dict[str, Any]) -> None:
        pickled_by_first_version = "average_in_loop" in state
        if pickled_by_first_version:
            state["_in_loop"] = bool(state.pop("average_in_loop"))
            state["_requested_reading"] = None if state["_in_loop"] else False
        super().__setstate__(state)
        self._take_reading(self._in_loop)
        if pickled_by_first_version:
            self.register_buffer(READING, self.num_batches_tracked.new_tensor(int(self._in_loop)))
