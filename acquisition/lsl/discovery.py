"""Finding LSL streams."""

import time
from dataclasses import dataclass
from typing import Any

from bci_app.acquisition.chunks import MIN_RATE_HZ
from bci_app.acquisition.lsl.library import TIMEOUT_S, lsl, own_configuration
from bci_app.errors import StreamError
from bci_app.settings import Settings

SEARCH_S = 1.5  # liblsl needs this long to hear from every stream
_FORGET_S = 2.0
# A namesake or the marker stream may answer this much later than the stream itself.
_SETTLE_S = 0.6


@dataclass(frozen=True)
class StreamSummary:
    name: str
    type: str
    channel_count: int
    rate_hz: float
    host: str
    source_id: str
    is_text: bool

    @classmethod
    def of(cls, info: Any) -> "StreamSummary":
        is_text = info.channel_format() == lsl().cf_string
        return cls(
            info.name(),
            info.type(),
            info.channel_count(),
            info.nominal_srate(),
            info.hostname(),
            info.source_id(),
            is_text,
        )

    @property
    def is_signal(self) -> bool:
        """Judged by rate, since amplifiers put all sorts of things in the type."""
        return self.rate_hz >= MIN_RATE_HZ and not self.is_text

    @property
    def is_markers(self) -> bool:
        return self.is_text or self.rate_hz == 0

    def accompanies(self, signal: "StreamSummary") -> bool:
        named_after = self.name.lower() in {
            f"{signal.name}{end}".lower() for end in ("-annotations", "-markers", "markers")
        }
        return self.is_markers and named_after


class StreamFinder:
    """Searches in the background, so that asking never blocks."""

    def __init__(self) -> None:
        self._resolver = lsl().ContinuousResolver(forget_after=_FORGET_S)

    def found(self) -> list[tuple[StreamSummary, Any]]:
        pairs = [(StreamSummary.of(info), info) for info in self._resolver.results()]
        return sorted(pairs, key=lambda pair: (pair[0].name, pair[0].source_id))

    def streams(self) -> list[StreamSummary]:
        return [summary for summary, _ in self.found()]

    def wait_for(self, names: set[str]) -> None:
        """Return once streams with all these names or source IDs are found, or after a few seconds."""
        deadline_s = time.monotonic() + TIMEOUT_S
        time.sleep(_SETTLE_S)
        while time.monotonic() < deadline_s:
            if names <= {key for stream in self.streams() for key in (stream.name, stream.source_id)}:
                return
            time.sleep(0.05)


def list_streams(wait_s: float = SEARCH_S) -> list[StreamSummary]:
    finder = StreamFinder()
    time.sleep(wait_s)
    return finder.streams()


def search_advice() -> str:
    if own_configuration() is None and not Settings.load().local_network:
        return "start the headset's LSL program, or run 'bci-app streams --network on' if it is on another computer"
    return "start the headset's LSL program and check the firewall"


def choose_stream(found: list[tuple[StreamSummary, Any]], name: str) -> tuple[StreamSummary, Any]:
    """Pick the signal stream with this name or source ID."""
    named = [pair for pair in found if name in (pair[0].name, pair[0].source_id)]
    signals = [pair for pair in named if pair[0].is_signal]
    if len(signals) > 1:
        ids = " or ".join(f"'{summary.source_id}' on {summary.host}" for summary, _ in signals)
        raise StreamError(f"{len(signals)} streams are named '{name}'; stop one, or give its source ID: {ids}.")
    if signals:
        return signals[0]
    if named:
        raise StreamError(f"The stream '{name}' is not EEG: it has {named[0][0].rate_hz:g} samples a second.")
    if others := [f"'{summary.name}'" for summary, _ in found if summary.is_signal]:
        raise StreamError(f"No LSL stream is named '{name}'; choose from {', '.join(others)}.")
    raise StreamError(f"No LSL stream named '{name}' was found; {search_advice()}.")
