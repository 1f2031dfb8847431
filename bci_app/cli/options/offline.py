"""The commands that work on recordings."""

import argparse
from collections.abc import Callable

from bci_app.cli.options.shared import FILE_OPTIONS, Commands, Files, at_least, listed

# One label file cannot serve many recordings, so these commands find labels beside each.
_MANY_FILE_OPTIONS = tuple(option for option in FILE_OPTIONS if option != "--labels")
_NORMS = ("hn", "bn", "frozen_bn")
_RECIPES = ("default", "paper", "tangent-space", "csp")


def _one_of(choices: tuple[str, ...]) -> Callable[[str], str]:
    def choice(text: str) -> str:
        if text.lower() not in choices:
            raise argparse.ArgumentTypeError(f"expected one of {', '.join(choices)}, got {text}")
        return text.lower()

    return choice


def declare(command: Commands) -> None:
    """Add these commands to the parser."""
    add = command(
        "replay",
        "score recordings; with no user, calibrate on 2a's T file and score E",
        "--user",
        "--false-rate",
        *FILE_OPTIONS,
    )
    add("files", nargs="+", action=Files, metavar="FILE")
    add("--profile", metavar="FILE", help="a profile file, instead of a user's")
    add("--split", action="store_true", help="calibrate on all files but the last, or on a single file's first half")
    add("--report", metavar="FILE", help="write an HTML report")
    add("--csv", metavar="FILE", help="write the trials as a table")

    add = command(
        "pretrain", "train a base model on many people's recordings", *_MANY_FILE_OPTIONS, "--seed", "--device"
    )
    add("paths", nargs="+", action=Files, metavar="PATH", help="recordings, or folders of them")
    add(
        "--out",
        "--output",
        "-o",
        default="base.safetensors",
        metavar="FILE",
        help="where to save it (default %(default)s)",
    )
    add("--steps", type=at_least(int, 1), metavar="N", help="the steps of training")

    add = command("evaluate", "score many people, and write a table and a plot", *_MANY_FILE_OPTIONS, "--device")
    add("paths", nargs="*", action=Files, metavar="PATH", help="recordings, or folders of them")
    add("--download", choices=("physionet", "2a"), help="fetch a public data set, or use its cached copy")
    add("--people", type=listed(at_least(int, 1)), default=(), metavar="1,2,…", help="whom to download")
    add("--protocol", choices=("within", "across", "leave-one-out", "transfer", "paper"), default="within")
    add(
        "--recipe",
        type=listed(_one_of(_RECIPES)),
        default=("default",),
        metavar=",".join(_RECIPES),
        help="our calibration, the HN paper's training, or a peer",
    )
    add(
        "--against",
        type=listed(str),
        default=(),
        metavar="csp,tangent,EEGNet",
        help="peers to score on the same trials; any braindecode model can be named",
    )
    add("--norm", type=listed(_one_of(_NORMS)), default=("hn",), metavar=",".join(_NORMS))
    add("--batch-size", type=listed(at_least(int, 1)), default=(2,), metavar="N,…")
    add("--montage", metavar="C3,Cz,…", help="use only these channels, or a preset's")
    add("--trials", type=at_least(int, 0), metavar="N", help="calibrate on only this many trials")
    add(
        "--epochs",
        type=at_least(int, 1),
        metavar="N",
        help="the most epochs of the paper's recipe or of a braindecode model",
    )
    add("--steps", type=at_least(int, 1), metavar="N", help="the most steps of pretraining")
    add("--seeds", type=at_least(int, 1), default=1, metavar="N", help="how many seeds to run")
    add("--jobs", type=at_least(int, 1), default=-1, metavar="N", help="parallel jobs (default: one per core)")
    add("--scheduler", metavar="ADDRESS", help="run on a Dask cluster whose workers see the same files")
    add("--out", default="evaluation", metavar="FOLDER", help="run again with the same folder to resume")

    add = command("export", "write a profile's decoder as ONNX", required=("--user",))
    add("path", nargs="?", default="decoder.onnx", metavar="FILE")
    add(
        "--rate",
        type=at_least(float, 1),
        metavar="HZ",
        help="the amplifier's rate, if it differs from the calibration's",
    )
