"""A file, Raw or Epochs as a source of chunks and cues."""

import copy
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import mne
import numpy as np

from bci_app.acquisition.channels import columns_of, eeg_channels
from bci_app.acquisition.chunks import SIMULATED, Chunk, Marker, SourceInfo
from bci_app.acquisition.files.contents import GAP
from bci_app.acquisition.files.formats import is_macos_twin, reading
from bci_app.acquisition.files.opening import FilePath, name_channels, name_of, open_source
from bci_app.acquisition.files.opening import Source as Source
from bci_app.acquisition.files.options import ReadingOptions
from bci_app.acquisition.files.recorder import read_notes
from bci_app.acquisition.markers import PAUSE, REJECTED, REST, Events, events_advice
from bci_app.errors import RecordingError

# A chunk holds at most this many values, which is 4 MB.
_CHUNK_VALUES = 1 << 19


@dataclass(frozen=True)
class Cue:
    """The start of imagery, of rest or of a pause.

    Attributes
    ----------
    onset_s : float
        From the first sample.
    label : str
        A class, ``unknown`` for imagery that does not say its class, ``rest`` or ``pause``.
    rejected : bool
        Whether the recording's authors marked the trial as an artefact, or its start was lost.
    """

    onset_s: float
    label: str
    rejected: bool = False

    @property
    def is_imagery(self) -> bool:
        """Whether it starts imagery, of whatever class."""
        return self.label not in (REST, PAUSE)


