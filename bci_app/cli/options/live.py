"""The commands that calibrate, practise, control and keep profiles."""

from functools import partial

from bci_app.acquisition.markers import parse_pairs
from bci_app.cli.options.shared import FILE_OPTIONS, Commands, Files, at_least
from bci_app.control.outputs.settings import DEFAULT_OSC

_CHANNEL_OPTIONS = ("--channels", "--rename-channels")
_PROFILE_HELP = "one of the user's other profiles, as 'profiles history' names it"


def declare(command: Commands) -> None:
    """Add these commands to the parser."""
    command("demo", "calibrate the simulated person, then control with them", "--classes", "--skill", "--seed")
    _declare_calibrate(command)
    _declare_practice(command)
    _declare_control(command)
    _declare_record(command)
    _declare_profiles(command)


def _declare_calibrate(command: Commands) -> None:
    options = ("--paradigm", "--false-rate", "--seed", *FILE_OPTIONS)
    add = command("calibrate", "make a profile from files or from a stream", *options, required=("--user",))
    add("files", nargs="*", metavar="FILE", action=Files)
    add("--trials", "--max-trials", type=at_least(int, 0), metavar="N", help="use this many imagery trials")
    add("--base", metavar="FILE", help="another base model, or 'scratch'")
    add("--add", action="store_true", help="add trials to the user's profile")
    add("--profile", metavar="NAME", help=f"with --add: {_PROFILE_HELP}")
    add("--continue", dest="resume", action="store_true", help="continue an interrupted live calibration")
    add("--search", action="store_true", help="find what works for me: try both hands and the feet, and keep the best")
    add("--own-cues", action="store_true", help="give cues in the terminal although the stream has markers")
    add("--publish-cues", action="store_true", help="publish the cues as LSL markers")


def _declare_practice(command: Commands) -> None:
    summary = "steer a cursor to targets, while the decoder keeps learning"
    add = command("practice", summary, "--seed", *_CHANNEL_OPTIONS, required=("--user", "--stream"))
    add("--check", action="store_true", help="take one minute to see whether the profile still works")
    add("--profile", metavar="NAME", help=_PROFILE_HELP)


def _declare_control(command: Commands) -> None:
    options = ("--user", "--stream", "--seconds", "--false-rate", *_CHANNEL_OPTIONS)
    add = command("control", "decode a stream live", *options)
    add("--profile", metavar="NAME", help=_PROFILE_HELP)
    add("--lsl", action="store_true", help="publish probabilities and commands over LSL")
    add("--osc", nargs="?", const=DEFAULT_OSC, metavar="HOST:PORT", help=f"send OSC (default {DEFAULT_OSC})")
    key_pairs = partial(parse_pairs, example="left_hand=a,right_hand=d")
    add("--keys", type=key_pairs, metavar="left_hand=a,…", help="press keys")
    add("--hold", action="store_true", help="hold keys while the command lasts, instead of tapping them")
    add("--record", action="store_true", help="record the signal and the decisions")
    add("--insist", action="store_true", help="use a profile although it is not working")
    add(
        "--hands-free", action="store_true", help="start asleep; wake by following cues, and sleep by holding a command"
    )
    add("--resume", action="store_true", help="hands-free, with the last headset, profile, sensitivity and outputs")


def _declare_record(command: Commands) -> None:
    options = ("--markers", "--seconds", "--paradigm", *_CHANNEL_OPTIONS)
    add = command("record", "record a stream and its markers; needs no profile", *options, required=("--stream",))
    add("--out", default="recordings", metavar="FOLDER", help="where to put the files (default %(default)s)")


def _declare_profiles(command: Commands) -> None:
    add = command("profiles", "list, choose, export, import and delete profiles", "--user")
    actions = ("list", "history", "progress", "use", "back", "export", "import", "bids", "delete")
    add("action", nargs="?", default="list", choices=actions)
    add("path", nargs="?", metavar="PATH", help="the profile to use, the file to export or import, or the BIDS folder")
    add("--profile", metavar="NAME", help=f"with export: {_PROFILE_HELP}")
    add("--subject", default="01", help="the BIDS subject label (default 01)")
    add("--yes", action="store_true", help="confirm deleting a person with all their recordings")
