"""Text tables, however they were saved."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bci_app.acquisition.channels import standard_name
from bci_app.acquisition.chunks import MAX_CHANNELS, Samples
from bci_app.errors import RecordingError

MAX_TABLE_BYTES = 2 << 30
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan|[-+]?inf", re.IGNORECASE)
# The titles by which columns are known.
NUMBERED_CHANNEL = re.compile(r"(eeg|exg|ch|chan|channel|electrode)[\s_.-]*\d+", re.IGNORECASE)
RATE = re.compile(r"sampling.?(rate|freq)", re.IGNORECASE)
TIME = re.compile(r"time|^t$|^seconds?$", re.IGNORECASE)
MARKER = re.compile(
    r"marker|event|trig|^stim|label|class|^cue|trial.type|annotation|description|condition", re.IGNORECASE
)

_UNIT = re.compile(r"[(\[]?([µμumn]?v|\w*volts?|m?s|sec\w*|units?|-|)[)\]]?", re.IGNORECASE)
# #REF! and #N/A are a spreadsheet's broken cells, not comments.
_COMMENT = re.compile(r'[ "]*(%|sep=|```|#(?![A-Z/0]+[!?]|N/A))')
# The comma comes late, because beside another separator it is the decimal mark.
_SEPARATORS = "\t;|, "
_PREAMBLE_LINES = 10
_HEAD_LINES = 50
_TAIL_LINES = 20


@dataclass(frozen=True, eq=False)
class Table:
    """A table's cells, apart from the lines above them.

    Attributes
    ----------
    name : str
        The file's name.
    preamble : str
        Its first lines, where programs state the sampling rate.
    header : list of str or None
        Each column's title.
    cells : pandas.DataFrame
        The rows of data. Columns are numbered from 0.
    """

    name: str
    preamble: str
    header: list[str] | None
    cells: pd.DataFrame

    def title(self, column: int) -> str:
        """Return a column's title, or an empty string."""
        return self.header[column] if self.header else ""

    def column(self, pattern: re.Pattern[str]) -> int | None:
        """Return the first column whose title holds this pattern."""
        return next((column for column, title in enumerate(self.header or ()) if pattern.search(title)), None)

    def numbers(self, column: int, *, strict: bool = True) -> Samples:
        """Return a column as numbers. A blank is NaN; so is any other text unless `strict`, which refuses it."""
        cells = self.cells[column]
        if pd.api.types.is_numeric_dtype(cells):
            return np.asarray(cells.to_numpy(), float)
        text = cells.astype("string").str.strip().str.replace("−", "-").replace("", pd.NA)
        wrong = text.notna() & ~text.str.fullmatch(NUMBER.pattern, case=False)
        if strict and wrong.any():
            row = int(wrong.to_numpy().argmax())
            raise RecordingError(
                f"{self.name} has '{text.iloc[row]}' in column {column + 1} of data row {row + 1}, "
                "where a number belongs."
            )
        return np.asarray(text.mask(wrong).str.replace(",", ".").fillna("nan").to_numpy(), float)

    def is_in_milliseconds(self, column: int) -> bool:
        """Return whether a column's title says so."""
        return bool(re.search(r"(\b|_)(ms|msec|millis\w*)\b", self.title(column).lower()))

    def seconds(self, column: int) -> Samples:
        """Return a column of times in seconds, going by its title."""
        return self.numbers(column) / (1000 if self.is_in_milliseconds(column) else 1)

    def texts(self, column: int) -> NDArray[np.str_]:
        """Return a column as text, with 1.0 spelled 1 and a blank as an empty string."""
        codes, values = pd.factorize(self.cells[column])
        spelled = [re.sub(r"^(-?\d+)[.,]0+$", r"\1", str(value).strip()) for value in values]
        # A blank has the code -1.
        return np.array([*spelled, ""])[codes]