class Recording:
    """Reads a recording piece by piece, so that its length does not matter.

    Parameters
    ----------
    source, labels, events, **options
        As for `bci_app.read_recording`. `labels` may also be a list of one file.

    Attributes
    ----------
    path : Path or None
    raw : mne.io.Raw
        What `bci_app.read_recording` returns.
    info : SourceInfo
    good_channels : tuple of str
        The EEG channels, without those that the file marks as bad unless the user asked for them.
    duration_s : float
    cues : list of Cue
    classes : tuple of str
        The classes that have cues.
    paradigm : dict or None
        The paradigm that the recording stores, as JSON-ready data.
    unexplained : list of (float, str)
        The onset in seconds and the text of each marker whose meaning nobody has said.
    gaps : list of (int, int)
        The first sample of each break, and the first after it. They are equal where no samples stand for it.
    notes : list of str
        What the user should know about the file, such as that it is cut short.
    opened : Opened
        How the file was understood.
    """

    def __init__(
        self,
        source: Source,
        labels: FilePath | Sequence[FilePath] | None = None,
        events: Events | None = None,
        **options: Any,
    ) -> None:
        chosen = ReadingOptions.of(events=events, **options)
        label_files = _listed(labels)
        if len(label_files) > 1:
            raise RecordingError(f"{len(label_files)} label files were given for one recording.")
        self.opened = open_source(source, label_files[0] if label_files else None, chosen)
        self.path = Path(source) if isinstance(source, str | os.PathLike) else None
        self.raw = self.opened.contents.raw
        self.paradigm = self.opened.paradigm
        self.notes = self.opened.contents.notes
        self.duration_s = float(self.raw.duration)

        channels = _eeg_names(self.raw)
        simulated = SIMULATED in (self.raw.info["description"] or "")
        self.info = SourceInfo(name_of(source), channels, float(self.raw.info["sfreq"]), simulated, has_markers=True)
        bad = self.raw.info["bads"] if chosen.channels is None else ()
        self.good_channels = tuple(name for name in channels if name not in bad)

        self.cues: list[Cue] = []
        self.unexplained: list[tuple[float, str]] = []
        self.gaps: list[tuple[int, int]] = []
        self._sort_annotations()
        cued = {cue.label for cue in self.cues}
        self.classes = tuple(name for name in self.opened.meaning.classes if name in cued)

        self._program_notes: dict[int, list[Marker]] = defaultdict(list)
        if self.path and self.path.suffix.lower() in (".vhdr", ".vmrk", ".eeg"):
            for note in read_notes(self.path):
                self._program_notes[note.sample].append(note)

    def _sort_annotations(self) -> None:
        rate_hz = self.info.rate_hz
        for annotation in self.raw.annotations:
            text = str(annotation["description"])
            start = round((annotation["onset"] - self.raw.first_time) * rate_hz)
            if text == GAP:
                self.gaps.append((start, start + round(annotation["duration"] * rate_hz)))
            elif self.opened.meaning.is_cue(text):
                self.cues.append(Cue(start / rate_hz, text, bool(annotation["extras"].get(REJECTED))))
            else:
                self.unexplained.append((start / rate_hz, text))

    @property
    def unknown_markers(self) -> list[str]:
        """The unexplained markers, each once."""
        return list(dict.fromkeys(text for _, text in self.unexplained))

    @property
    def labelled(self) -> bool:
        """Whether any cue says its class."""
        return bool(self.classes)

    def require_labels(self) -> None:
        """Raise `RecordingError`, with advice, unless some cue says its class."""
        if not self.labelled:
            advice = events_advice(self.unknown_markers) or "; put 2a's label files in a true_labels folder beside it"
            raise RecordingError(f"{self.info.name} has no labelled cues to score{advice}.")

    def require(self, channels: Sequence[str]) -> None:
        """Raise `ChannelError` unless the recording has all these channels."""
        columns_of(channels, self.info.channels, self.info.name)

    def with_channels(self, options: ReadingOptions) -> Recording:
        """Return a copy to which the options ``channels`` and ``rename_channels`` apply, as they do on opening."""
        if options.channels is None and options.rename_channels is None:
            return self
        own = self.info.channels
        chosen = eeg_channels(own, given=options.channels, rename=options.rename_channels, source=self.info.name)
        changed = copy.copy(self)
        if any(own[column] != name for column, name in chosen.items()):
            with reading(self.info.name):
                changed.raw = self.raw.copy().pick(list(own))
                name_channels(changed.raw, self.info.name, options)
        changed.good_channels = tuple(chosen[column] for column in sorted(chosen))
        changed.info = replace(self.info, channels=changed.good_channels)
        return changed

    def chunks(self, channels: Sequence[str], until_s: float = np.inf) -> Iterator[Chunk]:
        """Yield the signal of these channels in microvolts, from the start.

        A new chunk starts at each gap. If the program made the recording, a chunk's markers are the notes that it made
        at the chunk's first sample.
        """
        self.require(channels)
        picks = [self.raw.ch_names.index(name) for name in channels]
        end = round(min(until_s, self.duration_s) * self.info.rate_hz)
        empty = [(start, stop) for start, stop in self.gaps if stop > start]
        gap_starts = {start for start, _ in empty}
        gap_ends = {stop for _, stop in self.gaps}
        edges = {*range(0, end, _CHUNK_VALUES // len(picks)), *gap_starts, *gap_ends, *self._program_notes}
        for start, stop in pairwise([*sorted(edge for edge in edges if edge < end), end]):
            with reading(self.info.name):
                samples = np.multiply(self.raw.get_data(picks, start, stop).T, 1e6, order="C")
            if any(first <= start < after for first, after in empty):
                samples[:] = np.nan
            yield Chunk(samples, tuple(self._program_notes.get(start, ())), after_gap=start in gap_ends)


def person_of(name: str) -> str:
    """Return whose recording a file name says it is, in any letter case. Other files stand alone.

    Examples
    --------
    >>> person_of("s001r04.edf"), person_of("A01T.gdf"), person_of("sub-ab_task-mi_eeg.edf"), person_of("day.csv")
    ('S001', 'A01', 'sub-ab', 'day.csv')
    """
    if found := re.match(r"sub-([^_]+)", name, re.IGNORECASE):
        return f"sub-{found[1]}"
    found = re.match(r"S\d+(?=R\d)|[AB]\d\d", name, re.IGNORECASE)
    return found[0].upper() if found else name


def open_recordings(
    sources: Source | Recording | Sequence[Source | Recording],
    labels: FilePath | Sequence[FilePath] | None = None,
    events: Events | None = None,
    **options: Any,
) -> list[Recording]:
    """Open one source or several.

    Parameters
    ----------
    sources : path-like, mne.io.Raw, mne.Epochs, Recording, or a sequence of them
        Of the options, only those about channels apply to a `Recording`, which is open already.
    labels : path-like or sequence of path-like, optional
        Label files go with the sources in order, or with those that need one.
    events, **options
        As for `bci_app.read_recording`.

    Returns
    -------
    list of Recording
    """
    chosen = ReadingOptions.of(events=events, **options)
    listed = _listed(sources)
    listed = [source for source in listed if not is_macos_twin(source)] or listed
    if not listed:
        raise RecordingError("No recording was given.")
    label_files = [file for file in _listed(labels) if not is_macos_twin(file)]

    def opened(source: Source | Recording, label_file: FilePath | None) -> Recording:
        if not isinstance(source, Recording):
            return Recording(source, label_file, events, **options)
        if label_file is not None:
            raise RecordingError(f"{source.info.name} is open already; give its label file when opening it.")
        return source.with_channels(chosen)

    if len(label_files) == len(listed):
        return [*map(opened, listed, label_files, strict=True)]
    recordings = [opened(source, None) for source in listed]
    if label_files:
        # 2a's E files need labels even where some were found beside them.
        needy = [i for i, each in enumerate(recordings) if not each.labelled or Path(each.info.name).stem.endswith("E")]
        if len(needy) != len(label_files):
            raise RecordingError(
                f"{len(label_files)} label files cannot be matched to {len(listed)} recordings; give one each."
            )
        for i, label_file in zip(needy, label_files, strict=True):
            recordings[i] = opened(listed[i], label_file)
    return recordings


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    is_one = isinstance(given, str | bytes | mne.io.BaseRaw | mne.BaseEpochs) or not isinstance(given, Iterable)
    is_numbers = isinstance(given, np.ndarray) and given.dtype.kind not in "OU"
    return [given] if is_one or is_numbers else list(given)


def _eeg_names(raw: mne.io.BaseRaw) -> tuple[str, ...]:
    return tuple(raw.ch_names[column] for column in mne.pick_types(raw.info, eeg=True, exclude=()))
