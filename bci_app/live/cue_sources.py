"""Keeping the program's own cues and a stream's apart, so that a sitting has one source of cues."""

from bci_app.acquisition.chunks import Marker
from bci_app.acquisition.markers import NOTE_PREFIX, MarkerMeanings

_BUILT_IN_MEANINGS = MarkerMeanings()


class OwnCue(str):
    """The text of a marker that the program gave. A source hands it back among the stream's markers."""


def with_stream_cues(markers: tuple[Marker, ...], meanings: MarkerMeanings = _BUILT_IN_MEANINGS) -> tuple[Marker, ...]:
    """Give the stream's cues their class names, so that a recording explains itself."""
    return tuple(Marker(marker.sample, meanings.cue(marker.text) or str(marker.text)) for marker in markers)


def with_own_cues(markers: tuple[Marker, ...]) -> tuple[Marker, ...]:
    """Turn the stream's markers into notes, which are recorded but never read as cues."""
    relabelled = []
    for marker in markers:
        prefix = "" if isinstance(marker.text, OwnCue) else f"{NOTE_PREFIX}stream-marker "
        relabelled.append(Marker(marker.sample, f"{prefix}{marker.text}"))
    return tuple(relabelled)
