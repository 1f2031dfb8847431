"""Working out a live source's `Health` from when its samples arrive. All times are in seconds, on one clock."""

import math
from bisect import insort
from collections import deque

from bci_app.acquisition.health import GRACE_S, LONGEST_CADENCE_S, Health
from bci_app.acquisition.lsl.rate_check import JITTER_S, RATE_TOLERANCE

_CADENCE_MEMORY_S = 8.0
# One push can arrive in several pieces.
_SAME_PUSH_S = 0.01
# Two long waits are bad luck, and three are a habit.
_WAITS_FOR_A_HABIT = 3

# How fast an amplifier's clock may run away from the computer's without its samples seeming to age.
_CLOCK_DRIFT = 0.025
# Stamps this close to the computer's clock are taken to be on it.
_SAME_CLOCK_S = 60.0
# A sender that gains less than `_CATCHING_UP_S` in `_STEADY_S` is not catching up.
_STEADY_S = 1.5
_CATCHING_UP_S = 0.03
# No amplifier misstates its rate by more than twice. What comes faster, with stamps to match, is a recording.
_PLAYBACK_SPEED = 2.5
_FEWEST_PACE_S = 5.0


class _Cadence:
    """How long a sender usually waits between pushes."""

    def __init__(self) -> None:
        self._waits: deque[tuple[float, float]] = deque()
        self._sorted_s: list[float] = []
        self.length_s = 0.0

    def update(self, wait_s: float, now_s: float) -> None:
        if 0 < wait_s <= LONGEST_CADENCE_S:
            self._waits.append((now_s, wait_s))
            insort(self._sorted_s, wait_s)
        while self._waits and self._waits[0][0] < now_s - _CADENCE_MEMORY_S:
            self._sorted_s.remove(self._waits.popleft()[1])
        self.length_s = self._sorted_s[-_WAITS_FOR_A_HABIT] if len(self._sorted_s) >= _WAITS_FOR_A_HABIT else 0.0


def _followed(usual_s: float, latest_s: float, wait_s: float) -> float:
    """Return the usual delay after one more: it falls at once, and rises only as slowly as clocks drift."""
    is_late = latest_s - usual_s >= GRACE_S
    return usual_s if is_late else min(latest_s, usual_s + _CLOCK_DRIFT * wait_s)


class _AgeByStamp:
    """A sample's age, if the sender stamps it when it is taken."""

    def __init__(self) -> None:
        self._newest_stamp_s = -math.inf
        self.usual_delay_s = math.inf

    def update(self, newest_stamp_s: float, signal_s: float, wait_s: float, now_s: float) -> float:
        set_back_s = self._newest_stamp_s + signal_s - newest_stamp_s
        if set_back_s > JITTER_S:
            # The sender's clock was set back, which makes no sample older.
            self.usual_delay_s += set_back_s
        self._newest_stamp_s = newest_stamp_s
        delay_s = now_s - newest_stamp_s
        if math.isinf(self.usual_delay_s) and 0 < delay_s < _SAME_CLOCK_S:
            # The sender may be behind already. Yet some stamp a whole push with the time of its first sample.
            self.usual_delay_s = LONGEST_CADENCE_S
        self.usual_delay_s = _followed(self.usual_delay_s, delay_s, wait_s)
        return delay_s - self.usual_delay_s


