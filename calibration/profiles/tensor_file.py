"""The one container for profiles and base models: safetensors, with JSON beside the arrays."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from bci_app.errors import ProfileError
from bci_app.home import Kind, write_output

FORMAT_VERSION = 2
MAX_BYTES = 256 << 20
_KIND_NAMES = {Kind.PROFILE: "profile", Kind.BASE_MODEL: "base model"}


@dataclass(frozen=True)
class Contents:
    """What a file holds.

    Attributes
    ----------
    arrays : dict of str to ndarray
    fields : dict
        Anything that JSON can hold.
    version : int
        The version of the format.
    """

    arrays: dict[str, Any]
    fields: dict[str, Any]
    version: int = FORMAT_VERSION

    def group(self, name: str) -> dict[str, Any]:
        """Return the arrays called ``name.something``, by that something."""
        prefix = f"{name}."
        return {key.removeprefix(prefix): array for key, array in self.arrays.items() if key.startswith(prefix)}


def save_contents(path: Path, kind: Kind, contents: Contents) -> None:
    """Write a profile or a base model, atomically, and never over a file of another kind."""
    arrays = {name: np.array(array, order="C") for name, array in contents.arrays.items()}
    text = json.dumps(contents.fields)
    metadata = {
        "kind": _KIND_NAMES[kind],
        "format_version": str(contents.version),
        "fields": text,
        "sha256": _checksum(arrays, text),
    }
    write_output(path, kind, save(arrays, metadata))


@contextmanager
def opened(path: Path, kind: Kind, *, lazily: bool = False) -> Iterator[Contents]:
    """Yield a file's contents. Whatever turns out to be wrong with them becomes a `ProfileError`.

    If `lazily`, an array is read only where it is sliced, and so the checksum is not verified.
    """
    name = _KIND_NAMES[kind]
    if not path.is_file():
        raise ProfileError(f"The {name} {path} does not exist.")
    if path.stat().st_size > MAX_BYTES:
        raise ProfileError(f"{path.name} is larger than the {MAX_BYTES >> 20} MiB that a {name} may have.")
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if metadata.get("kind") != name:
                raise ProfileError(f"{path.name} is not a bci-app {name}.")
            version = int(metadata["format_version"])
            if version > FORMAT_VERSION:
                raise ProfileError(f"{path.name} was saved by a newer bci-app; upgrade to open it.")
            read = file.get_slice if lazily else file.get_tensor
            arrays = {key: read(key) for key in file.keys()}  # noqa: SIM118
        if version < 1 or not (lazily or _checksum(arrays, metadata["fields"]) == metadata["sha256"]):
            raise ValueError("wrong version or checksum")
        yield Contents(arrays, json.loads(metadata["fields"]), version)
    except OSError as error:
        raise ProfileError(f"Cannot read {path}: {error}.") from error
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ProfileError(f"{path.name} is damaged or is not a {name}.") from error


def _checksum(arrays: Mapping[str, Any], fields: str) -> str:
    digest = hashlib.sha256(fields.encode())
    for name in sorted(arrays):
        digest.update(name.encode())
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()
