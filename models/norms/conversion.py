"""Turning batch normalisation into HN without changing what a trained model computes."""

import os
from collections.abc import Mapping
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

from bci_app.models.norms.habituation import HabituationNorm


def replace_batch_norm(model: nn.Module, **options: Any) -> nn.Module:
    """Replace every batch-norm layer in place, and return the model. `options` go to `HabituationNorm`.

    Evaluation-mode outputs stay the same. Make the optimiser afterwards, since the parameters are new.
    """
    if isinstance(model, _BatchNorm):
        return _converted(model, options)
    places = [
        (name, layer) for name, layer in model.named_modules(remove_duplicate=False) if isinstance(layer, _BatchNorm)
    ]
    converted = {layer: _converted(layer, options) for _, layer in places}
    for name, layer in places:
        model.set_submodule(name, converted[layer])
    return model


@torch.no_grad()
def _converted(old: _BatchNorm, options: Mapping[str, Any]) -> HabituationNorm:
    if type(old).forward not in (_BatchNorm.forward, nn.SyncBatchNorm.forward) or not old.num_features:
        raise ValueError(f"Cannot convert {type(old).__name__}: it does more than normalise, or has not run yet.")
    like = old.running_mean if old.weight is None else old.weight
    place: dict[str, Any] = {} if like is None else {"device": like.device, "dtype": like.dtype}
    new = HabituationNorm(old.num_features, old.eps, old.momentum, **place, **options).train(old.training)
    assert new.weight is not None and new.bias is not None
    for mine, theirs in ((new.weight, old.weight), (new.bias, old.bias)):
        mine.requires_grad_(theirs is not None and theirs.requires_grad)
        if theirs is not None:
            mine.copy_(theirs)
    if old.running_mean is not None and old.running_var is not None and old.num_batches_tracked is not None:
        new.running_mean.copy_(old.running_mean)
        new.running_var.copy_(old.running_var)
        new.num_batches_tracked.copy_(old.num_batches_tracked)
        new.match_batch_norm()
    return new


@torch.no_grad()
def averaged_after_loop(state: Mapping[str, NDArray[Any]], prefix: str = "bnorm.") -> dict[str, NDArray[Any]]:
    """Rewrite one HN layer's weights for averaging after the loop, keeping its scale and shift.

    Parameters
    ----------
    state : mapping of str to array
        A network's state dictionary, as NumPy arrays. The layer has the default `gamma`, `phi` and `steps`.
    prefix : str
        What the layer's entries start with.

    Returns
    -------
    dict of str to array
        A copy that gives the same outputs in evaluation mode. It is unchanged if it has no HN
        layer under `prefix`, or if that already averages after the loop.
    """
    if prefix + "habituation" not in state:
        return dict(state)
    entries = {name.removeprefix(prefix): torch.tensor(state[name]) for name in state if name.startswith(prefix)}
    habituation = entries["habituation"]
    old = HabituationNorm(len(habituation), dtype=habituation.dtype)
    old.load_state_dict(entries)
    if not old.average_in_loop:
        return dict(state)
    new = HabituationNorm(len(habituation), dtype=habituation.dtype)
    new.settle(old.running_mean, old.running_var, *old.frozen())
    new.num_batches_tracked.copy_(old.num_batches_tracked)
    return dict(state) | {prefix + name: tensor.numpy() for name, tensor in new.state_dict().items()}


def load_weights(checkpoint: str | os.PathLike[str] | Mapping[str, Tensor]) -> Mapping[str, Tensor]:
    """Read a state dictionary. No code in the file is ever run."""
    if isinstance(checkpoint, Mapping):
        return checkpoint
    if os.fspath(checkpoint).endswith(".safetensors"):
        from safetensors.torch import load_file

        return load_file(checkpoint)
    return torch.load(checkpoint, map_location="cpu", weights_only=True)
