"""Opening any supported source as an MNE recording with standard names, volts and named cues."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mne
import numpy as np

from bci_app.acquisition.channels import eeg_channels, is_bookkeeping
from bci_app.acquisition.chunks import SIMULATED, check_limits
from bci_app.acquisition.files import cues, graz
from bci_app.acquisition.files.contents import Contents, Mark
from bci_app.acquisition.files.formats import existing, read_file, reading
from bci_app.acquisition.files.marker_sources import choose_markers
from bci_app.acquisition.files.mne_formats import epochs_contents, raw_contents
from bci_app.acquisition.files.options import USUAL_IMAGERY_S, ReadingOptions
from bci_app.acquisition.files.recorder import stored_paradigm
from bci_app.acquisition.markers import NOTE_PREFIX, Events, MarkerMeanings
from bci_app.acquisition.units import microvolts_per_unit
from bci_app.errors import RecordingError

FilePath = str | os.PathLike[str]
type Source = FilePath | mne.io.BaseRaw | mne.BaseEpochs

# The unit is judged from this many seconds, spread over the recording so that noise at its start does not decide.
_UNIT_PROBES = 30


@dataclass(frozen=True, eq=False)
class Opened:
    """A source once it is understood.

    Attributes
    ----------
    contents : Contents
        Its ``raw`` is in volts, with standard names and one annotation for each cue, gap and unexplained marker.
    meaning : MarkerMeanings
    paradigm : dict or None
        The paradigm that the recording stores.
    marker_sources : list of str
        Where the markers were taken from.
    marker_counts : dict
        How often each marker occurs there, by its text as the file has it.
    unit_factor : float
        What the values, as the file's reader gave them in microvolts, were multiplied by.
    """

    contents: Contents
    meaning: MarkerMeanings
    paradigm: dict[str, Any] | None
    marker_sources: list[str]
    marker_counts: dict[str, int]
    unit_factor: float


def read_recording(
    source: Source, labels: FilePath | None = None, events: Events | None = None, **options: Any
) -> mne.io.BaseRaw:
    """Return a recording in volts, with standard channel names and one annotation for each cue, named for its class.

    Parameters
    ----------
    source : path-like, mne.io.Raw or mne.Epochs
        An MNE object is copied, not changed. Epochs are laid end to end, with a gap between them.
    labels : path-like, optional
        A 2a label file, or an events table.
    events : dict, optional
        What markers mean, such as ``{"1": "left_hand", "2": "right_hand", "3": "rest"}``.
    **options
        ``classes``, ``imagery_s``, ``rate_hz``, ``channels``, ``rename_channels``, ``markers``, ``stream`` and
        ``variables``, as `bci_app.acquisition.files.options.ReadingOptions` describes them.

    Returns
    -------
    mne.io.Raw
        Only the channels in use have the type ``eeg``. A gap is annotated ``BAD_ACQ_SKIP``.

    Raises
    ------
    BciError
        If the file cannot be read, or needs an option that was not given.

    Examples
    --------
    >>> raw = read_recording("session.csv", events={"1": "left_hand", "2": "right_hand"}, rate_hz=250)  # doctest: +SKIP
    """
    return open_source(source, labels, ReadingOptions.of(events=events, **options)).contents.raw


def open_source(source: Source, labels: FilePath | None, options: ReadingOptions) -> Opened:
    """Do what `read_recording` does, and keep what was learnt on the way."""
    if not isinstance(labels, str | os.PathLike | None):
        raise RecordingError(f"Expected labels as the path of a label file or an events table, got {labels!r:.60}.")
    name = name_of(source)
    with reading(name):
        contents = _read(source, options)
        raw = contents.raw
        check_limits(name, len(raw.ch_names), raw.info["sfreq"], raw.n_times)
        if raw.n_times == 0:
            raise RecordingError(f"{name} has a header but no samples; the recording was probably aborted.")
        # Reading the last sample shows now, and not after a calibration, that the file ends early.
        raw.get_data(start=raw.n_times - 1)
        name_channels(raw, name, options)
        unit_factor = _convert_to_volts(raw)

    texts = [mark.text for marks in contents.marker_sources.values() for mark in marks]
    if any(text.endswith(NOTE_PREFIX + SIMULATED) for text in texts):
        raw.info["description"] = SIMULATED
    with reading(name):
        if paradigm := stored_paradigm(texts):
            options = options.under(paradigm)
    meaning = options.meanings([name, *(Path(file).name for file in raw.filenames if file)])
    if labels is None and isinstance(source, str | os.PathLike) and "783" in texts:
        labels = graz.find_labels(Path(source))

    label_file = None if labels is None else existing(Path(labels))
    with reading(label_file.name if label_file else name):
        sources = _marker_sources(contents, name, label_file, options, meaning)
        marks = [mark for each in sources for mark in contents.marker_sources[each]]
        _annotate(contents, marks, name, label_file, options, meaning)
    counts = Counter(mark.text for mark in marks if NOTE_PREFIX not in mark.text)
    return Opened(contents, meaning, paradigm, sources, dict(counts), unit_factor)


def name_of(source: Any) -> str:
    """Return the name of a source's file, for messages."""
    if isinstance(source, str | os.PathLike):
        return Path(source).name
    file = next(iter(getattr(source, "filenames", ())), None)
    return Path(file).name if file else "The recording"


