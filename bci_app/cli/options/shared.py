"""The options that several commands take."""

import argparse
import math
from collections.abc import Callable
from functools import partial
from typing import Any

from bci_app.acquisition.markers import ordered_classes, parse_pairs


def at_least(kind: Callable[[str], Any], lowest: float) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        value = kind(text)
        if not lowest <= value < math.inf:
            raise argparse.ArgumentTypeError(f"expected {lowest:g} or more, got {text}")
        return value

    return number


def listed(kind: Callable[[str], Any]) -> Callable[[str], tuple[Any, ...]]:
    def items(text: str) -> tuple[Any, ...]:
        return tuple(kind(item.strip()) for item in text.split(","))

    return items


def _classes(text: str) -> tuple[str, ...]:
    return ordered_classes(name for name in text.replace(";", ",").split(",") if name.strip())


_OPTIONS: dict[str, dict[str, Any]] = {
    "--json": {"action": "store_true", "help": "print results as JSON"},
    "--user": {"metavar": "NAME", "help": "whose profile"},
    "--stream": {"metavar": "NAME", "help": "the LSL stream's name or source ID"},
    "--events": {
        "type": partial(parse_pairs, example="1=left_hand,2=right_hand"),
        "metavar": "A=left_hand,…",
        "help": "what the markers mean",
    },
    "--labels": {"action": "append", "metavar": "FILE", "help": "a 2a label file or an events table"},
    "--rate": {
        "type": at_least(float, 1),
        "metavar": "HZ",
        "help": "the sampling rate of a table that does not state it",
    },
    "--channels": {"metavar": "C3,Cz,…", "help": "names for the columns in order (- skips one), or a headset preset"},
    "--classes": {
        "type": _classes,
        "metavar": "A,B,…",
        "help": "two or more of left_hand, right_hand, both_hands, feet, tongue",
    },
    "--false-rate": {"type": float, "metavar": "N", "help": "false commands to allow in a minute of rest (default 2)"},
    "--seconds": {"type": at_least(float, 0), "metavar": "N", "help": "stop after this long"},
    "--seed": {"type": at_least(int, 0), "metavar": "N", "help": "makes the result repeatable"},
    "--skill": {"type": float, "default": 0.8, "metavar": "0..1", "help": "how well the simulated person imagines"},
    "--device": {"help": "the torch device (default: a GPU if there is one)"},
}
FILE_OPTIONS = ("--events", "--labels", "--rate", "--channels")


class Commands:
    """Declares commands on a parser."""

    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def __call__(self, name: str, summary: str, *options: str, required: tuple[str, ...] = ()) -> Callable[..., Any]:
        """Declare a command with these shared options, and return the function that adds its own."""
        added = self._commands.add_parser(name, help=summary, description=summary)
        for option in (*required, *options, "--json"):
            added.add_argument(option, required=option in required, **_OPTIONS[option])
        return added.add_argument
