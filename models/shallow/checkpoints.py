"""Reading a saved ShallowFBCSPNet: its weights, and the options that rebuild it. No code in a file is ever run."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor

from bci_app.models.arguments import ArgumentError

Checkpoint = str | os.PathLike[str] | Mapping[str, Tensor]

# What braindecode's save_pretrained writes.
_WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
_CONFIG_FILE = "config.json"
# The options that name a class. braindecode imports whatever they name, so only these packages are trusted.
_CLASS_OPTIONS = ("conv_nonlin", "activation_pool_nonlin")
_TRUSTED_PACKAGES = ("braindecode.", "torch.nn.")


def read_checkpoint(checkpoint: Checkpoint, given: Mapping[str, Any]) -> tuple[Mapping[str, Tensor], dict[str, Any]]:
    """Return a checkpoint's weights, and the options of its network.

    Parameters
    ----------
    checkpoint : path or mapping
        A state dictionary, its file, or a folder from ``save_pretrained``.
    given : mapping
        The caller's options, which override those in a ``config.json`` beside the weights.
    """
    if isinstance(checkpoint, Mapping):
        return checkpoint, dict(given) | _sizes_in(checkpoint)
    if not isinstance(checkpoint, str | os.PathLike):
        raise ArgumentError(f"Expected a checkpoint's path or a state dictionary, got {type(checkpoint).__name__}.")
    path = Path(checkpoint)
    if path.is_dir():
        path = next((path / name for name in _WEIGHT_FILES if (path / name).is_file()), path / _WEIGHT_FILES[0])
    weights = _weights_in(path)
    stored = _config_in(path.with_name(_CONFIG_FILE))
    for name in set(_CLASS_OPTIONS) & (stored.keys() - given.keys()):
        if not str(stored[name]).startswith(_TRUSTED_PACKAGES):
            raise ArgumentError(f"{_CONFIG_FILE} sets {name} to {stored[name]!r:.60}; pass that class as {name}=.")
    return weights, stored | dict(given) if stored else dict(given) | _sizes_in(weights)


def _weights_in(path: Path) -> Mapping[str, Tensor]:
    if not path.is_file():
        raise ArgumentError(f"{path} does not exist.")
    try:
        weights = load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)
    except Exception as error:  # the readers raise many types on a file that is not theirs
        raise ArgumentError(f"{path.name} is damaged, or holds more than weights; save a state_dict().") from error
    if not isinstance(weights, Mapping):
        raise ArgumentError(f"{path.name} holds a {type(weights).__name__}, not a state dictionary.")
    return weights


def _config_in(path: Path) -> dict[str, Any]:
    """Return a braindecode configuration, or nothing if the file is missing or another program's."""
    if not path.is_file():
        return {}
    try:
        config = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise ArgumentError(f"{path} cannot be read, and may hold the network's options.") from error
    is_braindecodes = isinstance(config, dict) and {"braindecode_version", "conv_nonlin"} & config.keys()
    return config if is_braindecodes else {}


def _sizes_in(weights: Mapping[str, Tensor]) -> dict[str, int]:
    """Return the options that the weights' shapes show."""

    def shape_of(layer: str) -> torch.Size:
        for name, weight in weights.items():
            if str(name).endswith(f"{layer}.weight"):
                return weight.shape
        raise ArgumentError("The checkpoint is not a ShallowFBCSPNet's state dictionary.")

    filters, temporal_filters, _, channels = shape_of("conv_spat")
    outputs, _, frames, _ = shape_of("conv_classifier")
    return {
        "n_chans": channels,
        "n_outputs": outputs,
        "n_filters_time": temporal_filters,
        "n_filters_spat": filters,
        "filter_time_length": shape_of("conv_time")[2],
        "final_conv_length": frames,
    }
