"""Which files are recordings, which reader each needs, and what to say when one cannot be read."""

import logging
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import mne

from bci_app.acquisition.files.arrays import read_arrays
from bci_app.acquisition.files.bci2000 import is_bci2000, read_bci2000
from bci_app.acquisition.files.contents import Contents
from bci_app.acquisition.files.mne_formats import read_with_mne
from bci_app.acquisition.files.options import ReadingOptions
from bci_app.errors import BciError, RecordingError

_TABLES = (".csv", ".tsv", ".txt")
_XDF = (".xdf", ".xdfz")
_ARRAYS = (".mat", ".npz")
# These formats are folders.
_FOLDERS = (".mff", ".mefd", ".ds")
# A folder is searched for these. Each names a whole recording, and is seldom used for anything else.
_SEARCHED = (".gdf", ".edf", ".bdf", ".fif", ".vhdr", ".set", ".cnt", ".cdt", ".nedf", ".lay", *_XDF, *_ARRAYS)
_RARER = (
    ".gz",
    ".dat",
    ".eeg",
    ".ahdr",
    ".dap",
    ".rs3",
    ".cef",
    ".dpa",
    ".data",
    ".nxe",
    ".ns3",
    ".sqd",
    ".con",
    ".bin",
)
SUFFIXES = (*_SEARCHED, *_TABLES, *_RARER, *_FOLDERS)
# macOS keeps each file's attributes in a twin of this name on drives and in archives that are not its own.
_MACOS_TWIN = "._"
# 2a's label files are smaller than this, and any recording is larger.
_LABEL_FILE_BYTES = 10_000


def read_file(path: Path, options: ReadingOptions) -> Contents:
    """Read a file with the reader for its format."""
    suffix = existing(path).suffix.lower()
    if path.name.startswith(_MACOS_TWIN):
        raise RecordingError(f"{path.name} only holds macOS's notes about a file; open {path.name[2:]} itself.")
    header = path.with_suffix(".vhdr")
    if suffix == ".vmrk" or (suffix in (".eeg", ".dat") and header.is_file()):
        return read_file(header, options)
    if suffix in _TABLES:
        # pandas and pyxdf load only when they are needed.
        from bci_app.acquisition.files.table_signals import read_table_signal

        return read_table_signal(path, options)
    if suffix in _XDF or path.name.lower().endswith(".xdf.gz"):
        from bci_app.acquisition.files.xdf import read_xdf

        return read_xdf(path, options)
    if suffix in _ARRAYS:
        return read_arrays(path, options)
    if suffix == ".dat" and is_bci2000(path):
        return read_bci2000(path, options)
    if suffix == ".eeg" and path.with_suffix(".vmrk").is_file():
        raise RecordingError(f"{path.name} needs its header {header.name}, which is not beside it.")
    if suffix == ".gz" and not path.name.lower().endswith(".fif.gz"):
        raise RecordingError(f"{path.name} is compressed; unpack it first.")
    if suffix not in SUFFIXES:
        usual = ", ".join((*_SEARCHED[:6], ".xdf", *_ARRAYS, ".csv"))
        raise RecordingError(f"{path.name} is not a recording; use {usual} or another EEG format that MNE reads.")
    return read_with_mne(path, options)


def existing(path: Path) -> Path:
    """Return the path if it is a file that can be read and is not empty, or a format that is a folder."""
    if path.is_dir() and path.suffix.lower() in _FOLDERS:
        return path
    if not path.is_file():
        raise RecordingError(f"{path} is a folder; name a file in it." if path.is_dir() else f"{path} does not exist.")
    if not os.access(path, os.R_OK):
        raise RecordingError(f"You have no permission to read {path}.")
    if path.stat().st_size == 0:
        raise RecordingError(f"{path.name} is empty.")
    return path


def find_recordings(paths: Sequence[str | os.PathLike[str]]) -> list[Path]:
    """Return the named files, and the recordings anywhere inside the named folders, sorted by name."""
    files = []
    for path in map(Path, paths):
        if not path.is_dir() or path.suffix.lower() in _FOLDERS:
            files.append(existing(path))
        elif found := [file for file in path.rglob("*") if _is_recording(file)]:
            files += found
        else:
            raise RecordingError(f"{path} holds no recordings.")
    return sorted(set(files), key=lambda file: (file.name, file))


def is_macos_twin(source: object) -> bool:
    """Return whether this is the path of a ``._`` file, which a pattern such as ``*.edf`` finds in Python."""
    return isinstance(source, str | os.PathLike) and Path(source).name.startswith(_MACOS_TWIN)


def _is_recording(file: Path) -> bool:
    suffix = file.suffix.lower()
    if is_macos_twin(file) or not file.is_file():
        return file.is_dir() and suffix in _FOLDERS
    if suffix == ".mat":
        return file.stat().st_size >= _LABEL_FILE_BYTES
    return suffix in _SEARCHED or (suffix == ".dat" and is_bci2000(file))


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Keep the libraries quiet, and turn whatever they raise on a bad file into one sentence about `name`."""
    logging.getLogger("pyxdf").setLevel(logging.CRITICAL)
    with mne.use_log_level("error"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            yield
        except BciError:
            raise
        # The readers raise nearly every built-in type on damaged files.
        except Exception as error:
            raise RecordingError(_cause(name, error)) from error


def _cause(name: str, error: Exception) -> str:
    text = str(error).strip()
    if isinstance(error, MemoryError):
        return f"{name} is too large for this computer's memory."
    if isinstance(error, ImportError) or re.search(r"pip install|module \S+ is needed", text):
        return f'{name} needs one of MNE\'s optional readers; install them with: pip install "bci-app[formats]"'
    if isinstance(error, FileNotFoundError) and error.filename:
        return f"{name} needs the file {Path(error.filename).name}, which is not beside it."
    detail = (text.splitlines() or [type(error).__name__])[0].split(". ")[0].rstrip(".")[:160]
    if isinstance(error, OSError) and (error.errno or isinstance(error, FileNotFoundError)):
        return f"{name} cannot be read ({error.strerror or detail})."
    return f"{name} is damaged, cut short or not what its name says ({detail})."
