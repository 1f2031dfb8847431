"""What was understood of a file, in the same words for the command line and the window."""

from collections import Counter
from dataclasses import dataclass

from bci_app.acquisition.channels import placement_advice
from bci_app.acquisition.files.recording import Recording
from bci_app.acquisition.markers import IGNORED, class_in_words, events_advice

_UNITS = {1e-3: "nanovolts", 1.0: "microvolts", 1e3: "millivolts", 1e6: "volts"}
_MOST_LISTED = 20


@dataclass(frozen=True)
class MarkerCount:
    """A marker's text as the file has it, how often it occurs, and its meaning, or None if nobody has said."""

    text: str
    count: int
    meaning: str | None


@dataclass(frozen=True)
class Survey:
    """What was understood of a recording.

    Attributes
    ----------
    name : str
    channels, ignored_channels : tuple of str
    rate_hz : float
    samples : int
    duration_s : float
    unit : str
        The unit that the values proved to have, once the file's own scale was applied and they were read as µV.
    gaps : int
        How many breaks the signal has.
    cues : dict
        The number of cues for each class, for rest and for pauses.
    rejected : int
        How many trials are not to be trained on.
    markers : tuple of MarkerCount
    marker_sources : tuple of str
        The columns, channels or streams that the markers came from.
    marker_choices, streams, variables : tuple of str
        What the options ``markers``, ``stream`` and ``variables`` can name in this file.
    notes : tuple of str
        What to know about the file, as sentences.
    has_imagery : bool
        Whether any cue starts imagery.
    advice : str
        Which option would give it labelled cues, if it has none.
    """

    name: str
    channels: tuple[str, ...]
    ignored_channels: tuple[str, ...]
    rate_hz: float
    samples: int
    duration_s: float
    unit: str
    gaps: int
    cues: dict[str, int]
    rejected: int
    markers: tuple[MarkerCount, ...]
    marker_sources: tuple[str, ...]
    marker_choices: tuple[str, ...]
    streams: tuple[str, ...]
    variables: tuple[str, ...]
    notes: tuple[str, ...]
    has_imagery: bool
    advice: str

    @classmethod
    def of(cls, recording: Recording) -> Survey:
        """Survey a recording that has been opened."""
        opened = recording.opened
        contents = opened.contents
        counts = Counter(cue.label for cue in recording.cues)
        return cls(
            name=recording.info.name,
            channels=recording.info.channels,
            ignored_channels=tuple(name for name in recording.raw.ch_names if name not in recording.good_channels),
            rate_hz=recording.info.rate_hz,
            samples=int(recording.raw.n_times),
            duration_s=recording.duration_s,
            unit=_UNITS.get(opened.unit_factor, f"units of {opened.unit_factor:g} microvolts"),
            # EDF fills up its last second, which breaks nothing.
            gaps=sum(stop < recording.raw.n_times for _, stop in recording.gaps),
            cues={label: counts[label] for label in dict.fromkeys([*recording.classes, *counts])},
            rejected=sum(cue.rejected for cue in recording.cues),
            markers=tuple(
                MarkerCount(text, count, opened.meaning(text)) for text, count in opened.marker_counts.items()
            ),
            marker_sources=tuple(opened.marker_sources),
            marker_choices=tuple(dict.fromkeys([*contents.marker_sources, *contents.marker_choices])),
            streams=tuple(contents.streams),
            variables=tuple(contents.variables),
            notes=tuple(_notes(recording)),
            has_imagery=any(cue.is_imagery for cue in recording.cues),
            advice=_advice(recording),
        )

    def facts(self) -> dict[str, str]:
        """Return each fact in words, by its heading. Facts with nothing to say are left out."""
        cues = [f"{count} {class_in_words(label)}" for label, count in self.cues.items()]
        ignored = [f"'{each.text}' ({each.count})" for each in self.markers if each.meaning in (None, IGNORED)]
        facts = {
            "Channels": f"{len(self.channels)}: {', '.join(self.channels)}",
            "Rate": f"{self.rate_hz:g} Hz",
            "Length": f"{self.duration_s:.1f} s, {self.samples:,} samples",
            "Unit": self.unit if self.unit == _UNITS[1.0] else f"{self.unit}, converted to microvolts",
            "Gaps": str(self.gaps or "none"),
            "Cues": (", ".join(cues) or "none") + (f" ({self.rejected} rejected)" if self.rejected else ""),
            "Markers from": ", ".join(self.marker_sources),
            "Ignored markers": _some(ignored),
            "Ignored channels": _some(list(self.ignored_channels)),
            "Other marker sources": _some([name for name in self.marker_choices if name not in self.marker_sources]),
            "Signal streams": ", ".join(self.streams) if len(self.streams) > 1 else "",
        }
        return {heading: text for heading, text in facts.items() if text}


def _notes(recording: Recording) -> list[str]:
    notes = list(recording.notes)
    if recording.info.simulated:
        notes.append("This is the simulated person, not real EEG.")
    if advice := placement_advice(recording.info.channels):
        notes.append(advice)
    return notes


def _advice(recording: Recording) -> str:
    if recording.labelled:
        return ""
    if any(cue.is_imagery for cue in recording.cues):
        return "The cues do not say their class; give the label file with --labels."
    advice = events_advice(recording.unknown_markers) or "; give an events table with --labels"
    return f"There are no imagery cues{advice}."


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more
