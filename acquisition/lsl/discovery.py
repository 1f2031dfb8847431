"""Finding LSL streams."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from bci_app.acquisition.chunks import MIN_RATE_HZ
from bci_app.acquisition.lsl.library import TIMEOUT_S, lsl, own_configuration
from bci_app.errors import StreamError
from bci_app.settings import Settings

# liblsl needs this long to hear from every stream.
SEARCH_S = 1.5
# A namesake or the marker stream may answer this much later than the stream itself.
_SETTLE_S = 0.6
_FORGET_S = 2.0
_POLL_S = 0.05
_MARKER_WORD = re.compile(r"markers?|annotations?", re.IGNORECASE)
_OWN_OUTPUTS = "bci-app-"


@dataclass(frozen=True)
class StreamSummary:
    """What a stream tells a search about itself. A `rate_hz` of 0 means that it sends only when something happens."""

    name: str
    type: str
    channel_count: int
    rate_hz: float
    host: str
    source_id: str
    is_text: bool

    @classmethod
    def of(cls, description: Any) -> StreamSummary:
        """Summarise one of pylsl's ``StreamInfo``."""
        return cls(
            name=description.name(),
            type=description.type(),
            channel_count=description.channel_count(),
            rate_hz=description.nominal_srate(),
            host=description.hostname(),
            source_id=description.source_id(),
            is_text=description.channel_format() == lsl().cf_string,
        )

    @property
    def is_markers(self) -> bool:
        """Whether it can only be a marker stream."""
        return self.is_text or self.rate_hz == 0 or bool(_MARKER_WORD.search(self.type))

    @property
    def is_signal(self) -> bool:
        """Whether it can be EEG. That is judged by rate, since amplifiers put all sorts of things in the type."""
        return self.rate_hz >= MIN_RATE_HZ and not self.is_markers

    def accompanies(self, signal: StreamSummary) -> bool:
        """Whether it is named as that signal's markers, like ``cap-markers`` or ``actiCHampMarkers-1234``."""
        stem, words = _MARKER_WORD.subn("", self.name)
        signal_stem, signal_words = _MARKER_WORD.subn("", signal.name)
        return words > signal_words and _letters(stem) == _letters(signal_stem)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


Found = tuple[StreamSummary, Any]


class StreamFinder:
    """Searches in the background, so that asking never blocks."""

    def __init__(self) -> None:
        self._resolver = lsl().ContinuousResolver(forget_after=_FORGET_S)

    def found(self) -> list[Found]:
        """Return each stream's summary and its pylsl description, by name."""
        pairs = [(StreamSummary.of(description), description) for description in self._resolver.results()]
        return sorted(pairs, key=lambda pair: (pair[0].name, pair[0].source_id))

    def streams(self) -> list[StreamSummary]:
        """Return each stream's summary, by name."""
        return [summary for summary, _ in self.found()]

    def wait_for(self, name: str | None) -> None:
        """Give all streams a moment to answer, and the one with this name or source ID a few seconds."""
        deadline_s = time.monotonic() + TIMEOUT_S
        time.sleep(_SETTLE_S)
        while name and time.monotonic() < deadline_s and not named(self.found(), name):
            time.sleep(_POLL_S)


def list_streams(wait_s: float = SEARCH_S) -> list[StreamSummary]:
    """Search for `wait_s` seconds, and return the streams that answered."""
    finder = StreamFinder()
    time.sleep(wait_s)
    return finder.streams()


def search_advice() -> str:
    """Return the end of a sentence that says what to do when no stream is found."""
    if own_configuration() is None and not Settings.load().local_network:
        return "start the headset's LSL program, or run 'bci-app streams --network on' if it is on another computer"
    return "start the headset's LSL program and check the firewall"


def named(found: Iterable[Found], name: str) -> list[Found]:
    """Return the streams that have this name or source ID."""
    return [(summary, description) for summary, description in found if name in (summary.name, summary.source_id)]


def only_one(namesakes: list[Found], name: str) -> Found:
    """Return the one stream of this name, or say how to choose among several."""
    if len(namesakes) > 1:
        ids = " or ".join(f"'{summary.source_id}' on {summary.host}" for summary, _ in namesakes)
        raise StreamError(f"{len(namesakes)} streams are named '{name}'; stop one, or give its source ID: {ids}.")
    return namesakes[0]


def choose_stream(found: list[Found], name: str) -> Found:
    """Return the EEG stream with this name or source ID, or raise a `StreamError` that says what there is."""
    namesakes = named(found, name)
    if signals := [pair for pair in namesakes if pair[0].is_signal]:
        return only_one(signals, name)
    if namesakes:
        summary = namesakes[0][0]
        content = "markers" if summary.is_markers else f"{summary.rate_hz:g} samples a second"
        raise StreamError(f"The stream '{name}' is not EEG: it has {content}.")
    if others := [f"'{summary.name}'" for summary, _ in found if summary.is_signal]:
        raise StreamError(f"No LSL stream is named '{name}'; choose from {', '.join(others)}.")
    raise StreamError(f"No LSL stream named '{name}' was found; {search_advice()}.")


def marker_streams(streams: Iterable[StreamSummary], signal: StreamSummary | None) -> list[str]:
    """Return the names of the streams that could give cues for a signal.

    The OpenBCI GUI's markers look like one channel of EEG, so any stream of one channel counts.
    """
    names = [
        stream.name
        for stream in streams
        if stream != signal
        and not stream.name.startswith(_OWN_OUTPUTS)
        and (stream.is_markers or stream.channel_count == 1 or _MARKER_WORD.search(stream.name))
    ]
    return list(dict.fromkeys(names))
