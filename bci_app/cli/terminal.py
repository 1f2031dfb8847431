"""Results go to standard output, and progress to standard error."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tqdm import tqdm

from bci_app.cli.standard_output import print_result

if TYPE_CHECKING:
    from bci_app.calibration.paradigm import Paradigm
    from bci_app.calibration.profiles.profile import Profile
    from bci_app.control.controller import Decision

_BAR_WIDTH = 10


def _plain(text: str) -> str:
    """Names come from files and streams, and must not reach the terminal as control codes."""
    return "".join(character if character.isprintable() else "?" for character in text)


def tell(message: str) -> None:
    """Write a line for the person to standard error."""
    tqdm.write(_plain(message), file=sys.stderr)


def beep() -> None:
    """Ring the terminal's bell."""
    print("\a", end="", file=sys.stderr, flush=True)


def show(arguments: Namespace, data: object, lines: Iterable[str]) -> None:
    """Write a result: `data` as JSON if the user asked for that, and otherwise `lines`."""
    print_result(json.dumps(data) if arguments.json else "\n".join(map(_plain, lines)))


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the share done. Quick work shows no bar."""
    with tqdm(
        desc=title, total=1.0, bar_format="{l_bar}{bar}| {remaining}", leave=False, delay=0.5, mininterval=0.3
    ) as bar:

        def update(done: float) -> None:
            bar.update(min(done, 1.0) - bar.n)

        yield update


@contextmanager
def live_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that rewrites the terminal's last line. Into a file or a pipe it writes nothing."""
    with tqdm(bar_format="{desc}", leave=False, disable=None, dynamic_ncols=True) as line:

        def rewrite(text: str) -> None:
            if not line.disable and line.desc != _plain(text):
                line.set_description_str(_plain(text))

        yield rewrite


def cue_line(paradigm: Paradigm, label: str) -> str:
    """Word a trial's cue. A rest trial looks as busy as any other, so that looking cannot pass for imagery."""
    task = paradigm.task(label)
    return f"{task.symbol * 3} {task.text or task.title}: {task.instruction}"


def feedback_line(paradigm: Paradigm, shares: Mapping[str, float]) -> str:
    """Draw each label's probability as a bar."""
    bars = []
    for label, share in shares.items():
        filled = round(share * _BAR_WIDTH)
        bars.append(f"{paradigm.task(label).symbol} {'█' * filled}{'·' * (_BAR_WIDTH - filled)}")
    return "  ".join(bars)


def profile_lines(profile: Profile) -> list[str]:
    """Word a calibration's result: its verdict, its score, what to expect of it, and what it saw."""
    lines = [f"Verdict: {profile.verdict}. {profile.assessment}"]
    if profile.log.labels and not profile.assessment.muscle:
        lines.append(str(profile.expectation))
    return [*lines, *profile.notes]


def decision_line(decision: Decision) -> str:
    """Word a decision."""
    shares = "  ".join(f"{name} {share:4.0%}" for name, share in decision.probabilities.items())
    state = (decision.command or "rest") if decision.signal == "ok" else f"stopped ({decision.signal})"
    return f"{decision.time_s:7.1f} s  {shares}  ->  {state}"
