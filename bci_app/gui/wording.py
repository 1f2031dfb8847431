"""The window's words for signals, decisions and scores. This holds no widget."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from bci_app.acquisition.markers import class_in_words
from bci_app.acquisition.quality import Quality
from bci_app.calibration.profiles.entries import Entry
from bci_app.calibration.scoring import Score
from bci_app.calibration.trials import Trial
from bci_app.control.controller import SETTLE_S, Decision
from bci_app.live.controlling import ASLEEP
from bci_app.live.guided_practice import PracticeSummary
from bci_app.live.messages import Link, Status
from bci_app.live.practice_levels import TOP_LEVEL
from bci_app.offline.replay_result import ReplayResult

_QUALITY_SIGNS = {Quality.FLAT: "–", Quality.RAILED: "×", Quality.HUM: "~"}
_LINK_SIGNS = {Link.NONE: "○", Link.CONNECTING: "◌", Link.LIVE: "●"}
_SIGNAL_FAULTS = {
    "flat": "An electrode is flat, railed or loose.",
    "noisy": "The signal is too noisy.",
    "late": "Catching up with the signal.",
    "off scalp": "This does not look like EEG. Is the cap on?",
}
_MOST_NAMES = 5


@dataclass(frozen=True)
class Figure:
    """A headline number.

    Attributes
    ----------
    name : str
        What it measures.
    value : str
    detail : str
        How to read it.
    """

    name: str
    value: str
    detail: str = ""


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")


def quality_sign(quality: Quality) -> str:
    """Return the character that marks an electrode's fault, so that colour is not the only clue."""
    return _QUALITY_SIGNS.get(quality, "!")


def describe_quality(channels: Sequence[str], qualities: Sequence[Quality], off_scalp: bool) -> str:
    """Name the poor electrodes by fault, each with what to do."""
    lines = [f"▲  {_SIGNAL_FAULTS['off scalp']}"] if off_scalp else []
    for fault in Quality:
        names = [name for name, quality in zip(channels, qualities, strict=True) if quality is fault]
        if names and fault is not Quality.GOOD:
            lines.append(f"{quality_sign(fault)}  {_listed(names)}: {fault.label}. {fault.value}")
    return "\n\n".join(lines) or f"✓ All {len(channels)} electrodes look good."


def describe_link(status: Status) -> str:
    """Say whether there is a signal."""
    return f"{_LINK_SIGNS.get(status.link, '▲')} {status.link.capitalize()}"


def describe_sleep(status: Status) -> str:
    """Say that control waits to be woken, if it does."""
    if status.asleep:
        return "Asleep: no commands are sent"
    return "The keys are off since the signal dropped out" if status.keys_need_arming else ""


def why_no_commands(status: Status, decision: Decision | None) -> str:
    """Say what keeps control from giving commands at this moment, or nothing if it can give them."""
    if status.link is not Link.LIVE:
        return f"Stopped\n{status.reason or 'Connect a signal first.'}"
    if not status.controlling:
        return "Stopped\nNo commands are being sent."
    if decision is None or decision.signal == "settling":
        left_s = SETTLE_S - (decision.time_s if decision else 0)
        # After a reconnection the time counts on from before, so the wait is not known.
        wait = f": about {max(1, left_s):.0f} s" if left_s > 0 else ""
        return f"Rest a moment\nGetting used to today's signal{wait}."
    if decision.signal not in ("ok", ASLEEP):
        fault = status.reason or _SIGNAL_FAULTS.get(decision.signal, f"The signal is {decision.signal}.")
        check = f" Check {_listed(status.lost_channels)}." if status.lost_channels else ""
        return f"Stopped\n{fault}{check}"
    return ""


def describe_trial(index: int, trial: Trial) -> str:
    """Say what one trial asked for, and what the decoder chose."""
    asked = f"asked for {class_in_words(trial.label)}" if trial.label else "class unknown"
    sureness = trial.probabilities[trial.predicted]
    return f"Trial {index + 1}: {asked}; the decoder chose {class_in_words(trial.predicted)} ({sureness:.0%} sure)."


def describe_entry(entry: Entry) -> str:
    """Describe a stored profile in two lines."""
    if not entry.created:
        return entry.verdict
    when = datetime.fromisoformat(entry.created).astimezone().strftime("%d %b %Y, %H:%M")
    marks = "  (in use)" * entry.current + "  (simulated)" * entry.simulated
    score = "no trials" if entry.accuracy is None else f"{entry.accuracy:.0%} of {entry.trial_count} trials"
    classes = ", ".join(map(class_in_words, entry.classes)) + " against rest" * (len(entry.classes) == 1)
    return f"{when}{marks}\n{entry.verdict.capitalize()}: {score}; {classes}"


def _accuracy_figure(name: str, score: Score) -> Figure:
    low, high = score.interval
    detail = (
        f"of {score.count} trials (95% interval {low:.0%} to {high:.0%}). Guessing can reach {score.chance_level:.0%}."
    )
    return Figure(name, f"{score.accuracy:.0%}", detail)


def replay_figures(result: ReplayResult) -> list[Figure]:
    """Return a replay's scores. Those that its cues do not allow are left out."""
    figures = []
    if result.all_trials.count:
        figures.append(_accuracy_figure("Trials right", result.all_trials))
        detail = "0 is guessing, and 1 is perfect."
        if result.kappa_peak:
            time_s, kappa = result.kappa_peak
            detail += f" Over time it peaks at {kappa:.2f}, {time_s:.1f} s after the cue."
        figures.append(Figure("Kappa", f"{result.kappa:.2f}", detail))
    if 0 < result.artefact_free.count < result.all_trials.count:
        figures.append(_accuracy_figure("Without artefacts", result.artefact_free))
    commands = result.commands
    if commands.attempts:
        detail = f"{commands.wrong} wrong, {commands.missed} missed."
        figures.append(Figure("Commands right", f"{commands.right} of {commands.attempts}", detail))
    if commands.rest_minutes:
        detail = f"{commands.false} in {commands.rest_minutes:.1f} minutes of rest."
        figures.append(Figure("False commands", f"{commands.false / commands.rest_minutes:.1f} a minute", detail))
    return figures


def practice_figures(summary: PracticeSummary) -> list[Figure]:
    """Return the scores of a finished practice."""
    return [
        Figure("Targets hit", f"{summary.hits} of {summary.attempts}"),
        Figure("Bits a minute", f"{summary.bits_per_minute:.1f}", "One bit is one sure yes or no."),
        Figure("Next level", f"{summary.level} of {TOP_LEVEL}"),
    ]
