"""Every format that MNE reads, continuous or in epochs, and MNE's own objects."""

import re
from datetime import UTC
from pathlib import Path

import mne
import numpy as np

from bci_app.acquisition.channels import standard_name
from bci_app.acquisition.files import graz
from bci_app.acquisition.files.contents import GAP, Contents, Mark
from bci_app.acquisition.files.marker_sources import ANNOTATIONS, add_trigger_channels
from bci_app.acquisition.files.options import ReadingOptions
from bci_app.acquisition.files.truncation import brainvision_shortfall, check_edf
from bci_app.acquisition.markers import NOTE_PREFIX, REJECTED, MarkerMeanings
from bci_app.errors import RecordingError

# What MNE, EEGLAB and BrainVision call a break in the signal.
_BREAKS = (GAP.lower(), "edge boundary", "boundary", "new segment/")
# MNE marks each join of two recordings with this as well.
_JOIN = "bad boundary"


def read_with_mne(path: Path, options: ReadingOptions) -> Contents:
    """Read a file that MNE knows, alone or inside a BIDS data set."""
    if re.search(r"[-_]epo\.fif(\.gz)?$", path.name, re.IGNORECASE):
        return epochs_contents(mne.read_epochs(path), options)
    try:
        raw = _read_bids(path) if _is_in_bids(path) else _read_raw(path)
    except (TypeError, ValueError) as error:
        if "number of trials" in str(error):
            return epochs_contents(mne.read_epochs_eeglab(path), options)
        if "No raw data" in str(error):
            return epochs_contents(mne.read_epochs(path), options)
        raise
    if path.suffix.lower() in (".edf", ".bdf"):
        check_edf(path, raw)
    notes = [text.partition(NOTE_PREFIX)[2] for text in raw.annotations.description if NOTE_PREFIX in text]
    shortfall = brainvision_shortfall(path, raw) if path.suffix.lower() == ".vhdr" else None
    # Our own recordings can end early in a power cut, and must still open to continue the calibration.
    if shortfall and not notes:
        raise RecordingError(shortfall)
    if "format 1" in notes and raw.info["meas_date"]:
        # That version wrote the local time, where MNE reads UTC.
        raw.set_meas_date(raw.info["meas_date"].replace(tzinfo=None).astimezone(UTC))

    contents = raw_contents(raw, options, [path.name])
    if shortfall:
        contents.notes.append(shortfall)
    if _is_in_bids(path) and options.markers:
        _add_bids_columns(contents, path, options.markers)
    return contents


def raw_contents(raw: mne.io.BaseRaw, options: ReadingOptions, file_names: list[str]) -> Contents:
    """Sort a recording's annotations into gaps and markers, and add those of its trigger channels."""
    if "eeg" not in raw.get_channel_types():
        _make_eeg(
            raw, [name for name, kind in zip(raw.ch_names, raw.get_channel_types(), strict=True) if kind == "misc"]
        )
    contents = Contents(raw)
    marks = []
    for annotation in raw.annotations:
        text = str(annotation["description"])
        onset_s = float(annotation["onset"] - raw.first_time)
        if text.lower() in _BREAKS:
            # The duration of EEGLAB's boundary is that of the signal which was taken out.
            duration_s = float(annotation["duration"]) if text == GAP else 0.0
            if onset_s + duration_s > 0:
                contents.gaps.append(Mark(onset_s, GAP, duration_s))
        elif text.lower() != _JOIN:
            rejected = bool(annotation["extras"].get(REJECTED))
            marks.append(Mark(onset_s, text, float(annotation["duration"]), rejected))
    if marks:
        contents.marker_sources[ANNOTATIONS] = marks
    if raw.n_times:
        contents.gaps += graz.run_gaps(raw, marks)
        add_trigger_channels(contents, options.markers, options.meanings(file_names))
    return contents


def epochs_contents(epochs: mne.BaseEpochs, options: ReadingOptions) -> Contents:
    """Lay epochs end to end with a gap between them, so that they take the same path as any recording."""
    trials = epochs.get_data(copy=False)
    if not len(trials):
        raise RecordingError("The epochs hold no trial; all were dropped.")
    names = {code: name for name, code in epochs.event_id.items()}
    meaning = options.meanings()
    texts = [_epoch_marker(code, names[code], meaning) for code in epochs.events[:, 2]]
    contents = Contents(mne.io.RawArray(np.concatenate(trials, axis=1), epochs.info.copy()))
    contents.add_trials("events", texts, epochs.tmin)
    return contents


def _epoch_marker(code: int, name: str, meaning: MarkerMeanings) -> str:
    """An epoch's name may join several tags or events with slashes, of which one is its class."""
    if meaning.maps(str(code)) and not meaning.maps(name):
        return str(code)
    cued = {part for part in name.split("/") if meaning.cue(part)}
    imagery = {part for part in cued if meaning.is_imagery(meaning(part))} or cued
    return imagery.pop() if meaning(name) is None and len(imagery) == 1 else name


def _read_raw(path: Path) -> mne.io.BaseRaw:
    """For these endings MNE tries two readers and hides why they failed, so the file's start decides here."""
    if path.suffix.lower() == ".dat":
        return mne.io.read_raw_curry(path)
    if path.suffix.lower() == ".cnt":
        with path.open("rb") as file:
            is_ant = file.read(4) in (b"RIFF", b"RF64")
        return mne.io.read_raw_ant(path) if is_ant else mne.io.read_raw_cnt(path)
    return mne.io.read_raw(path)


def _is_in_bids(path: Path) -> bool:
    is_named_so = path.name.startswith("sub-") and path.stem.endswith("_eeg")
    return is_named_so and any(
        (folder / "dataset_description.json").is_file() for folder in path.absolute().parents[2:4]
    )


def _read_bids(path: Path) -> mne.io.BaseRaw:
    import mne_bids

    raw = mne_bids.read_raw_bids(mne_bids.get_bids_path_from_fname(path.absolute()))
    if (sidecar := _sidecar(path, "channels")).is_file():
        import pandas as pd

        # pandas reads n/a as missing, which is what it means: the authors did not say.
        channels = pd.read_csv(sidecar, sep="\t", encoding="utf-8-sig", dtype=str)
        _make_eeg(raw, [name for name in channels["name"][channels["type"].isna()] if name in raw.ch_names])
    return raw


def _add_bids_columns(contents: Contents, path: Path, wanted: str) -> None:
    from bci_app.acquisition.files.events_table import read_events_table

    if (sidecar := _sidecar(path, "events")).is_file():
        contents.marker_sources |= read_events_table(sidecar, contents, path.name, wanted)


def _sidecar(path: Path, kind: str) -> Path:
    return path.with_name(f"{path.stem.removesuffix('_eeg')}_{kind}.tsv")


def _make_eeg(raw: mne.io.BaseRaw, untyped: list[str]) -> None:
    """Channels of no stated type are EEG if they have electrodes' names."""
    raw.set_channel_types({name: "eeg" for name in untyped if standard_name(name)}, on_unit_change="ignore")
