"""A replay cut into strips of one minute, so that a timeline has the same scale however long the recording is."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bci_app.acquisition.markers import REST, UNKNOWN
from bci_app.calibration.paradigm import REST_TASK, Paradigm, Task
from bci_app.calibration.spans import Span, pieces_of
from bci_app.control.controller import Decision, Decisions
from bci_app.offline.replay_result import Timeline

STRIP_S = 60
# A decision averages two seconds, so a curve through every fourth loses nothing that the eye could see.
_THINNING = 4
# For a cue whose class is unknown, or not the profile's. It must not look like rest.
_UNSCORED_COLOUR = "#FFFFFF"


@dataclass(frozen=True)
class Band:
    """A stretch of time, in seconds from its strip's start.

    Attributes
    ----------
    start_s, length_s : float
    task : Task
        Gives its colour and symbol.
    text : str
        What it is, in words.
    is_right : bool or None
        For a cue that is scored, whether its trial was predicted rightly.
    is_continued : bool
        Whether it began in the strip before.
    """

    start_s: float
    length_s: float
    task: Task
    text: str
    is_right: bool | None = None
    is_continued: bool = False


@dataclass(frozen=True)
class Strip:
    """One minute of a recording.

    Attributes
    ----------
    minute : int
        From 0.
    length_s : float
        Less than a minute at the recording's end.
    cues, commands, stops : list of Band
        Stops are where the signal allowed no command.
    curves : list of (Task, str)
        Each class's evidence, as SVG points of seconds and percent.
    """

    minute: int
    length_s: float
    cues: list[Band]
    commands: list[Band]
    stops: list[Band]
    curves: list[tuple[Task, str]]


def strips_of(timeline: Timeline, paradigm: Paradigm) -> list[Strip]:
    """Return every minute of a replayed recording."""
    decisions = timeline.decisions
    cues = _cue_bands(timeline, paradigm)
    commands = _command_bands(decisions, paradigm)
    stops = _stop_bands(decisions)
    times_s = decisions.times_s[::_THINNING]
    percents = np.rint(100 * np.nan_to_num(decisions.evidences[::_THINNING])).astype(int)
    strips = []
    for minute in range(math.ceil(timeline.duration_s / STRIP_S)):
        start_s = minute * STRIP_S
        shown = (times_s > start_s - 1) & (times_s < start_s + STRIP_S + 1)
        curves = []
        for column, task in enumerate(paradigm.tasks):
            points = zip(times_s[shown] - start_s, percents[shown, column], strict=True)
            curves.append((task, " ".join(f"{time_s:.1f},{percent}" for time_s, percent in points)))
        length_s = min(STRIP_S, timeline.duration_s - start_s)
        strips.append(
            Strip(minute, length_s, _within(cues, start_s), _within(commands, start_s), _within(stops, start_s), curves)
        )
    return strips


def _trial_spans(timeline: Timeline, paradigm: Paradigm) -> Iterator[Span]:
    """Yield every imagery cue, and the stretches of rest that a switch is scored on."""
    for span in timeline.spans:
        if span.label != REST:
            yield span
        elif paradigm.is_switch:
            yield from pieces_of(span, paradigm.timing)


def _cue_bands(timeline: Timeline, paradigm: Paradigm) -> list[Band]:
    trials = {(trial.onset_s, trial.label or UNKNOWN): trial for trial in timeline.trials}
    bands = []
    for span in _trial_spans(timeline, paradigm):
        trial = trials.get((span.onset_s, span.label))
        task = paradigm.task(span.label)
        if span.label not in paradigm.labels:
            task = replace(task, symbol="?", colour=_UNSCORED_COLOUR)
        text = f"{task.title} at {span.onset_s:.1f} s"
        is_right = None
        if trial:
            text += f", predicted {paradigm.task(trial.predicted).title.lower()}"
            if trial.label in paradigm.labels and not trial.trained_on:
                is_right = trial.label == trial.predicted
        bands.append(Band(span.onset_s, span.end_s - span.onset_s, task, text, is_right))
    return bands


def _command_bands(decisions: Decisions, paradigm: Paradigm) -> list[Band]:
    bands = []
    for first, length_s in _runs(decisions, decisions.commands):
        if first.command:
            task = paradigm.task(first.command)
            bands.append(Band(first.time_s, length_s, task, f"{task.title} at {first.time_s:.1f} s"))
    return bands


def _stop_bands(decisions: Decisions) -> list[Band]:
    runs = _runs(decisions, decisions.signals)
    return [Band(first.time_s, length_s, REST_TASK, first.signal) for first, length_s in runs if first.signal != "ok"]


def _runs(decisions: Decisions, values: NDArray[np.int8]) -> Iterator[tuple[Decision, float]]:
    """Yield the first decision and the length of each stretch in which `values` stays the same."""
    changes = np.flatnonzero(np.diff(values)) + 1
    for first, end in pairwise([0, *changes.tolist(), len(values) - 1]):
        yield decisions[first], float(decisions.times_s[end] - decisions.times_s[first])


def _within(bands: list[Band], start_s: float) -> list[Band]:
    """Return the parts of these bands that lie in the strip from `start_s`."""
    parts = []
    for band in bands:
        begin_s = band.start_s - start_s
        end_s = min(begin_s + band.length_s, STRIP_S)
        if begin_s < STRIP_S and (begin_s >= 0 or end_s > 0):
            inside_s = max(begin_s, 0)
            parts.append(replace(band, start_s=inside_s, length_s=end_s - inside_s, is_continued=begin_s < 0))
    return parts
