"""How old a live source's samples are, how often it sends, and whether it is sound."""

import math
from collections import deque
from dataclasses import dataclass

from bci_app.acquisition.lsl.rate_check import JITTER_S, RATE_TOLERANCE

# Leaves time to release the keys within half a second of a missed push.
GRACE_S = 0.35
# A longer wait is a stall, however regularly it comes.
LONGEST_CADENCE_S = 1.5
# A sender's cadence is mentioned to the user from here on.
_NOTICEABLE_CADENCE_S = 0.2
_CADENCE_MEMORY_S = 8.0
# One push can arrive in several pieces.
_SAME_PUSH_S = 0.01
# Two long waits are bad luck, and three are a habit.
_WAITS_FOR_A_HABIT = 3
# How fast an amplifier's clock may run away from the computer's without its samples seeming to age.
_CLOCK_DRIFT = 0.025
# Stamps this close to the computer's clock are taken to be on it.
_SAME_CLOCK_S = 60.0
_STEADY_S = 1.5
# A sender that gains less than this in `_STEADY_S` is not catching up.
_CATCHING_UP_S = 0.03
# No amplifier misstates its rate by more than twice. What comes faster, with stamps to match, is a recording.
_PLAYBACK_SPEED = 2.5
_FEWEST_PACE_S = 5.0


@dataclass(frozen=True)
class Health:
    """The state of a live source at one moment. The default is a sound source.

    Attributes
    ----------
    age_s : float
        How old the newest sample is.
    silence_s : float
        How long nothing has arrived.
    cadence_s : float
        How long the sender usually waits between pushes.
    fault : str
        Why the signal cannot be decoded, as a sentence, or empty.
    starting : bool
        Whether too few pushes have come to tell the cadence.
    markers_on_other_clock : bool
        Whether markers have come whose stamps do not fit the signal's.
    """

    age_s: float = 0.0
    silence_s: float = 0.0
    cadence_s: float = 0.0
    fault: str = ""
    starting: bool = False
    markers_on_other_clock: bool = False

    @property
    def patience_s(self) -> float:
        """The greatest age at which a sample may give or hold a command."""
        return (LONGEST_CADENCE_S if self.starting else self.cadence_s) + GRACE_S

    @property
    def is_stalled(self) -> bool:
        """Whether a push has been missed."""
        return self.silence_s > self.patience_s

    @property
    def fresh_s(self) -> float:
        """How many of the newest seconds of signal may give commands."""
        return 0.0 if self.fault else max(0.0, self.patience_s - self.age_s)

    @property
    def problem(self) -> str:
        """Why there can be no command now, as a sentence, or empty."""
        if self.is_stalled:
            return "No samples are arriving; check the headset and its program."
        if self.fault:
            return self.fault
        if not self.fresh_s:
            return "The samples arrive too late to act on; if that lasts, restart the headset's program."
        return ""

    @property
    def delay_note(self) -> str:
        """What a slow sender costs, as a sentence, or empty."""
        if self.cadence_s < _NOTICEABLE_CADENCE_S:
            return ""
        return (
            f"The headset's program sends every {self.cadence_s:.1f} s, which delays commands by up to that long; "
            "set it to send more often if you can."
        )

    @property
    def marker_note(self) -> str:
        """What is amiss with the markers, as a sentence, or empty."""
        if not self.markers_on_other_clock:
            return ""
        return "The markers are stamped on another clock than the signal, so they are placed by when they arrive."


