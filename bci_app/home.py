"""The user's data folder, and safe writing into it."""

import os
import tempfile
from pathlib import Path

import platformdirs

from bci_app.errors import BciError


def home() -> Path:
    return Path(os.environ.get("BCI_APP_HOME") or platformdirs.user_data_dir("bci-app", appauthor=False))


def make_private_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file that only its owner can read. A crash leaves the old file or the new, never a part."""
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
