"""The commands that work on recordings."""

import argparse

from bci_app.cli.options.shared import FILE_OPTIONS, Commands, at_least, listed


def _norm(text: str) -> str:
    if text.lower() not in ("hn", "bn", "frozen_bn"):
        raise argparse.ArgumentTypeError(f"expected hn, bn or frozen_bn, got {text}")
    return text.lower()


def declare(command: Commands) -> None:
    """Add these commands to the parser."""
    add = command(
        "replay", "score recordings; with no user, calibrate on 2a's T file and score E", "--user", *FILE_OPTIONS
    )
    add("files", nargs="+", metavar="FILE")
    add("--profile", metavar="FILE", help="a profile file, instead of a user's")
    add("--split", action="store_true", help="calibrate on all files but the last, or on a single file's first half")
    add("--report", metavar="FILE", help="write an HTML report")
    add("--csv", metavar="FILE", help="write the trials as a table")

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
    add("--steps", type=at_least(int, 1), metavar="N")

    add = command("evaluate", "score many people, and write a table and a plot", "--events", "--device")
    add("paths", nargs="*", metavar="PATH", help="recordings, or folders of them")
    add("--download", choices=("physionet", "2a"), help="fetch a public data set, or use its cached copy")
    add("--people", type=listed(at_least(int, 1)), default=(), metavar="1,2,…", help="whom to download")
    add("--protocol", choices=("within", "across", "leave-one-out", "transfer", "paper"), default="within")
    add("--recipe", choices=("default", "paper"), default="default", help="our calibration, or the HN paper's training")
    add("--norm", type=listed(_norm), default=("hn",), metavar="hn,bn,frozen_bn")
    add("--batch-size", type=listed(at_least(int, 1)), default=(2,), metavar="N,…")
    add("--montage", metavar="C3,Cz,…", help="use only these channels, or a preset's")
    add("--trials", type=at_least(int, 0), metavar="N", help="calibrate on only this many trials")
    add("--epochs", type=at_least(int, 1), metavar="N", help="the most epochs of the paper's recipe (default 1600)")
    add("--steps", type=at_least(int, 1), metavar="N", help="the most steps of pretraining (default 6000)")
    add("--seeds", type=at_least(int, 1), default=1, metavar="N", help="how many seeds to run")
    add("--jobs", type=at_least(int, 1), default=-1, metavar="N", help="parallel jobs (default: one per core)")
    add("--scheduler", metavar="ADDRESS", help="run on a Dask cluster whose workers see the same files")
    add("--out", default="evaluation", metavar="FOLDER", help="run again with the same folder to resume")

    add = command("export", "write a profile's decoder as ONNX", required=("--user",))
    add("path", nargs="?", default="decoder.onnx", metavar="FILE")
    add("--rate", type=float, metavar="HZ", help="the amplifier's rate, if it differs from the calibration's")
