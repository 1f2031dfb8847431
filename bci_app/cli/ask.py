"""The ask command: put a question, and print the answer."""

from argparse import Namespace

from bci_app.calibration.profiles.store import UserStore
from bci_app.cli.terminal import show, tell
from bci_app.errors import BciError
from bci_app.live.asking import ask
from bci_app.live.talking_conversation import COULD_NOT_TELL


def run(arguments: Namespace) -> None:
    """Cue the rounds on standard error, and print the answer. Without one, nothing but JSON is printed."""
    profile = UserStore(arguments.user).load()
    if arguments.stream is None and not profile.simulated:
        raise BciError("Name the headset's stream with --stream; 'bci-app streams' lists them.")
    if profile.simulated:
        tell("This is the simulated person, so it says nothing about real EEG.")
    answer = ask(
        arguments.question,
        arguments.options,
        profile,
        arguments.stream,
        confidence=arguments.confidence,
        max_rounds=arguments.max_rounds,
        look_s=arguments.look,
        channels=arguments.channels,
        rename_channels=arguments.rename_channels,
        want=arguments.want,
        seed=arguments.seed,
        insist=arguments.insist,
    )
    if answer is None:
        tell(COULD_NOT_TELL)
    # A script that reads the answer must never take a sentence of ours for one.
    if answer is not None or arguments.json:
        show(arguments, {"question": arguments.question, "answer": answer}, [answer or ""])