def name_channels(raw: mne.io.BaseRaw, name: str, options: ReadingOptions) -> None:
    """Give the EEG channels their standard names and the type ``eeg``, and take that type from all others."""
    kinds = raw.get_channel_types()
    stated = ["eeg" if kind == "eeg" else "misc" for kind in kinds]
    eeg = eeg_channels(raw.ch_names, stated, options.channels, rename=options.rename_channels, source=name)
    if not eeg:
        listed = ", ".join(raw.ch_names[:8])
        raise RecordingError(f"{name} has no EEG channels, only {listed}; if those are EEG, name them with --channels.")
    new_kinds = {}
    new_names = {}
    for column, label in enumerate(raw.ch_names):
        if column in eeg:
            new_kinds[label] = "eeg"
            new_names[label] = eeg[column]
            continue
        if kinds[column] == "eeg":
            new_kinds[label] = "eog" if "eog" in label.lower() else "misc"
        if label in eeg.values():
            new_names[label] = f"{label} (unused)"
    raw.set_channel_types(new_kinds, on_unit_change="ignore")
    raw.rename_channels(new_names)
    raw.drop_channels([label for label, kind in new_kinds.items() if kind == "misc" and is_bookkeeping(label)])


def _read(source: Source, options: ReadingOptions) -> Contents:
    if isinstance(source, str | os.PathLike):
        return read_file(Path(source), options)
    if isinstance(source, mne.io.BaseRaw):
        return raw_contents(source.copy(), options, [Path(file).name for file in source.filenames if file])
    if isinstance(source, mne.BaseEpochs):
        return epochs_contents(source, options)
    raise RecordingError(f"Expected a path, an mne.io.Raw or mne.Epochs, got {type(source).__name__}.")


def _convert_to_volts(raw: mne.io.BaseRaw) -> float:
    second = round(raw.info["sfreq"])
    starts = np.unique(np.linspace(0, raw.n_times // second - 1, _UNIT_PROBES).astype(int).clip(0)) * second
    eeg = mne.pick_types(raw.info, eeg=True, exclude=())
    probes = np.concatenate([raw.get_data(eeg, start, min(start + second, raw.n_times)).T for start in starts])
    factor = microvolts_per_unit(probes * 1e6, raw.info["sfreq"]) or 1.0
    if factor != 1:
        picks = mne.pick_types(raw.info, eeg=True, eog=True, exclude=())
        raw.load_data().apply_function(lambda samples: np.multiply(samples, factor), picks, channel_wise=False)
    return factor


def _marker_sources(
    contents: Contents, name: str, label_file: Path | None, options: ReadingOptions, meaning: MarkerMeanings
) -> list[str]:
    """Return where the markers are to come from. An events table takes the place of the file's own."""
    if label_file and label_file.suffix.lower() != ".mat":
        from bci_app.acquisition.files.events_table import read_events_table

        contents.marker_sources = read_events_table(label_file, contents, name, options.markers)
        contents.without_cues = None
        name = label_file.name
    sources = choose_markers(name, contents.marker_sources, contents.marker_choices, options.markers, meaning)
    labels = (meaning(mark.text) for each in sources for mark in contents.marker_sources[each])
    if contents.without_cues and not any(map(meaning.is_imagery, labels)):
        raise contents.without_cues
    return sources


def _annotate(
    contents: Contents,
    marks: list[Mark],
    name: str,
    label_file: Path | None,
    options: ReadingOptions,
    meaning: MarkerMeanings,
) -> None:
    imagery_s = options.imagery_s or USUAL_IMAGERY_S
    explained = cues.without_repeats(cues.explain(marks, meaning), contents.gaps, meaning, imagery_s)
    if label_file and label_file.suffix.lower() == ".mat":
        explained = cues.relabel(explained, graz.read_labels(label_file), meaning, name, label_file.name)
        if note := graz.other_person_note(name, label_file.name):
            contents.notes.append(note)
    cues.annotate(contents.raw, [*explained, *contents.gaps], meaning, imagery_s)
