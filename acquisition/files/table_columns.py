"""What each column of an EEG table holds, told from its title or, failing that, from its values."""

import re
from enum import Enum, auto

import numpy as np
import pandas as pd
from scipy.interpolate import make_interp_spline

from bci_app.acquisition.channels import is_bookkeeping, standard_name
from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.files.marker_sources import ABOUT_A_MARKER
from bci_app.acquisition.files.tables import MARKER, NUMBER, NUMBERED_CHANNEL, RATE, TIME, Table

_TRIAL = re.compile(r"(epoch|trial)s?[\s_.-]*(id|n[or]\.?|num\w*|index|#)?", re.IGNORECASE)
_CLOCK_READING = re.compile(r"(\d{4}-\d\d-\d\d[ T])?\d\d?:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:?\d\d)?")
# In fewer rows than this, a signal may rise or stand still by chance.
_FEWEST_ROWS = 50
_MOST_CODES = 64
_LARGEST_CODE = 0xFFFF
# Markers change their value in fewer rows than this share.
_MOST_CHANGES = 0.05
# A counter that wraps round every 16 samples still rises in this share of its rows. EEG rises in half.
_LEAST_RISING = 0.93
# Stamps from wireless amplifiers step back a little in up to a fifth of their rows.
_LEAST_FORWARD = 0.75
# Unix time in seconds has been above this since 2001.
_UNIX_S = 1e9


class Role(Enum):
    """What a column holds."""

    SIGNAL = auto()
    TIME = auto()
    COUNTER = auto()
    """It counts samples, or names the person or the run."""
    TRIAL = auto()
    """It numbers the trials or epochs."""
    MARKER = auto()
    """Its title says that it holds markers."""
    WORDS = auto()
    """It holds text, which may be markers."""
    CODES = auto()
    """It holds a few whole numbers that seldom change, which may be markers."""
    OTHER = auto()


def roles_of(table: Table) -> dict[int, Role]:
    """Return what each column holds."""
    roles = {column: _role_of(table, column) for column in range(table.cells.shape[1])}
    for column, role in roles.items():
        # An electrode that sits at its rail looks like markers, but leaving it out would shift every later name.
        if role is Role.CODES and not table.header and roles.get(column - 1) is roles.get(column + 1) is Role.SIGNAL:
            roles[column] = Role.SIGNAL
    return roles


def _role_of(table: Table, column: int) -> Role:
    title = table.title(column)
    cells = table.cells[column].dropna()
    # An untitled column among titled ones is a row index.
    if cells.empty or (table.header and not title) or RATE.search(title):
        return Role.OTHER
    if standard_name(title) or NUMBERED_CHANNEL.fullmatch(title):
        return Role.SIGNAL
    if TIME.search(title):
        return Role.TIME
    if _TRIAL.fullmatch(title):
        return Role.TRIAL
    if MARKER.search(title):
        return Role.OTHER if ABOUT_A_MARKER.search(title) else Role.MARKER
    first_cells = [str(cell).strip() for cell in cells.iloc[:20]]
    if all(map(_CLOCK_READING.fullmatch, first_cells)):
        return Role.TIME
    if not any(map(NUMBER.fullmatch, first_cells)):
        return Role.WORDS if cells.nunique() <= _MOST_CODES and not is_bookkeeping(title) else Role.OTHER
    if is_bookkeeping(title):
        return Role.COUNTER
    role = _role_of_numbers(table.numbers(column, strict=False))
    # CQ.FC5 and HSI_TP9 rate an electrode's contact.
    return Role.OTHER if role is Role.CODES and standard_name(re.split("[._ ]", title)[-1]) else role


def _role_of_numbers(values: Samples) -> Role:
    known = values[np.isfinite(values)]
    if len(values) < _FEWEST_ROWS or not len(known):
        return Role.SIGNAL
    is_whole = bool((known == known.round()).all())
    steps = np.diff(known)
    rising = np.mean(steps >= 0) if len(known) >= _FEWEST_ROWS else 0
    # An electrode at its rail stands still too, but a counter keeps moving.
    if rising > _LEAST_RISING and np.mean(steps > 0) > 0.3 and is_whole and known[0] < _UNIX_S:
        return Role.COUNTER
    if rising > 0.99 and known[-1] > known[0] and (known[0] >= _UNIX_S or np.mean(steps > 0) > 0.9):
        return Role.TIME
    filled = np.nan_to_num(values, nan=np.pi)
    changes = np.mean(filled[1:] != filled[:-1])
    are_codes = is_whole and np.abs(known).max() <= _LARGEST_CODE
    if are_codes and 0 < changes < _MOST_CHANGES:
        return Role.CODES
    return Role.SIGNAL


def times_of(table: Table, column: int) -> Samples | None:
    """Return a time column in seconds, whatever its unit, or None if it only counts rows or cannot be read."""
    cells = table.cells[column]
    if _CLOCK_READING.fullmatch(str(cells.dropna().iloc[0]).strip()):
        texts = cells.astype("string").str.strip().str.replace(",", ".")
        dated = texts if "-" in texts.dropna().iloc[0][:5] else "2000-01-01 " + texts
        moments = pd.to_datetime(dated, format="ISO8601", errors="coerce", utc=True)
        return _filled((moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(float))
    if not any(NUMBER.fullmatch(str(cell).strip()) for cell in cells.dropna().iloc[:20]):
        return None
    times = _filled(table.seconds(column))
    # A column such as a reaction time goes up and down.
    if times is None or np.mean(np.diff(times) >= 0) < _LEAST_FORWARD:
        return None
    if table.is_in_milliseconds(column):
        return times
    # Unix time in milliseconds, microseconds or nanoseconds.
    if times[0] >= 1000 * _UNIX_S:
        return times / 1000.0 ** np.floor(np.log10(times[0] / _UNIX_S) / 3)
    steps = np.diff(times)
    forward = steps[steps >= 0]
    mean_step = forward[forward <= np.quantile(forward, 0.99)].mean()
    if np.median(steps) == 1:
        return None
    # No EEG has a sample every second or less often, so such steps are milliseconds or microseconds.
    return times / (1e6 if mean_step > 50 else 1e3 if mean_step > 0.4 else 1)


def _filled(times: Samples) -> Samples | None:
    """Some programs stamp only the first sample of each packet."""
    known = np.flatnonzero(np.isfinite(times))
    if len(known) == len(times) or len(known) < 2:
        return times if len(known) > 1 else None
    return np.asarray(make_interp_spline(known, times[known], k=1)(np.arange(len(times))))
