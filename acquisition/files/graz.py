"""BCI Competition IV 2a: its .npz layout, its label files, and the gaps between its runs."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import mne
import numpy as np

from bci_app.acquisition.channels import PRESETS
from bci_app.acquisition.files.contents import GAP, Contents, Mark
from bci_app.acquisition.files.variables import load_nested
from bci_app.errors import RecordingError

# The classes that the label files number from 1.
LABELS = ("left_hand", "right_hand", "feet", "tongue")
CHANNELS = (*PRESETS["graz-2a"], "EOG-left", "EOG-central", "EOG-right")
NEW_RUN = "32766"
# This many samples are missing between two runs.
GAP_SAMPLES = 100
NPZ_ARRAYS = frozenset({"s", "etyp", "epos"})

_RATE_HZ = 250.0
# The GDF files' range is ±100 µV, and MNE shows a missing sample at its end.
_RAIL_VOLTS = 99.9e-6
# 2b is shared in the same layout, with these channels.
_CHANNELS_OF_2B = ("C3", "Cz", "C4", "EOG1", "EOG2", "EOG3")


def read_npz(name: str, arrays: Mapping[str, Any]) -> Contents:
    """Read the widespread copy of the GDF files: the signal ``s``, with event codes ``etyp`` at samples ``epos``."""
    samples = arrays["s"]
    channels = next((names for names in (CHANNELS, _CHANNELS_OF_2B) if samples.shape[1:] == (len(names),)), None)
    if channels is None:
        raise RecordingError(f"{name} holds a signal of shape {samples.shape}, not 2a's 25 channels.")
    contents = Contents.of_samples(name, samples, channels, _RATE_HZ)
    # GDF counts from 1.
    onsets_s = (arrays["epos"].ravel().astype(int) - 1).clip(0) / _RATE_HZ
    codes = arrays["etyp"].ravel().astype(int)
    marks = [Mark(float(onset_s), str(code)) for onset_s, code in zip(onsets_s, codes, strict=True)]
    contents.marker_sources["etyp"] = marks
    contents.gaps = run_gaps(contents.raw, marks)
    return contents


def read_labels(path: Path) -> list[str]:
    """Return the classes in an official label file, or those inside a BNCI file."""
    variables = load_nested(path)
    if "classlabel" in variables:
        numbers = np.ravel(variables["classlabel"])
    elif isinstance(variables.get("data"), list | dict):
        numbers = np.concatenate([np.ravel(run["y"]) for run in np.atleast_1d(variables["data"])])
    else:
        raise RecordingError(f"{path.name} is not a label file: it has no variable named 'classlabel'.")
    if not np.isin(numbers, (1, 2, 3, 4)).all():
        raise RecordingError(f"{path.name} holds labels other than 1 to 4.")
    return [LABELS[int(number) - 1] for number in numbers]


def find_labels(recording: Path) -> Path | None:
    """Return the label file of the same name, in a true_labels folder or beside the recording."""
    name = recording.with_suffix(".mat").name
    places = [recording.parent / "true_labels", recording.parent.parent / "true_labels", recording.parent]
    return next((place / name for place in places if (place / name).is_file() and place / name != recording), None)


def other_person_note(name: str, label_file: str) -> str | None:
    """Return a sentence if two names are those of different people. Most of 2a's label files hold the same labels."""
    people = {found[0].upper() for each in (name, label_file) if (found := re.match(r"[AB]\d\d", each, re.IGNORECASE))}
    return f"By its name, {label_file} belongs to another person than {name}." if len(people) > 1 else None


def run_gaps(raw: mne.io.BaseRaw, marks: Sequence[Mark]) -> list[Mark]:
    """Return a gap at each new run, covering the samples that are missing there."""
    rate_hz = raw.info["sfreq"]
    gaps = []
    for mark in marks:
        if mark.text != NEW_RUN:
            continue
        sample = min(round(mark.onset_s * rate_hz), raw.n_times - 1)
        start = max(0, sample - GAP_SAMPLES)
        nearby = raw.get_data("eeg", start, min(sample + GAP_SAMPLES + 1, raw.n_times))
        railed = (np.abs(nearby) > _RAIL_VOLTS) & (np.ptp(nearby, axis=0) < 1e-8)
        missing = np.flatnonzero((railed | np.isnan(nearby)).all(axis=0)) + start
        if len(missing):
            gaps.append(Mark(missing[0] / rate_hz, GAP, (missing[-1] + 1 - missing[0]) / rate_hz))
        elif sample > 0:
            gaps.append(Mark(sample / rate_hz, GAP))
    return gaps
