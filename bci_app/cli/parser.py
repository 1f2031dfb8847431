"""The parser of the whole command line."""

import argparse
from importlib import metadata
from typing import NoReturn

from bci_app.cli.options import live, offline, sources
from bci_app.cli.options.shared import Commands
from bci_app.errors import BciError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BciError(f"{message[0].upper()}{message[1:]}; see '{self.prog} --help'.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="bci-app", description="Turn an EEG headset into a controller. With no command, opens the window."
    )
    parser.add_argument("--version", action="version", version=f"bci-app {metadata.version('bci-app')}")
    commands = Commands(parser)
    for group in (live, sources, offline):
        group.declare(commands)
    return parser
