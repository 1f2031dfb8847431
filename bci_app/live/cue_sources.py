"""Keeping the program's own cues and a stream's apart, so that a sitting has one source of cues."""

import math

from bci_app.acquisition.chunks import Marker
from bci_app.acquisition.markers import NOTE_PREFIX, MarkerMeanings

_BUILT_IN_MEANINGS = MarkerMeanings()
_STREAM_NOTE = f"{NOTE_PREFIX}stream-marker "
# Trials that lie end to end are a little less than their length apart, at times.
_CUE_JITTER_S = 0.25


class OwnCue(str):
    """The text of a marker that the program gave. A source hands it back among the stream's markers."""


def with_class_names(markers: tuple[Marker, ...]) -> tuple[Marker, ...]:
    """Give the stream's cues their class names, so that a recording explains itself."""
    return tuple(Marker(marker.sample, _BUILT_IN_MEANINGS.cue(marker.text) or str(marker.text)) for marker in markers)


def with_own_cues(markers: tuple[Marker, ...]) -> tuple[Marker, ...]:
    """Turn the stream's markers into notes, which are recorded but never read as cues."""
    relabelled = []
    for marker in markers:
        prefix = "" if isinstance(marker.text, OwnCue) else _STREAM_NOTE
        relabelled.append(Marker(marker.sample, f"{prefix}{marker.text}"))
    return tuple(relabelled)


class StreamCues:
    """Names the cues of one unbroken stream. A class's marker that repeats within its trial becomes a note.

    Parameters
    ----------
    meanings : MarkerMeanings
    imagery_s : float
        The length of a trial.
    rate_hz : float
    """

    def __init__(self, meanings: MarkerMeanings, imagery_s: float, rate_hz: float) -> None:
        self._meanings = meanings
        self._trial_length = (imagery_s - _CUE_JITTER_S) * rate_hz
        self._last_label = ""
        self._last_sample = -math.inf

    def __call__(self, markers: tuple[Marker, ...]) -> tuple[Marker, ...]:
        """Relabel the next markers."""
        return tuple(map(self._relabelled, markers))

    def _relabelled(self, marker: Marker) -> Marker:
        label = self._meanings.cue(marker.text)
        as_note = Marker(marker.sample, f"{_STREAM_NOTE}{marker.text}")
        if label is None:
            # One that the user has mapped to "ignore" must not pass for a cue later.
            return as_note if self._meanings.maps(marker.text) else marker
        repeats = label == self._last_label and marker.sample - self._last_sample < self._trial_length
        self._last_label = label
        self._last_sample = marker.sample
        return as_note if repeats else Marker(marker.sample, label)