class _AgeByCount:
    """A sample's age, if the sender stamps it when it is sent.

    The *lag* is the time, less the signal received. A stream whose lag has risen and is falling again is sending old
    samples. One whose lag stays up has lost some.
    """

    def __init__(self, now_s: float) -> None:
        self._opened_s = now_s
        self._lags: deque[tuple[float, float]] = deque()
        self._usual_lag_s = math.inf
        self._first_s = now_s
        self._first_lag_s = math.inf

    def update(self, lag_s: float, wait_s: float, now_s: float) -> float:
        is_early = now_s - self._opened_s < _STEADY_S or math.isinf(self._first_lag_s)
        if is_early and lag_s < self._first_lag_s:
            self._first_s = now_s
            self._first_lag_s = lag_s
        self._usual_lag_s = _followed(self._usual_lag_s, lag_s, wait_s)
        if wait_s > LONGEST_CADENCE_S:
            self._lags.clear()
        self._lags.append((now_s, lag_s))
        if self._lags[0][0] < now_s - 2 * _STEADY_S:
            self._write_off_losses(now_s - _STEADY_S)
        return lag_s - self._usual_lag_s - JITTER_S / 2

    def _write_off_losses(self, middle_s: float) -> None:
        earlier_s = min(lag_s for at_s, lag_s in self._lags if at_s < middle_s)
        later_s = min(lag_s for at_s, lag_s in self._lags if at_s >= middle_s)
        if later_s > earlier_s - _CATCHING_UP_S:
            self._usual_lag_s = max(self._usual_lag_s, min(earlier_s, later_s))
        while self._lags[0][0] < middle_s:
            self._lags.popleft()

    def excess_speed(self) -> float | None:
        """Return how many times faster than stated the samples have come since the start, if that is too fast."""
        if not self._lags:
            return None
        latest_s, lag_s = self._lags[-1]
        elapsed_s = latest_s - self._first_s
        gained_s = self._first_lag_s - lag_s
        if elapsed_s < _FEWEST_PACE_S or gained_s <= RATE_TOLERANCE * elapsed_s + JITTER_S:
            return None
        speed = 1 + gained_s / elapsed_s
        return speed if speed < _PLAYBACK_SPEED else None


class ArrivalLog:
    """Follows a sender's cadence and the age of its samples.

    Nothing says how a sender stamps its samples, so their age is told both from their stamps and from their count, and
    the greater one holds.

    Parameters
    ----------
    rate_hz : float
        The stated rate.
    now_s : float
        When the source was opened.
    """

    def __init__(self, rate_hz: float, now_s: float) -> None:
        self._rate_hz = rate_hz
        self._cadence = _Cadence()
        self._by_stamp = _AgeByStamp()
        self._by_count = _AgeByCount(now_s)
        self._arrived_s = now_s
        self._age_on_arrival_s = 0.0
        self._count = 0
        self._pushes = 0
        self._waited = False

    def heard_nothing(self) -> None:
        """Note a read that had to wait. Only then was the wait the sender's, and not the reader's."""
        self._waited = True

    def heard(self, count: int, newest_stamp_s: float, now_s: float) -> None:
        """Note that `count` samples have arrived."""
        wait_s = now_s - self._arrived_s
        self._arrived_s = now_s
        self._count += count
        self._pushes += wait_s > _SAME_PUSH_S
        self._cadence.update(wait_s if self._waited else 0.0, now_s)
        self._waited = False
        by_stamp_s = self._by_stamp.update(newest_stamp_s, count / self._rate_hz, wait_s, now_s)
        by_count_s = self._by_count.update(now_s - self._count / self._rate_hz, wait_s, now_s)
        self._age_on_arrival_s = max(by_stamp_s, by_count_s)

    def health(self, now_s: float, fault: str, queued_s: float, markers_on_other_clock: bool) -> Health:
        """Return the state now, with what was found in other ways. `queued_s` of newer signal is yet to be read."""
        silence_s = now_s - self._arrived_s
        starting = self._pushes <= _WAITS_FOR_A_HABIT and self._count / self._rate_hz < _CADENCE_MEMORY_S
        age_s = self._age_on_arrival_s + silence_s + queued_s
        return Health(age_s, silence_s, self._cadence.length_s, fault, starting, markers_on_other_clock)

    @property
    def usual_delay_s(self) -> float:
        """How much later than its stamp a sample arrives when nothing holds it up."""
        return self._by_stamp.usual_delay_s

    def excess_rate_hz(self) -> float | None:
        """Return the rate at which samples arrive, if it is too high. Stamps made by counting hide that."""
        speed = self._by_count.excess_speed()
        return speed * self._rate_hz if speed else None
