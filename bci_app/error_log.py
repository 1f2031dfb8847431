"""The log of unexpected errors, in the data folder.

It holds where each error arose and its type. It never holds an error's own message or any variable, since those
can quote EEG or what someone spelled.
"""

import faulthandler
import platform
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from importlib import metadata
from os import open as open_descriptor
from pathlib import Path
from typing import TextIO

from bci_app.errors import BciError
from bci_app.home import home, make_private_folder

# Hundreds of tracebacks. Past this size the log is set aside, in place of the one before.
_LARGEST_BYTES = 1_000_000


def log_path() -> Path:
    """Return the log file's path."""
    return home() / "errors.log"


def explain(error: BaseException, what: str = "Something went wrong in the program") -> str:
    """Return the sentence to show for an error. An unexpected one is logged first.

    Parameters
    ----------
    error : BaseException
        A `BciError` has its own sentence, and is not logged.
    what : str
        How the sentence begins for any other error.

    Returns
    -------
    str
    """
    if isinstance(error, BciError):
        return str(error)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    heading = f"{now}, bci-app {metadata.version('bci-app')}, Python {platform.python_version()}, {platform.system()}"
    try:
        with _opened_log() as log:
            log.write(f"{heading}\n{_traceback_text(error)}\n")
    except OSError, BciError:
        return f"{what} ({type(error).__name__}), and the details could not be written to {log_path()}."
    return f"{what} ({type(error).__name__}); the details are in {log_path()}."


@contextmanager
def watch_threads(report: Callable[[str], None]) -> Iterator[None]:
    """Within this block, log any error that ends a thread, and give its sentence to `report` on that thread."""

    def hook(failure: threading.ExceptHookArgs) -> None:
        if isinstance(failure.exc_value, Exception):
            report(explain(failure.exc_value))

    previous = threading.excepthook
    threading.excepthook = hook
    try:
        yield
    finally:
        threading.excepthook = previous


@contextmanager
def record_crashes() -> Iterator[None]:
    """Log the stack if compiled code crashes the process, which raises no exception."""
    with ExitStack() as stack:
        # Windows reports exceptions that its libraries handle themselves, which would fill the log.
        if platform.system() != "Windows":
            with suppress(OSError, BciError):  # a read-only data folder must not stop control
                faulthandler.enable(stack.enter_context(_opened_log()))
                stack.callback(faulthandler.disable)
        yield


def _opened_log() -> TextIO:
    path = log_path()
    make_private_folder(path.parent)
    if path.exists() and path.stat().st_size > _LARGEST_BYTES:
        path.replace(path.with_suffix(".old.log"))
    return open(path, "a", encoding="utf-8", opener=lambda name, flags: open_descriptor(name, flags, 0o600))


def _traceback_text(error: BaseException) -> str:
    """The tracebacks of an error and of its causes, the first cause first."""
    parts = []
    link: traceback.TracebackException | None = traceback.TracebackException.from_exception(error)
    cause: BaseException | None = error
    while link and cause:
        parts.append(f"Traceback (most recent call last):\n{''.join(link.stack.format())}{type(cause).__name__}\n")
        link = link.__cause__ or link.__context__
        cause = cause.__cause__ or cause.__context__
    return "which led to\n".join(reversed(parts))
