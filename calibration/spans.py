"""Which stretches of the filtered signal count as imagery, and which as rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from bci_app.acquisition.files.recording import Cue
from bci_app.acquisition.markers import IMAGERY_S, REST
from bci_app.models.stream.filtering import RATE_HZ

CUE_RESPONSE_S = 0.5  # holds the brain's response to the picture, which self-paced control lacks
RECOVERY_S = 1.0  # the rhythms take this long to return after imagery
_UNMARKED_REST_S = 4.0  # with no rest marker, only the wait just before a cue is known to be rest


@dataclass(frozen=True)
class Span:
    """Samples `start` to `stop` of the filtered signal, and the cue that they follow."""

    start: int
    stop: int
    label: str
    onset_s: float
    rejected: bool = False

    @property
    def length(self) -> int:
        return self.stop - self.start


def _span(start_s: float, stop_s: float, cue: Cue) -> Span:
    return Span(round(start_s * RATE_HZ), round(stop_s * RATE_HZ), cue.label, cue.onset_s, cue.rejected)


def spans_of(cues: Sequence[Cue], end_s: float) -> list[Span]:
    """Return a span for every imagery cue, however short, and for every stretch of rest."""
    spans, busy_until_s = [], 0.0
    for i, cue in enumerate(cues):
        next_s = min(cues[i + 1].onset_s, end_s) if i + 1 < len(cues) else end_s
        if cue.label == REST:
            spans.append(_span(cue.onset_s + RECOVERY_S, next_s, cue))
        elif cue.is_imagery:
            if i == 0 or cues[i - 1].is_imagery:
                start_s = max(busy_until_s + RECOVERY_S, cue.onset_s - _UNMARKED_REST_S)
                spans.append(_span(start_s, cue.onset_s, Cue(start_s, REST)))
            busy_until_s = min(cue.onset_s + IMAGERY_S, next_s)
            spans.append(_span(min(cue.onset_s + CUE_RESPONSE_S, busy_until_s), busy_until_s, cue))
    return [span for span in spans if span.label != REST or span.length > 0]
