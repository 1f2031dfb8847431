"""Results go to standard output, and progress to standard error."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tqdm import tqdm

if TYPE_CHECKING:
    from bci_app.calibration.profiles.profile import Profile
    from bci_app.control.controller import Decision


def _plain(text: str) -> str:
    """Names come from files and streams, and must not reach the terminal as control codes."""
    return "".join(character if character.isprintable() else "?" for character in text)


def tell(message: str) -> None:
    tqdm.write(_plain(message), file=sys.stderr)


def show(arguments: Namespace, data: object, lines: Iterable[str]) -> None:
    print(json.dumps(data) if arguments.json else "\n".join(map(_plain, lines)), flush=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the share done. Quick work shows no bar."""
    with tqdm(
        desc=title, total=1.0, bar_format="{l_bar}{bar}| {remaining}", leave=False, delay=0.5, mininterval=0.3
    ) as bar:

        def update(done: float) -> None:
            bar.update(min(done, 1.0) - bar.n)

        yield update


def profile_lines(profile: "Profile") -> list[str]:
    verdict = f"Verdict: {profile.verdict}. {profile.verdict.advice}"
    return [verdict, f"Accuracy before training on each trial: {profile.assessment.score}", *profile.notes]


def decision_line(decision: "Decision") -> str:
    shares = "  ".join(f"{name} {share:4.0%}" for name, share in decision.probabilities.items())
    state = (decision.command or "rest") if decision.signal == "ok" else f"stopped ({decision.signal})"
    return f"{decision.time_s:7.1f} s  {shares}  ->  {state}"
