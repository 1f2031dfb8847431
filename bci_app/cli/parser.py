"""The parser of the whole command line."""

import argparse
from importlib import metadata
from typing import NoReturn

from bci_app.cli.options import files, live, offline, sources, talk
from bci_app.cli.options.shared import Commands
from bci_app.cli.standard_output import print_result
from bci_app.errors import BciError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BciError(f"{message[0].upper()}{message[1:]}; see '{self.prog} --help'.")

    def _print_message(self, message: str, file: object = None) -> None:
        # argparse would hide that the help or the version could not be written.
        print_result(message, end="")


def build_parser() -> argparse.ArgumentParser:
    """Return the parser. A mistake in the arguments makes it raise a `BciError`."""
    parser = _Parser(
        prog="bci-app", description="Turn an EEG headset into a controller. With no command, opens the window."
    )
    parser.add_argument("--version", action="version", version=f"bci-app {metadata.version('bci-app')}")
    parser.add_argument(
        "--resume",
        action="store_true",
        help="open the window with the last headset, profile, sensitivity and screen, and the outputs asleep",
    )
    commands = Commands(parser)
    for group in (live, talk, sources, files, offline):
        group.declare(commands)
    return parser