def read_table(path: Path) -> Table:
    """Read UTF-8 text as a table, whatever its separator, and whatever titles, units and comments stand above it."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise RecordingError(f"{path.name} is larger than the {MAX_TABLE_BYTES >> 30} GiB that a table may have.")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise RecordingError(f"{path.name} is not UTF-8 text; save it as CSV UTF-8.")
    lines = [line.strip(" ") for line in text.splitlines() if line.strip(' \t,;|"\xa0')]
    body = [line for line in lines if not _COMMENT.match(line)]
    if not body:
        raise RecordingError(f"{path.name} holds no rows of data.")

    # The last lines are the surest to be data.
    tail = body[-_TAIL_LINES:]
    separator = next((each for each in _SEPARATORS if sum(each in line for line in tail) > len(tail) / 2), ";")
    width = Counter(len(_split(line, separator)) for line in reversed(tail)).most_common(1)[0][0]
    if width > 2 * MAX_CHANNELS:
        raise RecordingError(f"{path.name} has {width} columns; a table has one row per sample.")
    head = [_split(line, separator) for line in body[:_HEAD_LINES]]
    last = _split(body[-1], separator)
    first = _first_data_row(head, last, width)
    titles = head[first - 1] if first else []
    if first and first < len(head) - 1 and all(_UNIT.fullmatch(cell) for cell in head[first]):
        first += 1
    # Some programs leave out a row's last cells, the markers, while they are empty.
    if _names_columns(titles) and all(titles[width:]):
        width = max(width, len(titles))
    rows = body[first:]
    # An aborted recording ends in part of a row.
    if len(rows) > 1 and not text.endswith("\n") and len(last) < len(_split(rows[-2], separator)):
        rows.pop()
    cells = _parse(path.name, rows, separator, max(width, *(len(row) for row in head[first:])))
    preamble = "\n".join(lines[:_PREAMBLE_LINES])
    return Table(path.name, preamble, _header(titles, width, head[first:]), cells.iloc[:, :width])


def _parse(name: str, rows: list[str], separator: str, width: int) -> pd.DataFrame:
    text = io.StringIO("\n".join(rows))
    try:
        return pd.read_csv(text, sep=separator, names=range(width), skipinitialspace=True, low_memory=False)
    except pd.errors.ParserError as error:
        if found := re.search(r"line (\d+), saw (\d+)", str(error)):
            raise RecordingError(f"{name} has {found[2]} cells in data row {found[1]}, but {width} columns.") from error
        raise


def _split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _first_data_row(head: list[list[str]], last: list[str], width: int) -> int:
    naming = [number for number, row in enumerate(head[:-1]) if _names_columns(row)]
    if naming:
        # A title line can mention two times, as Emotiv's does, but it is not as wide as the table.
        return min(naming, key=lambda number: abs(len(head[number]) - width)) + 1
    mostly_filled = (number for number, row in enumerate(head) if 2 * sum(map(bool, row)) > width)
    return next((number for number in mostly_filled if _is_data(head[number], last)), 0)


def _names_columns(row: list[str]) -> bool:
    known = [
        title
        for title in row
        if standard_name(title)
        or NUMBERED_CHANNEL.fullmatch(title)
        or TIME.search(title)
        or MARKER.search(title)
        or title.lower() == "onset"
    ]
    return len(known) >= 2 and not any(map(NUMBER.fullmatch, row))


def _header(titles: list[str], width: int, rows: list[list[str]]) -> list[str] | None:
    """The line above the data names its columns, unless it is only a title."""
    fills_the_row = len(titles) == width and sum(map(bool, titles)) >= max(width - 1, min(2, width))
    if not (_names_columns(titles) or fills_the_row):
        return None
    # R leaves its row numbers untitled.
    if len(titles) == width - 1 and all(row[0] == str(number) for number, row in enumerate(rows, 1)):
        return ["", *titles]
    return (titles + [""] * width)[:width]


def _is_data(row: list[str], last: list[str]) -> bool:
    """A row of data has a number where the last row has its first."""
    column = next((column for column, cell in enumerate(last) if NUMBER.fullmatch(cell)), None)
    return column is not None and column < len(row) and bool(NUMBER.fullmatch(row[column]))
