"""The user's data folder, and writing files without losing any."""

import os
import re
import tempfile
from enum import Enum
from pathlib import Path

import platformdirs

from bci_app.errors import BciError, OutputError

# A profile's header comes first in its file and names its kind. This holds the header of any profile.
_SIGNATURE_BYTES = 16 << 20

# The name endings of recordings and of other common files, which no output may take.
_FOREIGN_ENDINGS = (
    ".bdf .cdt .cnt .dat .edf .eeg .fdt .fif .gdf .gz .mat .mff .npy .npz .raw .set .vhdr .vmrk .xdf "
    ".docx .exe .jpg .pdf .py .svg .toml .xlsx .zip"
)


class Kind(Enum):
    """A kind of file that the program writes where the user asks.

    Attributes
    ----------
    title : str
        What messages call it.
    endings : tuple of str
        The name endings that suit it, the usual one first.
    signature : bytes
        A regular expression that the start of such a file matches, in this release and in earlier ones.
    """

    REPORT = ("a replay report", (".html", ".htm"), rb"(?i)<!doctype html>.{0,2000}<title>bci-app")
    TRIAL_TABLE = ("a table of trials", (".csv", ".tsv", ".txt"), rb"(\xef\xbb\xbf)?recording,onset_s,")
    EVALUATION_TABLE = ("an evaluation table", (".csv",), rb"(\xef\xbb\xbf)?protocol,recipe,")
    PLOT = ("a plot", (".png",), rb"\x89PNG.{0,200}Matplotlib")
    SVG_FIGURE = ("a figure from bci-app", (".svg",), rb"<\?xml.{0,2000}<dc:title>bci-app<")
    PDF_FIGURE = ("a figure from bci-app as PDF", (".pdf",), rb"%PDF.*/Creator \(bci-app\)")
    PROFILE = ("a profile", (".safetensors",), rb'.{8}\{"__metadata__":.*?"kind":"profile"')
    BASE_MODEL = ("a base model", (".safetensors",), rb'.{8}\{"__metadata__":.*?"kind":"base model"')
    ONNX_MODEL = ("an exported decoder", (".onnx",), rb"\x08.*?\x12\x07bci-app")
    ONNX_CHAIN = ("an exported decoder's description", (".json",), rb'\s*\{.*?"resample":')

    def __init__(self, title: str, endings: tuple[str, ...], signature: bytes) -> None:
        self.title = title
        self.endings = endings
        self.signature = signature


def home() -> Path:
    """Return the folder of settings, profiles and recordings: ``BCI_APP_HOME``, or the platform's own."""
    return Path(os.environ.get("BCI_APP_HOME") or platformdirs.user_data_dir("bci-app", appauthor=False))


def make_private_folder(folder: Path) -> None:
    """Make a folder and its missing parents, each open to its owner alone.

    Raises
    ------
    OSError
        If one cannot be made, as on a drive that does not exist.
    """
    for each in (*reversed(folder.parents), folder):
        if not each.is_dir():
            each.mkdir(mode=0o700, exist_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file that only its owner can read. A crash leaves the old file or the new, never a part.

    This replaces whatever is there. For a path that the user chose, use `write_output`.
    """
    try:
        make_private_folder(path.parent)
        descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            Path(name).replace(path)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise BciError(f"Cannot write {path}: {error.strerror}.") from error


def check_output(path: str | os.PathLike[str], kind: Kind) -> Path:
    """Check that an output can be written without harm. Call this before long work starts; it writes nothing.

    Parameters
    ----------
    path : path-like
        Where the user wants the output.
    kind : Kind
        What will be written.

    Returns
    -------
    Path

    Raises
    ------
    OutputError
        If the path holds a file of another kind, its name claims another kind, or its folder cannot be written in.
    """
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise OutputError(f"Expected a file name for {kind.title}, got {path!r:.60}.")
    target = Path(path)
    try:
        _check_what_is_there(target, kind)
        _check_name(target, kind)
        _check_folder(target)
    except OSError as error:
        raise OutputError(f"Cannot write {target}: {error.strerror}.") from error
    return target


def write_output(path: str | os.PathLike[str], kind: Kind, content: bytes) -> None:
    """Write a file where the user asked, after `check_output`. It replaces only a file of the same kind."""
    write_atomically(check_output(path, kind), content)


def _check_what_is_there(path: Path, kind: Kind) -> None:
    if path.is_dir():
        raise OutputError(f"{path} is a folder; give a file name for {kind.title}.")
    if not path.exists():
        return
    if not path.is_file():
        raise OutputError(f"{path} is not an ordinary file; give a file name for {kind.title}.")
    with path.open("rb") as file:
        start = file.read(_SIGNATURE_BYTES)
    if start and not re.match(kind.signature, start, re.DOTALL):
        raise OutputError(f"{path} exists and is not {kind.title}, so it was left as it is; choose another name.")


def _check_name(path: Path, kind: Kind) -> None:
    ending = path.suffix.lower()
    claimed = {*_FOREIGN_ENDINGS.split(), *(each for other in Kind for each in other.endings)}
    if ending in claimed and ending not in kind.endings:
        raise OutputError(f"{path.name} is the name of another kind of file; end {kind.title} in {kind.endings[0]}.")


def _check_folder(path: Path) -> None:
    nearest = next((folder for folder in path.absolute().parents if folder.exists()), None)
    if nearest is None:
        raise OutputError(f"Cannot write {path}: there is no drive {path.anchor}.")
    if not nearest.is_dir():
        raise OutputError(f"Cannot write {path}: {nearest} is not a folder.")
    if not os.access(nearest, os.W_OK):
        raise OutputError(f"Cannot write {path}: you have no permission to write in {nearest}.")
