"""Turning a recording's markers into one annotation for each trial, named for its class."""

from collections.abc import Sequence
from dataclasses import replace

import mne
import numpy as np

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.files.contents import Mark
from bci_app.acquisition.markers import IGNORED, PAUSE, REJECTED, REST, UNKNOWN, MarkerMeanings
from bci_app.errors import RecordingError

# Markers are sent by programs that keep time no better than this.
_SLACK_S = 0.25
# A shorter duration is that of the cue's picture.
_SHORTEST_TRIAL_S = 2.0
# The shortest trials in a file may have been broken off, so this share of them is not taken for its trial length.
_BROKEN_OFF_SHARE = 0.1


def explain(marks: Sequence[Mark], meaning: MarkerMeanings) -> list[Mark]:
    """Return the markers in order, each as its meaning. Housekeeping goes, and unexplained markers keep their text."""
    explained = []
    rejecting = False
    # A rejection stands at the trial's start, at or before the cue.
    for mark in sorted(marks, key=lambda mark: (mark.onset_s, meaning(mark.text) != REJECTED)):
        label = meaning(mark.text)
        if label == REJECTED:
            rejecting = True
        elif label and meaning.is_imagery(label):
            explained.append(replace(mark, text=label, rejected=mark.rejected or rejecting))
            rejecting = False
        elif label != IGNORED and mark.text:
            explained.append(replace(mark, text=label or mark.text, rejected=False))
    return explained


def without_repeats(
    marks: Sequence[Mark], gaps: Sequence[Mark], meaning: MarkerMeanings, imagery_s: float
) -> list[Mark]:
    """Return explained markers without the cues that only repeat their trial's first.

    A *run* is cues of one class with nothing between them, each sooner after the last than imagery lasts. A run is one
    trial, unless it is longer than the time from one run to the next elsewhere: then trials lie end to end.
    """
    gap_starts_s = np.sort([gap.onset_s for gap in gaps])
    cues = [mark for mark in marks if meaning.is_cue(mark.text)]
    runs: list[list[Mark]] = []
    for previous, cue in zip([None, *cues], cues, strict=False):
        if not meaning.is_imagery(cue.text):
            continue
        if previous and _may_repeat(previous, cue, gap_starts_s, imagery_s):
            runs[-1].append(cue)
        else:
            runs.append([cue])

    periods_s = np.diff([run[0].onset_s for run in runs])
    trial_s = np.quantile(periods_s, _BROKEN_OFF_SHARE, method="lower") if len(periods_s) else np.inf
    trials = []
    for run in runs:
        trials.append(run[0])
        for cue in run[1:]:
            if cue.onset_s - trials[-1].onset_s > max(trial_s - _SLACK_S, _SLACK_S):
                trials.append(cue)
    others = [mark for mark in marks if not meaning.is_imagery(mark.text)]
    return sorted([*others, *trials], key=lambda mark: mark.onset_s)


def _may_repeat(previous: Mark, cue: Mark, gap_starts_s: Samples, imagery_s: float) -> bool:
    # A marker that states a trial's length says itself when that trial is over.
    trial_s = previous.duration_s if _SHORTEST_TRIAL_S <= previous.duration_s < imagery_s else imagery_s
    gaps_before = np.searchsorted(gap_starts_s, [previous.onset_s, cue.onset_s], "right")
    is_soon = cue.onset_s - previous.onset_s < trial_s - _SLACK_S
    return bool(previous.text == cue.text and is_soon and gaps_before[0] == gaps_before[1])


def relabel(
    marks: Sequence[Mark], labels: Sequence[str], meaning: MarkerMeanings, name: str, label_file: str
) -> list[Mark]:
    """Give the imagery cues, in order, the classes in a label file. The two names are for errors."""
    cued = [mark.text for mark in marks if meaning.is_imagery(mark.text)]
    if len(cued) != len(labels):
        raise RecordingError(f"{label_file} has {len(labels)} labels, but {name} has {len(cued)} cues.")
    if any(cue not in (UNKNOWN, label) for cue, label in zip(cued, labels, strict=True)):
        raise RecordingError(f"{label_file} contradicts the cues in {name}, so it belongs to another recording.")
    remaining = iter(labels)
    return [replace(mark, text=next(remaining)) if meaning.is_imagery(mark.text) else mark for mark in marks]


def annotate(raw: mne.io.BaseRaw, marks: Sequence[Mark], meaning: MarkerMeanings, imagery_s: float) -> None:
    """Replace a recording's annotations with explained markers and gaps.

    Imagery lasts `imagery_s`, and every cue ends at the next. A rejected trial has ``extras["rejected"]``.
    """
    inside = [mark for mark in marks if 0 <= mark.onset_s < raw.duration]
    ends_s = np.sort([raw.duration, *(mark.onset_s for mark in inside if meaning.is_cue(mark.text))])
    durations_s = []
    for mark in inside:
        room_s = ends_s[np.searchsorted(ends_s, mark.onset_s, "right")] - mark.onset_s
        if mark.text in (REST, PAUSE):
            durations_s.append(room_s)
        else:
            durations_s.append(min(room_s, imagery_s if meaning.is_imagery(mark.text) else mark.duration_s))
    onsets_s = [mark.onset_s for mark in inside]
    extras = [{REJECTED: True} if mark.rejected else None for mark in inside]
    raw.set_annotations(mne.Annotations(onsets_s, durations_s, [mark.text for mark in inside], extras=extras))
