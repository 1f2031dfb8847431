"""The Graz group's .mat files at BNCI Horizon 2020, which MOABB downloads: a cell of runs, each with its trials."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.files import graz
from bci_app.acquisition.files.contents import Contents, Mark
from bci_app.acquisition.files.options import ReadingOptions


@dataclass(frozen=True)
class _DataSet:
    """What the files leave to their descriptions. `cue_s` is the time from a trial's stored start to its cue."""

    channels: tuple[str, ...]
    cue_s: float
    classes: tuple[str, ...] = ()


_2015_001 = "FC3 FCz FC4 C5 C3 C1 Cz C2 C4 C6 CP3 CPz CP4"
_2015_004 = "AFz F7 F3 Fz F4 F8 FC3 FCz FC4 T3 C3 Cz C4 T4 CP3 CPz CP4 P7 P5 P3 P1 Pz P2 P4 P6 P8 PO3 PO4 O1 O2"
# Each is told by its number of channels and its sampling rate.
_DATA_SETS = {
    # 001-2014, which is 2a
    (25, 250): _DataSet(graz.CHANNELS, 2.0, graz.LABELS),
    # 002-2014
    (15, 512): _DataSet(("",) * 15, 3.0, ("right_hand", "feet")),
    # 004-2014, which is 2b
    (6, 250): _DataSet(("C3", "Cz", "C4", "EOG1", "EOG2", "EOG3"), 3.0, ("left_hand", "right_hand")),
    # 001-2015
    (13, 512): _DataSet(tuple(_2015_001.split()), 0.0, ("right_hand", "feet")),
    # 004-2015
    (30, 256): _DataSet(tuple(_2015_004.split()), 3.0),
}


def holds_runs(variables: Mapping[str, Any]) -> bool:
    """Return whether a file's variables are in this layout."""
    runs = _runs(variables)
    return bool(runs) and all(map(_is_run, runs))


def _runs(variables: Mapping[str, Any]) -> list[Any]:
    """A cell of one run is read as that run alone."""
    data = variables.get("data")
    return data if isinstance(data, list) else [data]


def _is_run(run: object) -> bool:
    if not isinstance(run, Mapping) or not {"X", "trial", "y", "fs"} <= set(run):
        return False
    return np.size(run["trial"]) == np.size(run["y"])


def read_runs(name: str, variables: Mapping[str, Any], options: ReadingOptions) -> Contents:
    """Join the runs, with gaps between them so that times agree with 2a's official files."""
    runs = _runs(variables)
    rate_hz = float(runs[-1]["fs"])
    channel_count = runs[-1]["X"].shape[1]
    known = _DATA_SETS.get((channel_count, round(rate_hz)))
    data_set = known or _DataSet(("",) * channel_count, 0.0)
    meaning = options.meanings()
    parts: list[Samples] = []
    marks = []
    for run in runs:
        marks.append(Mark(sum(map(len, parts)) / rate_hz, graz.NEW_RUN))
        if parts:
            parts.append(np.full((graz.GAP_SAMPLES, channel_count), np.nan))
        # MATLAB counts from 1.
        starts = np.atleast_1d(run["trial"]).astype(int) - 1 + sum(map(len, parts))
        classes = [str(each).strip() for each in np.atleast_1d(run.get("classes", []))] or data_set.classes
        artefacts = np.atleast_1d(run.get("artifacts", []))
        for trial, (start, number) in enumerate(zip(starts, np.atleast_1d(run["y"]).astype(int), strict=True)):
            is_named = 1 <= number <= len(classes) and not meaning.maps(str(number))
            text = classes[number - 1] if is_named else str(number)
            rejected = trial < len(artefacts) and bool(artefacts[trial])
            marks.append(Mark((start + round(data_set.cue_s * rate_hz)) / rate_hz, text, rejected=rejected))
        parts.append(run["X"])
    contents = Contents.of_samples(name, np.concatenate(parts), data_set.channels, rate_hz)
    contents.marker_sources["y"] = marks
    contents.gaps = graz.run_gaps(contents.raw, marks)
    if known is None:
        contents.notes.append(f"{name} is from no known BNCI data set, so each trial's start was taken for its cue.")
    return contents
