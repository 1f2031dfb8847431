"""bci-app practice: the practice game in the terminal."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict

from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.store import UserStore
from bci_app.cli.connecting import POLL_S, connected, source_spec
from bci_app.cli.terminal import cue_line, feedback_line, live_line, show, tell
from bci_app.errors import BciError
from bci_app.live.guided_practice import LivePractice
from bci_app.live.practice import PracticeState
from bci_app.live.session import Session

_TRACK_WIDTH = 31


def run(arguments: Namespace) -> None:
    """Play the practice game, or the one-minute check, and show the summary."""
    store = UserStore(arguments.user)
    path = store.path_of(arguments.profile)
    with connected(source_spec(arguments)) as session:
        practice = LivePractice(session, store, arguments.check, path, arguments.seed)
        tell("Steer the cursor to each target. Ctrl+C stops.")
        with live_line() as rewrite:
            _play(session, practice, rewrite)
    if practice.summary is None:
        raise BciError(practice.error)
    show(arguments, asdict(practice.summary), practice.summary.lines)


def _play(session: Session, practice: LivePractice, rewrite: Callable[[str], None]) -> None:
    told = ""
    while not practice.done:
        try:
            session.poll(POLL_S)
            practice.update()
            if state := practice.state:
                if (line := _news(practice.paradigm, state)) != told:
                    tell(line)
                    told = line
                rewrite(_field(practice.paradigm, state) if state.target else "")
        except KeyboardInterrupt:
            if practice.finishing:
                raise
            practice.finish()


def _news(paradigm: Paradigm, state: PracticeState) -> str:
    if state.target:
        return cue_line(paradigm, state.target)
    outcome = {True: "Hit.", False: "Missed.", None: ""}[state.last_hit]
    return " ".join(part for part in ("+", outcome, state.message or "Rest.") if part)


def _field(paradigm: Paradigm, state: PracticeState) -> str:
    """Between two targets the cursor runs along a track. With more, each has a bar to fill."""
    if len(state.pulls) > 2:
        return feedback_line(paradigm, state.pulls)
    first, second = sorted(state.pulls, key=lambda label: state.places[label])
    before = round(state.pulls[second] * (_TRACK_WIDTH - 1))
    track = "·" * before + "█" + "·" * (_TRACK_WIDTH - 1 - before)
    return f"{paradigm.task(first).symbol} {track} {paradigm.task(second).symbol}"
