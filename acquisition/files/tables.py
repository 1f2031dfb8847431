"""Text tables, however they were saved."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bci_app.acquisition.channels import standard_name
from bci_app.acquisition.chunks import MAX_CHANNELS, Samples
from bci_app.errors import RecordingError

MAX_TABLE_BYTES = 2 << 30
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan|[-+]?inf", re.IGNORECASE)
TIME = re.compile(r"time|^t$|^seconds?$", re.IGNORECASE)
MARKER = re.compile(r"marker|event|trig|^stim|label|class|^cue|trial.type|annotation|description", re.IGNORECASE)
_UNIT = re.compile(r"[(\[]?([µμumn]?v|\w*volts?|m?s|sec\w*|units?|-|)[)\]]?", re.IGNORECASE)
_COMMENT = re.compile(r'[ "]*(%|sep=|```|#(?![A-Z/0]+[!?]|N/A))')  # but #REF! is a spreadsheet's broken cell


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    preamble: str
    header: list[str] | None
    cells: pd.DataFrame

    def column(self, pattern: re.Pattern[str]) -> int | None:
        return next((i for i, title in enumerate(self.header or ()) if pattern.search(title)), None)

    def numbers(self, column: int) -> Samples:
        cells = self.cells[column]
        if not pd.api.types.is_numeric_dtype(cells):
            text = cells.astype("string").str.strip().str.replace("−", "-").replace("", pd.NA)
            wrong = text.notna() & ~text.str.fullmatch(NUMBER.pattern, case=False)
            if wrong.any():
                row = int(wrong.to_numpy().argmax())
                raise RecordingError(
                    f"{self.name} has '{text.iloc[row]}' in column {column + 1} of data row {row + 1}, "
                    "where a number belongs."
                )
            cells = text.str.replace(",", ".").fillna("nan")
        return np.asarray(cells.to_numpy(), float)

    def seconds(self, column: int) -> Samples:
        return self.numbers(column) / (1000 if re.search(r"(\b|_)ms\b", (self.header or [])[column].lower()) else 1)

    def texts(self, column: int) -> list[str]:
        return [re.sub(r"[.,]0+$", "", str(cell).strip()) for cell in self.cells[column].astype("string").fillna("")]


def read_table(path: Path) -> Table:
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise RecordingError(f"{path.name} is larger than the {MAX_TABLE_BYTES >> 30} GiB that a table may have.")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise RecordingError(f"{path.name} is not UTF-8 text; save it as CSV UTF-8.")
    lines = [line for line in text.splitlines() if line.strip(' \t,;|"\xa0')]
    body = [line for line in lines if not _COMMENT.match(line)]
    if not body:
        raise RecordingError(f"{path.name} holds no rows of data.")

    sample = body[-20:]
    # A comma comes late, because beside another separator it is the decimal mark.
    separator = next((s for s in "\t;|, " if sum(s in line.strip(" ") for line in sample) > len(sample) / 2), ";")

    def split(line: str) -> list[str]:
        return [
            cell.strip() for cell in next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
        ]

    width = Counter(len(split(line)) for line in reversed(sample)).most_common(1)[0][0]
    if width > 2 * MAX_CHANNELS:
        raise RecordingError(f"{path.name} has {width} columns; a table has one row per sample.")
    head = [split(line) for line in body[:50]]
    first = next((i + 1 for i, row in enumerate(head[:-1]) if _names_columns(row)), None)
    if first is None:
        last = split(body[-1])
        first = next((i for i, row in enumerate(head) if 2 * sum(map(bool, row)) > width and _is_data(row, last)), 0)
    titles = head[first - 1] if first else []
    if first and first < len(head) - 1 and all(_UNIT.fullmatch(cell) for cell in head[first]):
        first += 1
    header = _header(titles, width, head[first:])
    rows = body[first:]
    # An aborted recording ends in part of a row.
    if len(rows) > 1 and not text.endswith("\n") and len(split(rows[-1])) < width:
        rows.pop()
    cells = pd.read_csv(
        io.StringIO("\n".join(row.strip(" ") for row in rows)),
        sep=separator,
        names=range(max(width, *(len(row) for row in head[first:]))),
        skipinitialspace=True,
        low_memory=False,
    )
    return Table(path.name, "\n".join(lines[:10]), header, cells.iloc[:, :width])


def _names_columns(row: list[str]) -> bool:
    known = [
        title
        for title in row
        if standard_name(title) or TIME.search(title) or MARKER.search(title) or title.lower() == "onset"
    ]
    return len(known) >= 2 and not any(map(NUMBER.fullmatch, row))


def _header(titles: list[str], width: int, rows: list[list[str]]) -> list[str] | None:
    """The line above the data names its columns, unless it is only a title."""
    if not (
        _names_columns(titles) or (len(titles) == width and sum(map(bool, titles)) >= max(width - 1, min(2, width)))
    ):
        return None
    if len(titles) == width - 1 and all(row[0] == str(i) for i, row in enumerate(rows, 1)):
        return ["", *titles]  # R leaves its row numbers untitled
    return (titles + [""] * width)[:width]


def _is_data(row: list[str], last: list[str]) -> bool:
    """A row of data has a number where the last row has its first."""
    column = next((i for i, cell in enumerate(last) if NUMBER.fullmatch(cell)), None)
    return column is not None and column < len(row) and bool(NUMBER.fullmatch(row[column]))


def read_events(table: Table, rate_hz: float) -> tuple[Samples, list[str]] | None:
    """Return an events table's onsets in seconds and its markers, or None if it has no onset column."""
    seconds, samples = table.column(re.compile(r"onset|time", re.I)), table.column(re.compile(r"sample|latency", re.I))
    onset = samples if seconds is None else seconds
    if onset is None:
        return None
    titles = [(i, title) for i, title in enumerate(table.header or ()) if i not in (seconds, samples)]
    marker = next((i for i, title in titles if MARKER.search(title) or title.lower() in ("type", "value")), None)
    if marker is None:
        raise RecordingError(f"{table.name} has onsets but no column named trial_type, marker or label.")
    onsets = table.numbers(onset) / rate_hz if seconds is None else table.seconds(onset)
    if not np.isfinite(onsets).all():
        raise RecordingError(f"{table.name} has no onset in data row {np.isfinite(onsets).argmin() + 1}.")
    return onsets, table.texts(marker)
