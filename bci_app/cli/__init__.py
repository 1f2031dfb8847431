"""The command line. Each command's module loads only when it runs, so that help is instant."""

import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from bci_app.cli.parser import build_parser
from bci_app.cli.standard_output import ReaderGone, flush_results
from bci_app.error_log import explain, watch_threads
from bci_app.errors import BciError


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command.

    Parameters
    ----------
    argv : sequence of str, optional
        The arguments, by default the program's own.

    Returns
    -------
    int
        The exit status: 0, or 2 for a problem that the user can fix, 1 for an unexpected error, and 130 after Ctrl+C.
    """
    # The matrices are small, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _ending_as_ctrl_c_does(), watch_threads(_complain):
            _run(argv)
    except ReaderGone:
        pass  # it has seen enough
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        _complain(explain(error))
        return 2 if isinstance(error, BciError) else 1
    return 0


@contextmanager
def _ending_as_ctrl_c_does() -> Iterator[None]:
    """Being terminated, or losing the terminal, must still tell the outputs to stop and keep the trials so far."""
    known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    heeded = [number for number in known if signal.getsignal(number) != signal.SIG_IGN]  # nohup's choice stands
    previous = {number: signal.signal(number, signal.default_int_handler) for number in heeded}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _run(argv: Sequence[str] | None) -> None:
    try:
        arguments = build_parser().parse_args(argv)
        import_module(f"bci_app.cli.{arguments.command or 'window'}").run(arguments)
    finally:
        flush_results()


def _complain(sentence: str) -> None:
    # Names come from files and streams, and must not reach the terminal as control codes.
    print("".join(character if character.isprintable() else " " for character in sentence), file=sys.stderr)
