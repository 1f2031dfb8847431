"""Turning a recording's markers into annotations that are named for their class."""

from pathlib import Path

import mne
import numpy as np

from bci_app.acquisition.chunks import SIMULATED
from bci_app.acquisition.files import graz
from bci_app.acquisition.files.options import USUAL_IMAGERY_S, ReadingOptions
from bci_app.acquisition.files.recorder import stored_paradigm
from bci_app.acquisition.markers import (
    IGNORED,
    NOTE_PREFIX,
    PAUSE,
    REJECTED,
    REST,
    UNKNOWN,
)
from bci_app.errors import RecordingError

_GAP_MARKERS = (graz.GAP.lower(), "edge boundary", "boundary", "new segment/")


def annotate_cues(raw: mne.io.BaseRaw, name: str, options: ReadingOptions, labels: Path | None) -> None:
    """Replace the annotations with cues, gaps and the markers that nobody has explained.

    A trial that the recording's authors rejected has ``extras["rejected"]``.
    """
    rate_hz, old = raw.info["sfreq"], raw.annotations
    marks = [
        (onset - raw.first_time, duration, str(text), bool(extra.get(REJECTED)))
        for onset, duration, text, extra in zip(old.onset, old.duration, old.description, old.extras, strict=True)
    ]
    if any(text.endswith(NOTE_PREFIX + SIMULATED) for text in old.description):
        raw.info["description"] = SIMULATED
    gaps = [(at, length * (text == graz.GAP)) for at, length, text, _ in marks if text.lower() in _GAP_MARKERS]
    gaps = [gap for gap in gaps if sum(gap) > 0]
    gaps += [(start / rate_hz, (stop - start) / rate_hz) for start, stop in graz.run_gaps(raw)]
    marks = [mark for mark in marks if mark[2].lower() not in (*_GAP_MARKERS, "bad boundary")]
    if paradigm := stored_paradigm(old.description):
        options = options.under(paradigm)
    meaning = options.meanings([Path(file).name for file in raw.filenames if file])
    imagery = (*meaning.classes, UNKNOWN)

    true_labels = None
    if labels is not None and labels.suffix.lower() == ".mat":
        true_labels = graz.read_labels(labels)
    elif labels is not None:
        marks = [(onset, 0.0, text, False) for onset, text in _table_markers(labels, raw, name)]
    if labels is None and not any(meaning(mark[2]) in imagery for mark in marks):
        known = {(onset, text) for onset, _, text, _ in marks}
        marks += [(onset, 0.0, text, False) for onset, text in _stim_markers(raw) if (onset, text) not in known]

    rows, rejecting = [], False
    for onset, duration, text, rejected in sorted(marks, key=lambda mark: (mark[0], meaning(mark[2]) != REJECTED)):
        label = meaning(text) or text
        if label == REJECTED:
            rejecting = True  # it stands at the trial's start, before the cue
        elif label in imagery:
            rows.append((onset, options.imagery_s or USUAL_IMAGERY_S, label, rejected or rejecting))
            rejecting = False
        elif label != IGNORED and label:
            rows.append((onset, np.inf if label in (REST, PAUSE) else duration, label, False))
    if true_labels is not None and labels is not None:
        rows = _relabel(rows, true_labels, name, labels.name, imagery)

    starts = np.array([row[0] for row in rows if row[2] in (*imagery, REST, PAUSE)] + [np.inf])
    rows += [(onset, duration, graz.GAP, False) for onset, duration in gaps]
    rows = [row for row in rows if 0 <= row[0] < raw.duration]
    durations = [
        min(duration, raw.duration - onset, starts[np.searchsorted(starts, onset, "right")] - onset)
        for onset, duration, _, _ in rows
    ]
    extras = [{REJECTED: True} if row[3] else None for row in rows]
    raw.set_annotations(mne.Annotations([row[0] for row in rows], durations, [row[2] for row in rows], extras=extras))


def _relabel(
    rows: list[tuple[float, float, str, bool]], labels: list[str], name: str, label_file: str, imagery: tuple[str, ...]
) -> list[tuple[float, float, str, bool]]:
    cues = [row[2] for row in rows if row[2] in imagery]
    if len(cues) != len(labels):
        raise RecordingError(f"{label_file} has {len(labels)} labels, but {name} has {len(cues)} cues.")
    if any(cue not in (UNKNOWN, label) for cue, label in zip(cues, labels, strict=True)):
        raise RecordingError(f"{label_file} contradicts the cues in {name}, so it belongs to another recording.")
    remaining = iter(labels)
    return [(onset, length, next(remaining) if text in imagery else text, bad) for onset, length, text, bad in rows]


def _table_markers(path: Path, raw: mne.io.BaseRaw, name: str) -> list[tuple[float, str]]:
    from bci_app.acquisition.files.tables import read_events, read_table

    found = read_events(read_table(path), raw.info["sfreq"])
    if found is None:
        raise RecordingError(f"{path.name} is not an events table: it needs a column named onset, time or sample.")
    onsets, texts = found
    if outside := [onset for onset in onsets if not 0 <= onset < raw.duration]:
        raise RecordingError(f"{path.name} has an event at {outside[0]:g} s, but {name} lasts {raw.duration:g} s.")
    return list(zip(onsets, texts, strict=True))


def _stim_markers(raw: mne.io.BaseRaw) -> list[tuple[float, str]]:
    if "stim" not in raw.get_channel_types():
        return []
    channel = raw.ch_names[raw.get_channel_types().index("stim")]
    # BioSemi keeps amplifier status above the low 16 bits.
    found = mne.find_events(raw, channel, consecutive=True, shortest_event=1, mask=0xFFFF, initial_event=True)
    return [((sample - raw.first_samp) / raw.info["sfreq"], str(code)) for sample, _, code in found if code]
