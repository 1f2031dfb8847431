"""Writing results to standard output, which may be a closed pipe or a full disk."""

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path

from bci_app.errors import OutputError


class ReaderGone(Exception):
    """The program that read the results has closed its pipe."""


def print_result(text: str, end: str = "\n") -> None:
    """Write to standard output at once.

    Raises
    ------
    ReaderGone
    OutputError
        If it cannot be written for another reason.
    """
    try:
        print(text, end=end, flush=True)
    except OSError as error:
        # Python would try again to write what is left when it exits, and complain.
        with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
        # Windows reports a closed pipe as an invalid argument.
        if error.errno in (errno.EPIPE, errno.EINVAL):
            raise ReaderGone from error
        raise OutputError(f"Cannot write the results to standard output: {error.strerror}.") from error


def flush_results() -> None:
    """Write whatever waits in standard output's buffer, such as what a library printed."""
    print_result("", end="")
