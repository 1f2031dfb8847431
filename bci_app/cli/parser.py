"""Every command and option."""

import argparse
import math
from collections.abc import Callable
from functools import partial
from importlib import metadata
from typing import Any, NoReturn

from bci_app.acquisition.markers import ordered_classes, parse_pairs
from bci_app.control.outputs.settings import DEFAULT_OSC
from bci_app.errors import BciError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BciError(f"{message[0].upper()}{message[1:]}; see '{self.prog} --help'.")


def _at_least(kind: Callable[[str], Any], lowest: float) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        value = kind(text)
        if not lowest <= value < math.inf:
            raise argparse.ArgumentTypeError(f"expected {lowest:g} or more, got {text}")
        return value

    return number


def _listed(kind: Callable[[str], Any]) -> Callable[[str], tuple[Any, ...]]:
    def items(text: str) -> tuple[Any, ...]:
        return tuple(kind(item.strip()) for item in text.split(","))

    return items


def _norm(text: str) -> str:
    if text.lower() not in ("hn", "bn", "frozen_bn"):
        raise argparse.ArgumentTypeError(f"expected hn, bn or frozen_bn, got {text}")
    return text.lower()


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
        "type": _at_least(float, 1),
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
    "--seconds": {"type": _at_least(float, 0), "metavar": "N", "help": "stop after this long"},
    "--seed": {"type": _at_least(int, 0), "metavar": "N", "help": "makes the result repeatable"},
    "--skill": {"type": float, "default": 0.8, "metavar": "0..1", "help": "how well the simulated person imagines"},
    "--device": {"help": "the torch device (default: a GPU if there is one)"},
}
_FILE_OPTIONS = ("--events", "--labels", "--rate", "--channels")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="bci-app", description="Turn an EEG headset into a controller. With no command, opens the window."
    )
    parser.add_argument("--version", action="version", version=f"bci-app {metadata.version('bci-app')}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str, *options: str, required: tuple[str, ...] = ()) -> Callable[..., Any]:
        added = commands.add_parser(name, help=summary, description=summary)
        for option in (*required, *options, "--json"):
            added.add_argument(option, required=option in required, **_OPTIONS[option])
        return added.add_argument

    command("demo", "calibrate the simulated person, then control with them", "--skill", "--seed")

    add = command("streams", "list LSL streams")
    add("--network", choices=("on", "off"), help="open LSL to the local network, or close it; this is remembered")

    options = ("--classes", "--skill", "--seconds", "--seed", *_FILE_OPTIONS)
    add = command("simulate", "publish the simulated person, or a recording, over LSL", *options)
    add("file", nargs="?", metavar="FILE")
    add("--name", help="the stream's name (default: the file's, or 'Simulated person')")

    options = ("--stream", "--classes", "--false-rate", "--seed", *_FILE_OPTIONS)
    add = command("calibrate", "make a profile from files or from a stream", *options, required=("--user",))
    add("files", nargs="*", metavar="FILE")
    add("--trials", "--max-trials", type=_at_least(int, 0), metavar="N", help="use this many trials")
    add("--base", metavar="FILE", help="another base model, or 'scratch'")
    add("--add", action="store_true", help="add trials to the user's profile")
    add("--continue", dest="resume", action="store_true", help="continue an interrupted live calibration")
    add("--markers", metavar="NAME", help="follow the cues in this marker stream (NAME-markers is found by itself)")
    add("--own-cues", action="store_true", help="give cues in the terminal although the stream has markers")
    add("--publish-cues", action="store_true", help="publish the cues as LSL markers")

    add = command(
        "control", "decode a stream live", "--seconds", "--channels", "--false-rate", required=("--user", "--stream")
    )
    add("--lsl", action="store_true", help="publish probabilities and commands over LSL")
    add("--osc", nargs="?", const=DEFAULT_OSC, metavar="HOST:PORT", help=f"send OSC (default {DEFAULT_OSC})")
    add(
        "--keys",
        type=partial(parse_pairs, example="left_hand=a,right_hand=d"),
        metavar="left_hand=a,…",
        help="press keys",
    )
    add("--hold", action="store_true", help="hold keys while the command lasts, instead of tapping them")
    add("--record", action="store_true", help="record the signal and the decisions")

    add = command(
        "replay", "score recordings; with no user, calibrate on 2a's T file and score E", "--user", *_FILE_OPTIONS
    )
    add("files", nargs="+", metavar="FILE")
    add("--profile", metavar="FILE", help="a profile file, instead of a user's")
    add("--split", action="store_true", help="calibrate on all files but the last, or on a single file's first half")
    add("--report", metavar="FILE", help="write an HTML report")
    add("--csv", metavar="FILE", help="write the trials as a table")

    add = command("profiles", "list, restore, export, import and delete profiles", "--user")
    add("action", nargs="?", default="list", choices=("list", "history", "back", "export", "import", "bids", "delete"))
    add("path", nargs="?", metavar="PATH", help="the file to export or import, or the BIDS folder")
    add("--subject", default="01", help="the BIDS subject label (default 01)")
    add("--yes", action="store_true", help="confirm deleting a person with all their recordings")

    add = command("pretrain", "train a base model on PhysioNet files", "--events", "--seed", "--device")
    add("paths", nargs="+", metavar="PATH", help="recordings, or folders of them")
    add(
        "--out",
        "--output",
        "-o",
        default="base.safetensors",
        metavar="FILE",
        help="where to save it (default %(default)s)",
    )
    add("--steps", type=_at_least(int, 1), metavar="N")

    add = command("evaluate", "score many people, and write a table and a plot", "--events", "--device")
    add("paths", nargs="*", metavar="PATH", help="recordings, or folders of them")
    add("--download", choices=("physionet", "2a"), help="fetch a public data set, or use its cached copy")
    add("--people", type=_listed(_at_least(int, 1)), default=(), metavar="1,2,…", help="whom to download")
    add("--protocol", choices=("within", "across", "leave-one-out", "transfer", "paper"), default="within")
    add("--recipe", choices=("default", "paper"), default="default", help="our calibration, or the HN paper's training")
    add("--norm", type=_listed(_norm), default=("hn",), metavar="hn,bn,frozen_bn")
    add("--batch-size", type=_listed(_at_least(int, 1)), default=(2,), metavar="N,…")
    add("--montage", metavar="C3,Cz,…", help="use only these channels, or a preset's")
    add("--trials", type=_at_least(int, 0), metavar="N", help="calibrate on only this many trials")
    add("--epochs", type=_at_least(int, 1), metavar="N", help="the most epochs of the paper's recipe (default 1600)")
    add("--steps", type=_at_least(int, 1), metavar="N", help="the most steps of pretraining (default 6000)")
    add("--seeds", type=_at_least(int, 1), default=1, metavar="N", help="how many seeds to run")
    add("--jobs", type=_at_least(int, 1), default=-1, metavar="N", help="parallel jobs (default: one per core)")
    add("--scheduler", metavar="ADDRESS", help="run on a Dask cluster whose workers see the same files")
    add("--out", default="evaluation", metavar="FOLDER", help="run again with the same folder to resume")

    add = command("export", "write a profile's decoder as ONNX", required=("--user",))
    add("path", nargs="?", default="decoder.onnx", metavar="FILE")
    add("--rate", type=float, metavar="HZ", help="the amplifier's rate, if it differs from the calibration's")
    return parser
