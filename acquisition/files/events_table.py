"""Tables that list a recording's events, one a row, such as BIDS's events.tsv."""

import re
from pathlib import Path

import numpy as np

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.files.contents import Contents, Mark
from bci_app.acquisition.files.marker_sources import ABOUT_A_MARKER
from bci_app.acquisition.files.tables import MARKER, read_table
from bci_app.acquisition.lsl.stamps import GAP_S
from bci_app.errors import RecordingError

_ONSET = re.compile(r"onset", re.IGNORECASE)
_TIME = re.compile(r"time", re.IGNORECASE)
_SAMPLE = re.compile(r"sample|latency", re.IGNORECASE)


def read_events_table(path: Path, contents: Contents, name: str, wanted: str | None) -> dict[str, list[Mark]]:
    """Return the markers in each column of an events table that may hold some, by its title.

    Parameters
    ----------
    path : Path
    contents : Contents
        The recording that the events belong to. If it has time stamps, onsets are read on their clock.
    name : str
        That recording's name, for errors.
    wanted : str or None
        A column that the user chose, whatever its title.
    """
    table = read_table(path)
    timed = next((column for column in map(table.column, (_ONSET, _TIME)) if column is not None), None)
    counted = table.column(_SAMPLE)
    column = counted if timed is None else timed
    if column is None:
        raise RecordingError(f"{path.name} is not an events table: it needs a column named onset, time or sample.")
    onsets = table.numbers(column) if timed is None else table.seconds(column)
    if not np.isfinite(onsets).all():
        raise RecordingError(f"{path.name} has no onset in data row {np.isfinite(onsets).argmin() + 1}.")
    places = _place_rows(onsets, contents) if timed is None else _place_times(onsets, contents)
    if None in places:
        outside = f"sample {onsets[places.index(None)]:g}" if timed is None else f"{onsets[places.index(None)]:g} s"
        raise RecordingError(f"{path.name} has an event at {outside}, but {name} {_extent(contents)}.")

    titles = {title: i for i, title in enumerate(table.header or ()) if title and i not in (timed, counted)}
    chosen = [title for title in titles if wanted and title.casefold() == wanted.casefold()]
    likely = [title for title in titles if _names_markers(title)]
    if not titles:
        raise RecordingError(f"{path.name} has onsets but no column named trial_type, marker or label.")
    contents.marker_choices = list(titles)
    return {
        title: [
            Mark(place.onset_s, str(text), rejected=place.rejected)
            for place, text in zip(places, table.texts(titles[title]), strict=True)
            if place and text
        ]
        for title in chosen or likely or [title for title in titles if not ABOUT_A_MARKER.search(title)]
    }


def _names_markers(title: str) -> bool:
    is_marker = bool(MARKER.search(title)) or title.lower() in ("type", "value", "code")
    return is_marker and not ABOUT_A_MARKER.search(title)


def _place_rows(rows: Samples, contents: Contents) -> list[Mark | None]:
    marks = [contents.mark_at_row(row, "") for row in rows]
    return [
        mark if row >= 0 and mark.onset_s < contents.raw.duration else None
        for row, mark in zip(rows, marks, strict=True)
    ]


def _place_times(onsets_s: Samples, contents: Contents) -> list[Mark | None]:
    clock = contents.clock
    if clock is None:
        return [Mark(float(onset_s), "") if 0 <= onset_s < contents.raw.duration else None for onset_s in onsets_s]
    # Onsets are on the stamps' clock unless only counting from the first sample puts them all inside the recording.
    first_s = clock.stamps[0]
    if all(map(clock.covers, onsets_s + first_s)):
        if not all(map(clock.covers, onsets_s)):
            onsets_s = onsets_s + first_s
        elif abs(first_s) > GAP_S:
            contents.notes.append(
                f"The signal's times start at {first_s:g} s, and the events' onsets were read on that same clock; "
                "if they count from the first sample, give them in a column named sample."
            )
    return [clock.mark_at_time(onset_s, "") if clock.covers(onset_s) else None for onset_s in onsets_s]


def _extent(contents: Contents) -> str:
    if contents.clock is None:
        return f"lasts {contents.raw.duration:g} s"
    return f"runs from {contents.clock.stamps[0]:.10g} to {contents.clock.stamps[-1]:.10g} s"