class ArrivalLog:
    """Works out a source's `Health` from when its samples arrive. All times are in seconds, on one clock.

    A sample's age is told in two ways, and the greater counts. Its stamp tells it, if the sender stamps samples when
    they are taken. If the sender stamps them when they are sent, the sample count tells it: a stream that is behind
    its count and gaining is sending old samples, and one that stays behind has lost some.

    Parameters
    ----------
    rate_hz : float
        The stated rate.
    now_s : float
        When the source was opened.
    """

    def __init__(self, rate_hz: float, now_s: float) -> None:
        self._rate_hz = rate_hz
        self._opened_s = now_s
        self._arrived_s = now_s
        self._count = 0
        self._waited = False
        self._waits: deque[tuple[float, float]] = deque()
        self._lags: deque[tuple[float, float]] = deque()
        self._first_lag: tuple[float, float] | None = None
        self._usual_lag_s = math.inf
        self._usual_delay_s = math.inf
        self._newest_stamp_s = -math.inf
        self._age_on_arrival_s = 0.0
        self._cadence_s = 0.0
        self._pushes = 0

    def heard_nothing(self) -> None:
        """Note a read that came back empty. Only then was the wait the sender's, and not the reader's."""
        self._waited = True

    def heard(self, count: int, newest_stamp_s: float, now_s: float) -> None:
        """Note that `count` samples have arrived."""
        wait_s = now_s - self._arrived_s
        self._arrived_s = now_s
        self._count += count
        self._pushes += wait_s > _SAME_PUSH_S
        self._follow_cadence(wait_s if self._waited else 0.0, now_s)
        self._waited = False
        set_back_s = self._newest_stamp_s + count / self._rate_hz - newest_stamp_s
        if set_back_s > JITTER_S:
            # The sender's clock was set back, which makes no sample older.
            self._usual_delay_s += set_back_s
        self._newest_stamp_s = newest_stamp_s
        by_stamp_s = self._age_by_stamp(now_s - newest_stamp_s, wait_s)
        by_count_s = self._age_by_count(now_s - self._count / self._rate_hz, wait_s, now_s)
        self._age_on_arrival_s = max(by_stamp_s, by_count_s)

    def health(self, now_s: float, fault: str = "") -> Health:
        """Return the state now, with a `fault` that was found in another way."""
        silence_s = now_s - self._arrived_s
        signal_s = self._count / self._rate_hz
        starting = self._pushes <= _WAITS_FOR_A_HABIT and signal_s < _CADENCE_MEMORY_S
        return Health(self._age_on_arrival_s + silence_s, silence_s, self._cadence_s, fault, starting)

    @property
    def usual_delay_s(self) -> float:
        """How much later than its stamp a sample arrives when nothing holds it up."""
        return self._usual_delay_s

    def excess_rate_hz(self) -> float | None:
        """Return the rate at which samples arrive, if it is too high. Stamps made by counting hide that."""
        if self._first_lag is None or self._arrived_s - self._first_lag[0] < _FEWEST_PACE_S:
            return None
        elapsed_s = self._arrived_s - self._first_lag[0]
        gained_s = self._first_lag[1] - self._lags[-1][1]
        speed = 1 + gained_s / elapsed_s
        too_fast = gained_s > RATE_TOLERANCE * elapsed_s + JITTER_S
        return speed * self._rate_hz if too_fast and speed < _PLAYBACK_SPEED else None

    def _follow_cadence(self, wait_s: float, now_s: float) -> None:
        if 0 < wait_s <= LONGEST_CADENCE_S:
            self._waits.append((now_s, wait_s))
        while self._waits and self._waits[0][0] < now_s - _CADENCE_MEMORY_S:
            self._waits.popleft()
        lengths_s = sorted((length_s for _, length_s in self._waits), reverse=True)
        self._cadence_s = lengths_s[_WAITS_FOR_A_HABIT - 1] if len(lengths_s) >= _WAITS_FOR_A_HABIT else 0.0

    def _age_by_stamp(self, delay_s: float, wait_s: float) -> float:
        if math.isinf(self._usual_delay_s) and 0 < delay_s < _SAME_CLOCK_S:
            # The sender may be behind already. Some stamp a push with the time of its first sample.
            self._usual_delay_s = LONGEST_CADENCE_S
        if delay_s - self._usual_delay_s < GRACE_S:
            self._usual_delay_s = min(delay_s, self._usual_delay_s + _CLOCK_DRIFT * wait_s)
        return delay_s - self._usual_delay_s

    def _age_by_count(self, lag_s: float, wait_s: float, now_s: float) -> float:
        if self._first_lag is None or (now_s - self._opened_s < _STEADY_S and lag_s < self._first_lag[1]):
            self._first_lag = (now_s, lag_s)
        if lag_s - self._usual_lag_s < GRACE_S:
            self._usual_lag_s = min(lag_s, self._usual_lag_s + _CLOCK_DRIFT * wait_s)
        if wait_s > LONGEST_CADENCE_S:
            self._lags.clear()
        self._lags.append((now_s, lag_s))
        if self._lags[0][0] < now_s - 2 * _STEADY_S:
            earlier = [lag for at_s, lag in self._lags if at_s < now_s - _STEADY_S]
            later = [lag for at_s, lag in self._lags if at_s >= now_s - _STEADY_S]
            if min(later) > min(earlier) - _CATCHING_UP_S:
                self._usual_lag_s = max(self._usual_lag_s, min(earlier + later))
            while self._lags[0][0] < now_s - _STEADY_S:
                self._lags.popleft()
        return lag_s - self._usual_lag_s - JITTER_S / 2
