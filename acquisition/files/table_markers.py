"""The markers in an EEG table: single ones among blanks, labels held through a trial, and numbered trials."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.files.contents import GAP, Contents, Mark
from bci_app.acquisition.files.marker_sources import column_markers
from bci_app.acquisition.files.options import ReadingOptions
from bci_app.acquisition.files.table_columns import Role
from bci_app.acquisition.files.tables import Table
from bci_app.acquisition.markers import MarkerMeanings

_OPENVIBE_DATE = re.compile(r"^event date$", re.IGNORECASE)
# OpenViBE numbers its blocks of samples as epochs too, and those are shorter than this.
_SHORTEST_TRIAL_S = 1.5


def add_table_markers(
    contents: Contents, table: Table, roles: dict[int, Role], times_s: Samples | None, options: ReadingOptions
) -> None:
    """Add the markers of every column that may hold the cues.

    Parameters
    ----------
    contents : Contents
        The table's signal.
    table : Table
    roles : dict
        What each column holds.
    times_s : ndarray, shape (rows,), or None
        The time column.
    options : ReadingOptions
    """
    rate_hz = contents.raw.info["sfreq"]
    meaning = options.meanings([table.name])
    trial_starts = _trial_starts(table, roles, times_s, rate_hz)
    # Beside a titled marker column, other whole numbers are things such as contact quality.
    likely = (Role.MARKER, Role.WORDS) if Role.MARKER in roles.values() else (Role.WORDS, Role.CODES)
    for column, role in roles.items():
        name = options.markers if options.markers == str(column + 1) else table.title(column) or str(column + 1)
        if role in (Role.MARKER, Role.WORDS, Role.CODES):
            contents.marker_choices.append(name)
        if role not in likely:
            continue
        if table.title(column).lower() == "event id" and (dates := table.column(_OPENVIBE_DATE)) is not None:
            contents.marker_sources[name] = _openvibe_marks(contents, table, column, dates)
            continue
        is_numeric = pd.api.types.is_numeric_dtype(table.cells[column])
        values = table.numbers(column) if is_numeric else table.texts(column)
        markers = column_markers(values, "", rate_hz, meaning)
        if len(trial_starts) and _labels_whole_trials(values, trial_starts):
            markers = _trial_markers(table.texts(column), trial_starts, times_s)
            if times_s is None:
                contents.gaps = [contents.mark_at_row(row, GAP) for row in trial_starts[1:]]
        elif not len(trial_starts) and table.cells[column].notna().all():
            markers = _split_held_labels(markers, len(values), rate_hz, meaning)
        contents.marker_sources[name] = [contents.mark_at_row(row, text) for row, text in markers]


def _trial_starts(table: Table, roles: dict[int, Role], times_s: Samples | None, rate_hz: float) -> NDArray[np.intp]:
    """Return the first row of each trial, if a column numbers them or time starts again for each."""
    candidates = [table.texts(column) for column, role in roles.items() if role is Role.TRIAL]
    changes = [numbers[1:] != numbers[:-1] for numbers in candidates]
    if times_s is not None:
        changes.append(np.diff(times_s) < -_SHORTEST_TRIAL_S / 2)
    for changed in changes:
        starts = np.flatnonzero(np.append(True, changed))
        if len(starts) > 1 and np.median(np.diff(starts)) >= _SHORTEST_TRIAL_S * rate_hz:
            return starts
    return np.empty(0, np.intp)


def _labels_whole_trials(values: NDArray[Any], trial_starts: NDArray[np.intp]) -> bool:
    codes = pd.factorize(values)[0]
    return bool(np.isin(np.flatnonzero(np.diff(codes)) + 1, trial_starts).all())


def _trial_markers(texts: NDArray[np.str_], starts: NDArray[np.intp], times_s: Samples | None) -> list[tuple[int, str]]:
    markers = []
    for start, stop in pairwise([*starts, len(texts)]):
        # A trial whose time starts below 0 has its cue at 0.
        before_cue = 0 if times_s is None else int(np.argmax(times_s[start:stop] >= 0))
        if texts[start]:
            markers.append((start + before_cue, str(texts[start])))
    return markers


def _split_held_labels(
    markers: list[tuple[int, str]], row_count: int, rate_hz: float, meaning: MarkerMeanings
) -> list[tuple[int, str]]:
    """Where equal trials lie end to end, two of one class show as one label that is held twice as long."""
    if len(markers) < 2 or not all(meaning.is_imagery(meaning(text)) for _, text in markers):
        return markers
    lengths = np.diff([*(row for row, _ in markers), row_count])
    trial_rows = int(np.gcd.reduce(lengths))
    if markers[0][0] != 0 or trial_rows < _SHORTEST_TRIAL_S * rate_hz:
        return markers
    return [
        (start, text)
        for (row, text), length in zip(markers, lengths, strict=True)
        for start in range(row, row + length, trial_rows)
    ]


def _openvibe_marks(contents: Contents, table: Table, codes: int, dates: int) -> list[Mark]:
    """OpenViBE puts all of a row's events in one cell, between colons, and their times in another."""
    code_cells = table.texts(codes)
    date_cells = table.texts(dates)
    marks = []
    for row in np.flatnonzero(code_cells != "").tolist():
        for code, date in zip(code_cells[row].split(":"), date_cells[row].split(":"), strict=True):
            clock = contents.clock
            stamp = float(date.replace(",", "."))
            marks.append(clock.mark_at_time(stamp, code) if clock else contents.mark_at_row(row, code))
    return marks
