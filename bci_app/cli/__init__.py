"""The command line. Each command's module loads only when it runs, so that help is instant."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from bci_app.cli.parser import build_parser
from bci_app.errors import BciError


def main(argv: Sequence[str] | None = None) -> int:
    # The matrices are small, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments = build_parser().parse_args(argv)
        import_module(f"bci_app.cli.{arguments.command or 'window'}").run(arguments)
    except BciError as error:
        print(" ".join(str(error).splitlines()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 0
