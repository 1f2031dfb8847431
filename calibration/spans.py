"""Which stretches of the filtered signal count as imagery, and which as rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bci_app.acquisition.files.recording import Cue
from bci_app.acquisition.markers import REST
from bci_app.calibration.paradigm import Timing
from bci_app.models.stream.filtering import RATE_HZ

# Holds the brain's response to the picture, which self-paced control lacks.
CUE_RESPONSE_S = 0.5
# The rhythms take this long to return after imagery.
RECOVERY_S = 1.0
# Less than a second says too little to learn from or to score as rest.
SHORTEST_LENGTH = 100
# With no rest marker, only the wait just before a cue is known to be rest.
_UNMARKED_REST_S = 4.0


@dataclass(frozen=True)
class Span:
    """A stretch of imagery or of rest.

    Attributes
    ----------
    start, stop : int
        Its samples in the filtered signal.
    label : str
        A class, ``rest`` or ``unknown``.
    onset_s : float
        The time of the cue that it follows.
    rejected : bool
        Whether the file marks it as spoiled.
    """

    start: int
    stop: int
    label: str
    onset_s: float
    rejected: bool = False

    @property
    def length(self) -> int:
        """Its number of samples."""
        return self.stop - self.start

    @property
    def start_s(self) -> float:
        """When it starts."""
        return self.start / RATE_HZ

    @property
    def end_s(self) -> float:
        """When it ends."""
        return self.stop / RATE_HZ

    def until(self, sample: int) -> Span:
        """Return the part of it before this sample."""
        return replace(self, start=min(self.start, sample), stop=min(self.stop, sample))


def spans_of(cues: Sequence[Cue], end_s: float, timing: Timing | None = None) -> list[Span]:
    """Return a span for every imagery cue, however short, and for every stretch of rest.

    Parameters
    ----------
    cues : sequence of Cue
        In time order.
    end_s : float
        When the signal ends.
    timing : Timing, optional
        Says how long imagery lasts.
    """
    imagery_s = (timing or Timing()).imagery_s
    spans = []
    busy_until_s = 0.0
    for i, cue in enumerate(cues):
        next_s = min(cues[i + 1].onset_s, end_s) if i + 1 < len(cues) else end_s
        if cue.label == REST:
            spans.append(_span(cue.onset_s + RECOVERY_S, next_s, cue))
        elif cue.is_imagery:
            if i == 0 or cues[i - 1].is_imagery:
                start_s = max(busy_until_s + RECOVERY_S, cue.onset_s - _UNMARKED_REST_S)
                spans.append(_span(start_s, cue.onset_s, Cue(start_s, REST)))
            busy_until_s = min(cue.onset_s + imagery_s, next_s)
            spans.append(_span(min(cue.onset_s + CUE_RESPONSE_S, busy_until_s), busy_until_s, cue))
    return [span for span in spans if span.label != REST or span.length > 0]


def pieces_of(rest: Span, timing: Timing) -> list[Span]:
    """Cut a stretch of rest into pieces of about a trial's length. One that is under a second gives none."""
    if rest.length < SHORTEST_LENGTH:
        return []
    trial_length = max(SHORTEST_LENGTH, round((timing.imagery_s - CUE_RESPONSE_S) * RATE_HZ))
    count = max(1, rest.length // trial_length)
    pieces = []
    for i in range(count):
        start = rest.start + i * rest.length // count
        stop = rest.start + (i + 1) * rest.length // count
        pieces.append(replace(rest, start=start, stop=stop, onset_s=start / RATE_HZ if i else rest.onset_s))
    return pieces


def _span(start_s: float, stop_s: float, cue: Cue) -> Span:
    return Span(round(start_s * RATE_HZ), round(stop_s * RATE_HZ), cue.label, cue.onset_s, cue.rejected)
