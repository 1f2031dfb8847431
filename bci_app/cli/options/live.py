"""The commands that calibrate, control and keep profiles."""

from functools import partial

from bci_app.acquisition.markers import parse_pairs
from bci_app.cli.options.shared import FILE_OPTIONS, Commands, at_least
from bci_app.control.outputs.settings import DEFAULT_OSC


def declare(command: Commands) -> None:
    """Add these commands to the parser."""
    command("demo", "calibrate the simulated person, then control with them", "--skill", "--seed")

    options = ("--stream", "--classes", "--false-rate", "--seed", *FILE_OPTIONS)
    add = command("calibrate", "make a profile from files or from a stream", *options, required=("--user",))
    add("files", nargs="*", metavar="FILE")
    add("--trials", "--max-trials", type=at_least(int, 0), metavar="N", help="use this many trials")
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

    add = command("profiles", "list, restore, export, import and delete profiles", "--user")
    add("action", nargs="?", default="list", choices=("list", "history", "back", "export", "import", "bids", "delete"))
    add("path", nargs="?", metavar="PATH", help="the file to export or import, or the BIDS folder")
    add("--subject", default="01", help="the BIDS subject label (default 01)")
    add("--yes", action="store_true", help="confirm deleting a person with all their recordings")
