"""The options that several commands take."""

import argparse
import glob
import math
import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from bci_app.acquisition.markers import parse_classes, parse_pairs


def at_least(kind: Callable[[str], Any], lowest: float) -> Callable[[str], Any]:
    """Return an argument type for a finite number of this kind that is `lowest` or more."""

    def number(text: str) -> Any:
        value = kind(text)
        if not lowest <= value < math.inf:
            raise argparse.ArgumentTypeError(f"expected {lowest:g} or more, got {text}")
        return value

    return number


def listed(kind: Callable[[str], Any]) -> Callable[[str], tuple[Any, ...]]:
    """Return an argument type for values of this kind between commas."""

    def items(text: str) -> tuple[Any, ...]:
        return tuple(kind(item.strip()) for item in text.split(","))

    return items


class Files(argparse.Action):
    """Stores file names, expanding patterns such as ``*.gdf``, which Windows shells pass on as they are."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, values: Any, *_: Any) -> None:
        """Store a list, or one name where the argument takes one. An option that is repeated adds to its list."""
        patterns = [values] if isinstance(values, str) else values or []
        names = [name for pattern in patterns for name in _expanded(pattern)]
        if self.option_strings:
            setattr(namespace, self.dest, [*(getattr(namespace, self.dest) or ()), *names])
        elif self.nargs in ("+", "*"):
            setattr(namespace, self.dest, names)
        elif len(names) > 1:
            parser.error(f"{values} matches {len(names)} files, but this command takes one")
        else:
            setattr(namespace, self.dest, names[0] if names else None)


def _expanded(pattern: str) -> Sequence[str]:
    if not re.search(r"[*?]", pattern) or os.path.lexists(pattern):
        return [pattern]
    # As in Windows' own patterns, a square bracket stands for itself.
    matches = glob.glob(pattern.replace("[", "[[]"))  # noqa: PTH207 (Path.glob takes no absolute pattern)
    return sorted(matches) or [pattern]


_OPTIONS: dict[str, dict[str, Any]] = {
    "--json": {"action": "store_true", "help": "print results as JSON"},
    "--user": {"metavar": "NAME", "help": "whose profile"},
    "--stream": {
        "metavar": "NAME",
        "help": "the EEG stream's name or source ID, live or in an XDF file; or a board, as board:cyton,COM3",
    },
    "--events": {
        "type": partial(parse_pairs, example="1=left_hand,2=right_hand"),
        "metavar": "A=left_hand,…",
        "help": "what the markers mean",
    },
    "--labels": {"action": Files, "metavar": "FILE", "help": "a 2a label file or an events table"},
    "--rate": {
        "type": at_least(float, 1),
        "metavar": "HZ",
        "help": "the sampling rate of a table that does not state it",
    },
    "--channels": {
        "metavar": "C3,Cz,…",
        "help": "select among labelled channels, or name unlabelled ones in order (- skips one); or a headset preset",
    },
    "--rename-channels": {"metavar": "C3,Cz,…", "help": "name the channels in order, overriding their own labels"},
    "--markers": {"metavar": "NAME", "help": "the marker stream, column or channel that holds the cues"},
    "--variables": {
        "type": partial(parse_pairs, example="signal=X,labels=y"),
        "metavar": "signal=X,…",
        "help": "which variables of a .mat or .npz file hold the signal, labels, onsets, rate and channels",
    },
    "--classes": {
        "type": parse_classes,
        "metavar": "A,B,…",
        "help": "left_hand, right_hand, both_hands, feet, tongue, or names of your own",
    },
    "--paradigm": {"metavar": "FILE", "help": "a TOML file with your own classes, cues, timing and blocks"},
    "--false-rate": {"type": float, "metavar": "N", "help": "false commands to allow in a minute of rest (default 2)"},
    "--seconds": {"type": at_least(float, 0), "metavar": "N", "help": "stop after this long"},
    "--seed": {"type": at_least(int, 0), "metavar": "N", "help": "makes the result repeatable"},
    "--skill": {"type": float, "default": 0.8, "metavar": "0..1", "help": "how well the simulated person imagines"},
    "--device": {"help": "the torch device (default: a GPU if there is one)"},
}
FILE_OPTIONS = (
    "--events",
    "--labels",
    "--classes",
    "--rate",
    "--channels",
    "--rename-channels",
    "--markers",
    "--stream",
    "--variables",
)


def reading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return those of the `FILE_OPTIONS` that were given, as keywords for `open_recordings` and its callers."""
    given = {}
    for option in FILE_OPTIONS:
        name = option.removeprefix("--").replace("-", "_")
        if (value := getattr(arguments, name, None)) is not None:
            given["rate_hz" if name == "rate" else name] = value
    return given


class Commands:
    """Declares commands on a parser."""

    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def __call__(self, name: str, summary: str, *options: str, required: tuple[str, ...] = ()) -> Callable[..., Any]:
        """Declare a command with these shared options, and return the function that adds its own."""
        added = self._commands.add_parser(name, help=summary, description=summary, conflict_handler="resolve")
        # argparse takes whatever starts with a dash for an option, unless this says it is a value, as -,C3,Cz is.
        added._negative_number_matcher = re.compile(r"-[\d.,; ]")
        for option in dict.fromkeys((*required, *options, "--json")):
            added.add_argument(option, required=option in required, **_OPTIONS[option])
        return added.add_argument
