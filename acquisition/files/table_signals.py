"""EEG kept as a text table: OpenBCI GUI files, and plain tables with a row for each sample."""

import re
from pathlib import Path

import mne
import numpy as np

from bci_app.acquisition.channels import standard_name
from bci_app.acquisition.chunks import Samples, check_limits
from bci_app.acquisition.files.graz import GAP
from bci_app.acquisition.files.tables import MARKER, NUMBER, TIME, Table, read_table
from bci_app.acquisition.lsl.stamps import GAP_S, GapFinder
from bci_app.errors import RecordingError

_OPENBCI_EEG = re.compile(r"exg channel", re.IGNORECASE)


def read_signal(path: Path, rate_hz: float | None) -> mne.io.BaseRaw:
    """Read OpenBCI GUI text or a plain table with one row per sample."""
    table = read_table(path)
    stated = re.search(r"sampl\w* rate\W+(\d+(?:\.\d+)?)", table.preamble, re.IGNORECASE)
    count = re.search(r"number of channels\W+(\d+)", table.preamble, re.IGNORECASE)
    time, marker = table.column(TIME), table.column(MARKER)
    if table.column(_OPENBCI_EEG) is not None:
        columns = [i for i, title in enumerate(table.header or ()) if _OPENBCI_EEG.search(title)]
        names = [""] * len(columns)
    elif count and "openbci" in table.preamble.lower():
        columns, names = list(range(1, int(count[1]) + 1)), [""] * int(count[1])
        if table.header is None and not table.cells.iloc[0].astype("string").str.contains("[1-9]").any():
            table = Table(table.name, table.preamble, None, table.cells.iloc[1:])  # zeros stand in for the titles
    else:
        columns = [
            i
            for i in range(table.cells.shape[1])
            if i not in (time, marker) and table.cells[i].notna().any() and _is_signal(table, i)
        ]
        names = [table.header[i] if table.header else "" for i in columns]
    if not columns:
        raise RecordingError(f"{path.name} has no columns of numbers, so it is not an EEG table.")
    gaps: list[int] = []
    if not (rate_hz := rate_hz or (float(stated[1]) if stated else None)):
        times_s = table.seconds(time) if time is not None and _is_signal(table, time) else np.empty(0)
        rate_hz = _rate_from(path.name, times_s)
        gaps = GapFinder(rate_hz)(times_s)
    check_limits(path.name, len(columns), rate_hz, len(table.cells))
    info = mne.create_info([name or f"Channel {i + 1}" for i, name in enumerate(names)], rate_hz, "eeg")
    raw = mne.io.RawArray(np.array([table.numbers(i) for i in columns]) * 1e-6, info)
    marks = mne.Annotations(np.array(gaps) / rate_hz, 0, [GAP] * len(gaps))
    return raw.set_annotations(marks if marker is None else marks + annotate_changes(table.texts(marker), rate_hz))


def _is_signal(table: Table, column: int) -> bool:
    if table.header and (standard_name(table.header[column]) or not table.header[column]):
        return bool(table.header[column])  # an untitled column among titled ones is a row index
    return any(NUMBER.fullmatch(str(cell).strip()) for cell in table.cells[column].dropna().iloc[:20])


def _rate_from(name: str, times_s: Samples) -> float:
    steps = np.diff(times_s)
    steps = steps[np.abs(steps) < GAP_S]  # neither a gap nor a missing time says anything about the rate
    if not (len(steps) and steps.min() >= 0 and steps.mean() > 0 and len(steps) > len(times_s) / 2):
        raise RecordingError(f"{name} does not state its sampling rate; give it with --rate, in Hz.")
    rate_hz = float(1 / steps.mean())
    return float(round(rate_hz)) if abs(rate_hz - round(rate_hz)) < 0.2 else rate_hz


def annotate_changes(values: list[str], rate_hz: float) -> mne.Annotations:
    """Make a marker wherever a marker column takes a new value other than 0."""
    texts = np.array(values)
    starts = np.flatnonzero((texts != np.append("", texts[:-1])) & ~np.isin(texts, ("", "0")))
    return mne.Annotations(starts / rate_hz, 0, texts[starts])
