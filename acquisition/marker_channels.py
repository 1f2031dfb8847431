"""Markers from a marker stream, a trigger channel or a table's column: the same live and in files."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bci_app.acquisition.chunks import Samples
from bci_app.errors import RecordingError

_TRIGGER = re.compile(r"^(eeg[\s._:-]*)?(trig|trg|sti\b|sti\d|stim|status|marker|event)", re.IGNORECASE)
_VALUE = re.compile(r"value|code|^(marker|event|label|class|trigger)s?$", re.IGNORECASE)
_TIME = re.compile(r"time|stamp|latency", re.IGNORECASE)
# BioSemi keeps the amplifier's status above the low 16 bits of its trigger channel.
_STATUS = re.compile(r"status|trig1|sti", re.IGNORECASE)
_TRIGGER_BITS = 0xFFFF
# Larger numbers beside a marker's code are clock readings.
_LARGEST_CODE = 1e6
# Equal samples this close together are one held value. Senders that state a rate may still send only their events.
_HELD_S = 0.25
# A code that returns to 0 sooner than this was a pulse, and that 0 is no marker.
_PULSE_S = 0.5


def trigger_columns(labels: Sequence[str], kinds: Sequence[str] = ()) -> list[int]:
    """Return the columns of a signal whose label or type says that they carry markers."""
    described = zip(labels, kinds or [""] * len(labels), strict=True)
    return [column for column, texts in enumerate(described) if any(_TRIGGER.search(text.strip()) for text in texts)]


class MarkerReader:
    """Turns successive samples into markers. How the samples are split into calls changes nothing.

    Text is a marker as it stands, and a number becomes its digits. Of several channels, the one labelled as the value
    is read. Without one, each labelled channel that is not 0 gives its label, as in mne-lsl's annotations.

    Parameters
    ----------
    labels : sequence of str
        One for each channel; they may be empty.
    rate_hz : float
        The stated rate, or 0. With a rate, a value that is held counts once, and the 0 after a pulse not at all.
    channel : str, optional
        The label, or the number from 1, of the one channel to read.
    from_start : bool
        Whether a 0 at the very first sample of a stream with a rate counts, as it may in a file.

    Examples
    --------
    >>> MarkerReader(["Trig1"], 100)([[0], [2], [2], [0]], [0.0, 0.01, 0.02, 0.03])
    [(1, '2')]
    """

    def __init__(
        self, labels: Sequence[str], rate_hz: float = 0, channel: str | None = None, *, from_start: bool = False
    ) -> None:
        self._columns = _marker_columns(labels, channel)
        self._labels = [labels[column] for column in self._columns]
        self._has_rate = rate_hz > 0
        self._held_s = max(_HELD_S, 2 / rate_hz) if self._has_rate else 0.0
        self._from_start = from_start
        self._last_row: NDArray[Any] | None = None
        self._last_stamp = -np.inf
        self._last_was_apart = True
        self._pulse_until = -np.inf

    def __call__(self, values: ArrayLike, stamps: ArrayLike) -> list[tuple[int, str]]:
        """Return each marker among these samples, as its row and its text.

        Parameters
        ----------
        values : array-like, shape (samples, channels)
            Numbers or strings.
        stamps : array-like, shape (samples,)
            In seconds.
        """
        times = np.asarray(stamps, float)
        if not len(times):
            return []
        rows = self._codes(np.asarray(values)[:, self._columns])
        is_first_call = self._last_row is None
        markers = []
        for row in self._fresh_rows(rows, times):
            texts = self._texts(rows[row])
            if self._has_rate and texts == ["0"]:
                is_idle = is_first_call and row == 0 and not self._from_start
                if is_idle or times[row] < self._pulse_until:
                    continue
            elif texts:
                self._pulse_until = times[row] + _PULSE_S
            markers += [(int(row), text) for text in texts]
        return markers

    def _codes(self, rows: NDArray[Any]) -> NDArray[Any]:
        if rows.dtype.kind in "OSU":
            return rows.astype(str)
        codes = np.asarray(rows, float)
        if len(self._labels) == 1 and _STATUS.match(self._labels[0]):
            whole = np.nan_to_num(codes, posinf=0, neginf=0).astype(np.int64)
            codes = np.where(np.abs(whole) > _TRIGGER_BITS, whole & _TRIGGER_BITS, codes)
        return codes

    def _fresh_rows(self, rows: NDArray[Any], times: Samples) -> NDArray[np.intp]:
        """Return the rows that do not just hold the value before them."""
        if not self._has_rate:
            return np.arange(len(rows))
        before = np.concatenate([rows[:1] if self._last_row is None else self._last_row, rows[:-1]])
        # NaN differs from itself, and a run of it is held too.
        changed = ((rows != before) & ((rows == rows) | (before == before))).any(axis=1)
        steps_s = np.diff(times, prepend=self._last_stamp)
        apart = steps_s > self._held_s
        # Where the samples before it came densely, a 0 after a silence is still the same 0.
        follows_lone_sample = np.append(self._last_was_apart, apart[:-1])
        is_zero = (rows == ("0" if rows.dtype.kind == "U" else 0)).all(axis=1)
        resent = apart & (~is_zero | follows_lone_sample)
        self._last_was_apart = bool(apart[-1])
        self._last_row = rows[-1:]
        self._last_stamp = times[-1]
        return np.flatnonzero(changed | resent)

    def _texts(self, row: NDArray[Any]) -> list[str]:
        if row.dtype.kind == "U":
            # MATLAB sends the code 1 as the text 1.000000000000000.
            return [re.sub(r"^(-?\d+)\.0+$", r"\1", str(row[0]))] if row[0] else []
        if len(row) == 1:
            return [f"{row[0] + 0:.10g}"] if np.isfinite(row[0]) else []
        if all(self._labels):
            return [label for label, value in zip(self._labels, row, strict=True) if value and np.isfinite(value)]
        codes = [f"{value:.10g}" for value in row if abs(value) < _LARGEST_CODE]
        return [",".join(codes)] if codes and row.any() else []


def _marker_columns(labels: Sequence[str], channel: str | None) -> list[int]:
    if channel is not None:
        for column, label in enumerate(labels):
            if channel.casefold() in (label.casefold(), str(column + 1)):
                return [column]
        listed = ", ".join(label or str(column + 1) for column, label in enumerate(labels))
        raise RecordingError(f"The marker stream has no channel '{channel}'; choose from {listed}.")
    valued = [column for column, label in enumerate(labels) if _VALUE.search(label)]
    if len(valued) == 1:
        return valued
    return [column for column, label in enumerate(labels) if not _TIME.search(label)] or [0]
