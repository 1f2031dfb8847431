"""The variables of a .mat or .npz file, as arrays under the names that a user would type."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Variables = dict[str, NDArray[Any]]
_MOST_LISTED = 25
_PICKLED = "pickled, which is not safe to load"


def load_nested(path: Path) -> dict[str, Any]:
    """Return a file's variables, with MATLAB's structs as dictionaries and its cells as lists."""
    if path.suffix.lower() == ".npz":
        return _load_npz(path)
    from scipy.io import loadmat

    try:
        found = loadmat(path, simplify_cells=True)
    except NotImplementedError:
        # MATLAB's version 7.3 is HDF5, which SciPy leaves to other libraries.
        from pymatreader import read_mat

        found = read_mat(path)
    return {name: value for name, value in found.items() if not name.startswith("__")}


def _load_npz(path: Path) -> dict[str, Any]:
    found = {}
    with path.open("rb") as file, np.load(file) as archive:
        for name in archive:
            try:
                found[name] = archive[name]
            except ValueError as error:
                # A pickle can run any code, so it is never loaded.
                if "pickle" not in str(error):
                    raise
                found[name] = np.array(_PICKLED)
    return found


def flatten(nested: Mapping[str, Any]) -> Variables:
    """Return every array of numbers or text, named as ``struct.field``, or ``cell.2.field`` for a cell's second."""
    return {name: array for key, value in nested.items() for name, array in _arrays(key, value) if array.size}


def _arrays(name: str, value: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _arrays(f"{name}.{key}", inner)
    elif isinstance(value, list) or getattr(value, "dtype", None) == np.dtype(object):
        yield from _cell_arrays(name, list(value) if isinstance(value, list) else list(np.ravel(value)))
    elif (array := np.squeeze(value)).dtype.kind in "biufSU":
        yield name, array.astype(str) if array.dtype.kind == "S" else array


def _cell_arrays(name: str, items: list[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    if items and all(isinstance(item, Mapping) for item in items):
        # An array of structs, such as EEGLAB's events, becomes one array for each field.
        for key in items[0]:
            yield from _cell_arrays(f"{name}.{key}", [item.get(key) for item in items])
        return
    parts = [dict(_arrays(name, item)) for item in items if item is not None]
    shapes = {part[name].shape if list(part) == [name] else None for part in parts}
    if len(shapes) == 1 and None not in shapes:
        yield name, np.squeeze([part[name] for part in parts])
    else:
        for number, item in enumerate(items, 1):
            yield from _arrays(f"{name}.{number}", item)


def describe(variables: Variables) -> str:
    """Return the variables with their shapes, largest first, as a list in a sentence."""
    names = sorted(variables, key=lambda name: -variables[name].size)
    listed = [f"{name} ({_shape(variables[name])})" for name in names[:_MOST_LISTED]]
    return ", ".join(listed) + (" and more" if len(names) > _MOST_LISTED else "") or "none"


def _shape(array: NDArray[Any]) -> str:
    if array.ndim == 0:
        return _PICKLED if array.item() == _PICKLED else "1"
    return " x ".join(map(str, array.shape))
