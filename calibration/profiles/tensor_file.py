"""The one container for profiles and base models: safetensors, with JSON beside the arrays."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from bci_app.errors import ProfileError
from bci_app.home import write_atomically

FORMAT_VERSION = 1
MAX_BYTES = 256 << 20


def _checksum(arrays: Mapping[str, Any], fields: str) -> str:
    digest = hashlib.sha256(fields.encode())
    for name in sorted(arrays):
        digest.update(name.encode() + arrays[name].tobytes())
    return digest.hexdigest()


def save_tensors(path: Path, kind: str, arrays: Mapping[str, Any], fields: Mapping[str, Any]) -> None:
    contiguous = {name: np.array(array, order="C") for name, array in arrays.items()}
    text = json.dumps(fields)
    metadata = {"kind": kind, "format_version": str(FORMAT_VERSION), "fields": text}
    write_atomically(path, save(contiguous, metadata | {"sha256": _checksum(contiguous, text)}))


@contextmanager
def opened(path: Path, kind: str) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Yield a file's arrays and fields. Whatever is wrong with them becomes a `ProfileError`."""
    if not path.is_file():
        raise ProfileError(f"The {kind} {path} does not exist.")
    if path.stat().st_size > MAX_BYTES:
        raise ProfileError(f"{path.name} is larger than the {MAX_BYTES >> 20} MiB that a {kind} may have.")
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if metadata.get("kind") != kind:
                raise ProfileError(f"{path.name} is not a bci-app {kind}.")
            if int(metadata["format_version"]) > FORMAT_VERSION:
                raise ProfileError(f"{path.name} was saved by a newer bci-app; upgrade to open it.")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if _checksum(arrays, metadata["fields"]) != metadata["sha256"]:
            raise ValueError("wrong checksum")
        yield arrays, json.loads(metadata["fields"])
    except OSError as error:
        raise ProfileError(f"Cannot read {path}: {error}.") from error
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ProfileError(f"{path.name} is damaged or is not a {kind}.") from error
