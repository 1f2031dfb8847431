"""A file, Raw or Epochs as a source of chunks and cues."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import mne
import numpy as np

from bci_app.acquisition.channels import columns_of
from bci_app.acquisition.chunks import SIMULATED, Chunk, Marker, SourceInfo
from bci_app.acquisition.files.graz import GAP
from bci_app.acquisition.files.opening import FilePath, name_of, read_recording, reading
from bci_app.acquisition.files.recorder import read_notes, stored_paradigm
from bci_app.acquisition.markers import MOVEMENTS, PAUSE, REJECTED, REST, UNKNOWN, Events, events_advice, parse_classes
from bci_app.errors import RecordingError

Source: TypeAlias = FilePath | mne.io.BaseRaw | mne.BaseEpochs
_CHUNK_VALUES = 1 << 19


@dataclass(frozen=True)
class Cue:
    """The start of imagery, of rest or of a pause."""

    onset_s: float
    label: str
    rejected: bool = False

    @property
    def is_imagery(self) -> bool:
        return self.label not in (REST, PAUSE)


class Recording:
    """Reads a recording piece by piece, so that its length does not matter."""

    def __init__(self, source: Source, labels: FilePath | None = None, events: Events | None = None, **options: Any):
        name = name_of(source)
        self.path = Path(source) if isinstance(source, str | os.PathLike) else None
        if isinstance(source, mne.BaseEpochs):
            with reading(name):
                source = _join_epochs(source, events)
        elif not isinstance(source, str | os.PathLike | mne.io.BaseRaw):
            raise RecordingError(f"Expected a path, an mne.io.Raw or mne.Epochs, got {type(source).__name__}.")
        self.raw = raw = read_recording(source, labels, events, **options)
        channels = tuple(raw.ch_names[i] for i in mne.pick_types(raw.info, eeg=True, exclude=()))
        simulated = SIMULATED in (raw.info["description"] or "")
        self.info = SourceInfo(name, channels, float(raw.info["sfreq"]), simulated, has_markers=True)
        self.good_channels = tuple(name for name in channels if name not in raw.info["bads"])
        self.duration_s = float(raw.duration)
        self.cues: list[Cue] = []
        self.unexplained: list[tuple[float, str]] = []
        self._gaps: list[tuple[int, int]] = []
        self._notes: dict[int, tuple[Marker, ...]] = {}
        if self.path and self.path.with_suffix(".vmrk").is_file():
            for note in read_notes(self.path):
                self._notes[note.sample] = (*self._notes.get(note.sample, ()), note)
        self.paradigm = stored_paradigm(f"bci-app:{note.text}" for notes in self._notes.values() for note in notes)
        stored = [task["name"] for task in self.paradigm["tasks"]] if self.paradigm else []
        known = parse_classes([*MOVEMENTS, *stored, *parse_classes(options.get("classes") or ())])
        marks = raw.annotations
        for onset, length, text, extra in zip(
            marks.onset, marks.duration, marks.description, marks.extras, strict=True
        ):
            start = round((onset - raw.first_time) * self.info.rate_hz)
            if text == GAP:
                self._gaps.append((start, start + round(length * self.info.rate_hz)))
            elif text in (*known, UNKNOWN, REST, PAUSE):
                self.cues.append(Cue(start / self.info.rate_hz, str(text), bool(extra.get(REJECTED))))
            else:
                self.unexplained.append((start / self.info.rate_hz, str(text)))
        self.classes = tuple(name for name in known if any(cue.label == name for cue in self.cues))

    @property
    def unknown_markers(self) -> list[str]:
        return list(dict.fromkeys(text for _, text in self.unexplained))

    @property
    def labelled(self) -> bool:
        return bool(self.classes)

    def require_labels(self) -> None:
        if not self.labelled:
            advice = events_advice(self.unknown_markers) or "; put 2a's label files in a true_labels folder beside it"
            raise RecordingError(f"{self.info.name} has no labelled cues to score{advice}.")

    def require(self, channels: Sequence[str]) -> None:
        columns_of(channels, self.info.channels, self.info.name)

    def chunks(self, channels: Sequence[str], until_s: float = np.inf) -> Iterator[Chunk]:
        """Each chunk's markers are the notes that the program made at its first sample, if it made the recording."""
        self.require(channels)
        picks = [self.raw.ch_names.index(name) for name in channels]
        end = round(min(until_s, self.duration_s) * self.info.rate_hz)
        gap_starts, gap_ends = {start for start, stop in self._gaps if stop > start}, {stop for _, stop in self._gaps}
        edges = {*range(0, end, _CHUNK_VALUES // len(picks)), *gap_starts, *gap_ends, *self._notes}
        for start, stop in pairwise([*sorted(edge for edge in edges if edge < end), end]):
            with reading(self.info.name):
                samples = np.multiply(self.raw.get_data(picks, start, stop).T, 1e6, order="C")
            if start in gap_starts:
                samples[:] = np.nan
            yield Chunk(samples, self._notes.get(start, ()), after_gap=start in gap_ends)


def person_of(name: str) -> str:
    """``S001R04.edf`` is S001's, ``A01T.gdf`` is A01's and ``sub-01_…`` is sub-01's; other files stand alone."""
    found = re.match(r"S\d+(?=R\d)|sub-[^_]+|[AB]\d\d", name, re.IGNORECASE)
    if not found:
        return name
    return "sub-" + found[0][4:] if found[0].lower().startswith("sub-") else found[0].upper()


def open_recordings(
    sources: Source | Sequence[Source | Recording],
    labels: FilePath | Sequence[FilePath] | None = None,
    events: Events | None = None,
    **options: Any,
) -> list[Recording]:
    """Open one source or several. Label files go with the sources in order, or with those that need one."""
    single = isinstance(sources, str | os.PathLike | mne.io.BaseRaw | mne.BaseEpochs | Recording)
    listed: list[Any] = [sources] if single else list(sources)  # type: ignore[arg-type]
    if not listed:
        raise RecordingError("No recording was given.")
    files = [labels] if isinstance(labels, str | os.PathLike) else list(labels or ())
    if len(files) == len(listed):
        return [Recording(source, file, events, **options) for source, file in zip(listed, files, strict=True)]
    opened = [s if isinstance(s, Recording) else Recording(s, None, events, **options) for s in listed]
    if files:
        # 2a's E files need labels even where some were found beside them.
        needy = [i for i, each in enumerate(opened) if not each.labelled or Path(each.info.name).stem.endswith("E")]
        if len(needy) != len(files):
            raise RecordingError(
                f"{len(files)} label files cannot be matched to {len(listed)} recordings; give one each."
            )
        for i, file in zip(needy, files, strict=True):
            opened[i] = Recording(listed[i], file, events, **options)
    return opened


def _join_epochs(epochs: mne.BaseEpochs, events: Events | None) -> mne.io.BaseRaw:
    """Lay epochs end to end with a gap before each, so that they take the same path as any recording."""
    data = epochs.get_data(copy=False)
    names = {code: name for name, code in epochs.event_id.items()}
    by_code = {str(marker) for marker in events or ()}
    starts = np.arange(len(data)) * data.shape[2] / epochs.info["sfreq"]
    texts = [str(code) if str(code) in by_code else names[code] for code in epochs.events[:, 2]]
    raw = mne.io.RawArray(np.concatenate(data, axis=1), epochs.info.copy())
    onsets = np.concatenate([starts - min(epochs.tmin, 0), starts])
    return raw.set_annotations(mne.Annotations(onsets, 0, texts + [GAP] * len(data)))
