"""EEG kept as a text table with a row for each sample: plain, OpenBCI, BrainFlow, OpenViBE, Emotiv and Muse files."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.files.contents import GAP, ChoiceError, Contents
from bci_app.acquisition.files.options import ReadingOptions
from bci_app.acquisition.files.table_columns import Role, roles_of, times_of
from bci_app.acquisition.files.table_markers import add_table_markers
from bci_app.acquisition.files.tables import RATE, Table, read_table
from bci_app.acquisition.lsl.stamps import GAP_S, true_rate
from bci_app.errors import RecordingError

_OPENBCI_EEG = re.compile(r"exg channel", re.IGNORECASE)
_OPENBCI_COUNT = re.compile(r"number of channels\W+(\d+)", re.IGNORECASE)
_STATED_RATE = re.compile(
    r"(?:sampl\w*[ _]?(?:rate|freq\w*)|sampling|time(?=:\d+hz))(?: ?\(hz\))?[^\w\n]+(?:eeg_)?(\d+(?:\.\d+)?)",
    re.IGNORECASE,
)
# Rounded time stamps miss a whole rate by less than this.
_ROUNDING_HZ = 0.2


def read_table_signal(path: Path, options: ReadingOptions) -> Contents:
    """Read a text table as a recording."""
    table = _without_placeholder(read_table(path))
    roles = roles_of(table)
    for column in roles:
        if options.markers and options.markers.casefold() in (table.title(column).casefold(), str(column + 1)):
            roles[column] = Role.MARKER
    openbci = _openbci_channels(table, roles)
    roles |= dict.fromkeys(openbci, Role.SIGNAL)
    labels = openbci or _channels(table, roles)
    if not labels:
        raise RecordingError(f"{path.name} has no columns of numbers, so it is not an EEG table.")

    timed = (times_of(table, column) for column, role in roles.items() if role is Role.TIME)
    times_s = next((each for each in timed if each is not None), None)
    rate_hz = options.rate_hz or _stated_rate(table) or _rate_from(path.name, times_s)
    samples = np.column_stack([table.numbers(column, strict=roles[column] is Role.SIGNAL) for column in labels])
    steps_s = np.zeros(1) if times_s is None else np.diff(times_s)
    # Where time starts again, the table holds separate trials or runs, and no single clock.
    restarts = bool((steps_s < -GAP_S).any())
    stamps = times_s if steps_s.any() and not restarts else None
    contents = Contents.of_samples(path.name, samples, list(labels.values()), rate_hz, stamps=stamps)
    if restarts:
        contents.gaps = [contents.mark_at_row(int(row) + 1, GAP) for row in np.flatnonzero(np.abs(steps_s) > GAP_S)]
    add_table_markers(contents, table, roles, times_s, options)
    return contents


def _without_placeholder(table: Table) -> Table:
    """Version 5 of the OpenBCI GUI wrote a row of zeros in place of the titles."""
    is_untitled_openbci = table.header is None and "openbci" in table.preamble.lower()
    if is_untitled_openbci and not table.cells.iloc[0].astype("string").str.contains("[1-9]").any():
        return replace(table, cells=table.cells.iloc[1:])
    return table


def _openbci_channels(table: Table, roles: dict[int, Role]) -> dict[int, str]:
    """Return the EEG columns of a file from the OpenBCI GUI, which follow its sample counter, with empty labels."""
    if table.column(_OPENBCI_EEG) is not None:
        return {column: "" for column in roles if _OPENBCI_EEG.search(table.title(column))}
    if "openbci" not in table.preamble.lower() or table.header:
        return {}
    if stated := _OPENBCI_COUNT.search(table.preamble):
        count = int(stated[1])
    else:
        # Older versions do not say, but a board has 4, 8 or 16, and then come fewer than four other sensors.
        after_counter = sum(role is not Role.TIME for role in roles.values()) - 1
        count = max((each for each in (4, 8, 16) if each <= after_counter), default=after_counter)
    return dict.fromkeys(range(1, min(count + 1, len(roles))), "")


def _channels(table: Table, roles: dict[int, Role]) -> dict[int, str]:
    """Return the label of each column that the user may count when naming channels in order."""
    labels = {}
    for column, role in roles.items():
        if role is Role.SIGNAL:
            labels[column] = table.title(column)
        elif role in (Role.COUNTER, Role.TRIAL, Role.CODES) or (role is Role.TIME and not table.header):
            # With this label it is never taken for a channel, but a - among the names can still skip it.
            labels[column] = f"Counter {column + 1}"
    return labels if Role.SIGNAL in roles.values() else {}


def _stated_rate(table: Table) -> float | None:
    if (column := table.column(RATE)) is not None:
        return next((float(value) for value in table.numbers(column) if value > 0), None)
    stated = _STATED_RATE.search(table.preamble)
    return float(stated[1]) if stated else None


def _rate_from(name: str, times_s: Samples | None) -> float:
    rate_hz = None if times_s is None else true_rate(_unwrapped(times_s))
    if rate_hz is None:
        raise ChoiceError(f"{name} does not state its sampling rate; give it with --rate, in Hz.", "rate_hz")
    return float(round(rate_hz)) if abs(rate_hz - round(rate_hz)) < _ROUNDING_HZ else rate_hz


def _unwrapped(times_s: Samples) -> Samples:
    """Return times that run on where the table's start again."""
    steps_s = np.diff(times_s)
    steps_s[steps_s < -GAP_S] = np.median(steps_s)
    return np.concatenate([[0], np.cumsum(steps_s)])
