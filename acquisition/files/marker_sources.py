"""Finding a file's markers, and choosing where the cues are when several places hold some."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from bci_app.acquisition.files.contents import ChoiceError, Contents, Mark
from bci_app.acquisition.marker_channels import MarkerReader, trigger_columns
from bci_app.acquisition.markers import MarkerMeanings

ANNOTATIONS = "annotations"
# These say something about a marker, but not which it is: Emotiv's MarkerIndex, OpenViBE's Event Date.
ABOUT_A_MARKER = re.compile(r"index|date|duration|hardware|latency|count|time|marker.?type", re.IGNORECASE)
# Where MNE has summed several trigger lines into one channel, it has one of these names.
_SUMMED_TRIGGERS = ("STI 014", "STI101")
# A channel that changes more often than this holds a signal, not markers.
_MOST_CHANGES = 0.2


def column_markers(values: ArrayLike, label: str, rate_hz: float, meaning: MarkerMeanings) -> list[tuple[int, str]]:
    """Return the row and text of each marker in a column that has a value, or a blank, for every sample."""
    column = np.asarray(values)[:, None]
    markers = MarkerReader([label], rate_hz, from_start=True)(column, np.arange(len(column)) / rate_hz)
    rests_at_zero = [row for row, text in markers if text == "0"] == [0]
    return markers[1:] if rests_at_zero and not meaning.maps("0") else markers


def add_trigger_channels(contents: Contents, wanted: str | None, meaning: MarkerMeanings) -> None:
    """Add the markers of the recording's trigger channels, which are read only if the cues may be there."""
    raw = contents.raw
    triggers = [raw.ch_names[column] for column in trigger_columns(raw.ch_names, raw.get_channel_types())]
    contents.marker_choices += triggers
    if wanted is not None:
        names = [name for name in raw.ch_names if name.casefold() == wanted.casefold()]
    elif any(_cue_classes(marks, meaning) for marks in contents.marker_sources.values()):
        names = []
    else:
        summed = [name for name in triggers if name in _SUMMED_TRIGGERS]
        names = summed or [name for name in triggers if not ABOUT_A_MARKER.search(name)]
    for name in names:
        values = np.nan_to_num(raw.get_data([raw.ch_names.index(name)])[0])
        if np.abs(values).max() < 0.5:
            # MNE took the codes for microvolts.
            values = values * 1e6
        codes = values.round()
        if np.mean(np.diff(codes) != 0) < _MOST_CHANGES:
            markers = column_markers(codes, name, raw.info["sfreq"], meaning)
            contents.marker_sources[name] = [Mark(row / raw.info["sfreq"], text) for row, text in markers]


def choose_markers(
    name: str, sources: Mapping[str, list[Mark]], others: Sequence[str], wanted: str | None, meaning: MarkerMeanings
) -> list[str]:
    """Return the names of the sources to take markers from.

    Parameters
    ----------
    name : str
        The file, for errors.
    sources : mapping
        Each candidate's markers, by its name.
    others : sequence of str
        Further names that the user could give.
    wanted : str or None
        The user's choice.
    meaning : MarkerMeanings

    Returns
    -------
    list of str
        The user's choice, or else the only source with cues. If none has cues, all that hold any marker.

    Raises
    ------
    ChoiceError
        If the choice does not exist, or several sources hold cues that differ.
    """
    choices = list(dict.fromkeys([*sources, *others]))
    if wanted is not None:
        if found := [source for source in sources if source.casefold() == wanted.casefold()]:
            return found[:1]
        advice = f"choose from {quoted(choices)}" if choices else "it holds none at all"
        raise ChoiceError(f"{name} has no markers in '{wanted}'; {advice}.", "markers", choices)
    cued = {source: classes for source, marks in sources.items() if (classes := _cue_classes(marks, meaning))}
    if len(set(cued.values())) > 1:
        raise ChoiceError(f"{name} has cues in {quoted(list(cued))}; choose one with --markers.", "markers", choices)
    return list(cued)[:1] or [source for source, marks in sources.items() if marks]


def quoted(names: Sequence[str]) -> str:
    """Return names as a list in a sentence."""
    return ", ".join(f"'{name}'" for name in names)


def _cue_classes(marks: list[Mark], meaning: MarkerMeanings) -> tuple[str | None, ...]:
    return tuple(meaning(mark.text) for mark in marks if meaning.is_imagery(meaning(mark.text)))
