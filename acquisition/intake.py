"""From a live sender's raw samples and time stamps to chunks in microvolts. Streams and boards share it."""

from collections import deque
from dataclasses import dataclass

from bci_app.acquisition.arrivals import ArrivalLog
from bci_app.acquisition.chunks import Chunk, Marker, Samples
from bci_app.acquisition.health import Health
from bci_app.acquisition.lsl.rate_check import JITTER_S, RateCheck, rate_fault
from bci_app.acquisition.lsl.stamps import Bridge, GapFinder, nearest
from bci_app.acquisition.ring import Ring
from bci_app.acquisition.units import UnitFinder

# A marker whose stamp is further than this from the signal's is on another clock.
_STAMP_MEMORY_S = 30
# Time to plug in a cable or press an electrode down, yet short enough to wait for.
_LONGEST_HOLD_S = 8


@dataclass(frozen=True)
class _WaitingMarker:
    """`stamp_s` is on the sender's clock, if known, and `happened_s` on ours."""

    text: str
    stamp_s: float | None
    happened_s: float


class Intake:
    """Bridges and finds lost samples, finds the unit, places markers, and keeps track of the sender's health.

    Parameters
    ----------
    subject : str
        What to call the sender in a sentence, such as ``The stream 'cap'``.
    rate_hz : float
        Its stated rate.
    now_s : float
        The time, on the clock that all other ``now_s`` are on.
    """

    def __init__(self, subject: str, rate_hz: float, now_s: float) -> None:
        self._subject = subject
        self._rate_hz = rate_hz
        self._arrivals = ArrivalLog(rate_hz, now_s)
        self._check_rate = RateCheck(rate_hz)
        self._bridge = Bridge(rate_hz)
        self._find_gaps = GapFinder(rate_hz)
        self._stamps = Ring(round(_STAMP_MEMORY_S * rate_hz), 1, float)
        self._markers: list[_WaitingMarker] = []
        self._other_clock = False
        self._unscaled: list[Chunk] = []
        self._units = UnitFinder(rate_hz)
        self._is_holding = True
        self._ready: deque[Chunk] = deque()

    def push(self, samples: Samples, stamps: Samples, now_s: float, clock_offset_s: float = 0.0) -> None:
        """Take what one read gave, which may be nothing.

        Parameters
        ----------
        samples : ndarray, shape (samples, channels)
            In any unit.
        stamps : ndarray, shape (samples,)
            Unsmoothed, in seconds.
        now_s : float
        clock_offset_s : float
            What to add to a stamp of this computer's to get our clock's time.
        """
        if len(stamps) == 0:
            self.note_wait()
            return
        self._arrivals.heard(len(stamps), float(stamps[-1]) + clock_offset_s, now_s)
        unsound = self._check_rate(stamps)
        samples, stamps, rows = self._bridge(samples.astype(float), stamps)
        gaps = {*self._find_gaps(stamps), *(int(rows.searchsorted(row)) for row in unsound)}
        earlier_factor = self._units.factor
        changed_unit = self._units.push(samples) != earlier_factor and not self._is_holding
        if changed_unit or self._arrivals.excess_rate_hz():
            gaps.add(0)
        self._stamps.extend(stamps[:, None])
        markers = self._place_markers(stamps[-1], now_s, clock_offset_s)
        starts = sorted({0, *gaps})
        for start, stop in zip(starts, [*starts[1:], len(samples)], strict=True):
            self._unscaled.append(Chunk(samples[start:stop], markers if stop == len(samples) else (), start in gaps))
        self._release_in_microvolts()

    def note_wait(self) -> None:
        """Note that the sender has kept a read waiting."""
        self._arrivals.heard_nothing()

    def add_marker(self, text: str, happened_s: float, stamp_s: float | None = None) -> None:
        """Put a marker on the sample of its stamp, or failing that on the one taken at `happened_s` on our clock."""
        self._markers.append(_WaitingMarker(text, stamp_s, happened_s))

    @property
    def has_chunk(self) -> bool:
        """Whether `pop` has something to give."""
        return bool(self._ready)

    def pop(self) -> Chunk | None:
        """Return the next chunk, if there is one."""
        return self._ready.popleft() if self._ready else None

    def health(self, now_s: float) -> Health:
        """Return the sender's state, as of the chunk that was popped last."""
        true_rate_hz = self._check_rate.true_rate_hz or self._arrivals.excess_rate_hz()
        fault = rate_fault(self._subject, true_rate_hz, self._rate_hz) if true_rate_hz else ""
        queued_s = sum(len(chunk.samples) for chunk in self._ready) / self._rate_hz
        return self._arrivals.health(now_s, fault, queued_s, self._other_clock)

    def _release_in_microvolts(self) -> None:
        """Hold the start back, because the unit can only be told from the signal, and loud noise misleads."""
        factor = self._units.factor or 1
        is_doubtful = factor != 1 and not self._units.is_confirmed
        needed_s = _LONGEST_HOLD_S if is_doubtful else 1
        self._is_holding = self._is_holding and self._stamps.count < round(needed_s * self._rate_hz)
        if not self._is_holding:
            self._ready.extend(Chunk(each.samples * factor, each.markers, each.after_gap) for each in self._unscaled)
            self._unscaled.clear()

    def _place_markers(self, newest_s: float, now_s: float, clock_offset_s: float) -> tuple[Marker, ...]:
        if not self._markers:
            return ()
        stamps = self._stamps.last(self._stamps.count)[:, 0]
        delay_s = self._arrivals.usual_delay_s
        # A small delay is the time in transit, and a large one is a difference between clocks.
        to_our_clock_s = clock_offset_s + (delay_s if abs(delay_s) > JITTER_S else 0.0)
        placed = []
        waiting = []
        for marker in self._markers:
            stamp_s = marker.stamp_s
            if stamp_s is None or abs(stamp_s - newest_s) > _STAMP_MEMORY_S:
                self._other_clock |= stamp_s is not None
                stamp_s = marker.happened_s - to_our_clock_s
            if stamp_s > newest_s and now_s - marker.happened_s < _STAMP_MEMORY_S:
                waiting.append(marker)
            else:
                placed.append(Marker(self._stamps.oldest + nearest(stamps, stamp_s), marker.text))
        self._markers = waiting
        return tuple(placed)
