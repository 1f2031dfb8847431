"""Turning batch normalisation into HN without changing what a trained model computes."""

from collections.abc import Mapping
from typing import Any

import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.modules.batchnorm import _BatchNorm

from bci_app.models.arguments import ArgumentError
from bci_app.models.norms.habituation import HabituationNorm

_OPTIONS = ("gamma", "phi", "steps", "average_in_loop")


def replace_batch_norm(model: nn.Module, **options: Any) -> nn.Module:
    """Replace every batch-norm layer with HN, in place. Evaluation-mode outputs stay the same.

    Parameters
    ----------
    model : torch.nn.Module
    **options
        `gamma`, `phi`, `steps` and `average_in_loop`, for `HabituationNorm`.

    Returns
    -------
    torch.nn.Module
        The same model. Make the optimiser afterwards, since the layers' parameters are new.

    Examples
    --------
    >>> replace_batch_norm(nn.Sequential(nn.Conv1d(3, 8, 5), nn.BatchNorm1d(8)))[1]
    HabituationNorm(8, gamma=0.5, phi=0.1, steps=4, average_in_loop=False)
    """
    if not isinstance(model, nn.Module):
        raise ArgumentError(f"Expected a torch.nn.Module, got {type(model).__name__}.")
    if unknown := sorted(options.keys() - _OPTIONS):
        raise ArgumentError(f"Expected options among {', '.join(_OPTIONS)}, got {unknown[0]}.")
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
        raise ArgumentError(f"Cannot convert {type(old).__name__}: it does more than normalise, or has not run yet.")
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
