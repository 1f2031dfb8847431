"""The practice game: steer a cursor to a target with the decoder's continuous evidence, as in BCI2000's task."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bci_app.acquisition.markers import PAUSE, REST
from bci_app.calibration.profiles.profile import Profile
from bci_app.control.controller import Decision
from bci_app.live.messages import Event
from bci_app.live.practice_levels import crossing_s, next_level, typical_lead
from bci_app.live.progress import Tally

ROUND_COUNT = 3
TARGET_RADIUS = 0.2
_TARGETS_PER_ROUND = 10
# With these, what is learned as rest has been as busy to look at as imagery.
_REST_TRIALS_PER_ROUND = 2
# With the settling and the breaks, this many take a minute.
_CHECK_TARGETS = 8
# A decision covers the last 2 s, so until then it says more about the break than about the target.
_START_S = 1.5
_BREAK_S = 2.5
_ROUND_BREAK_S = 6.0
# However strong the evidence, a trial lasts long enough to learn from.
_QUICKEST_CROSSING_S = 1.5
# A target is missed after this many times the usual crossing.
_PATIENCE = 2.2


@dataclass(frozen=True)
class PracticeState(Event):
    """What to draw.

    Attributes
    ----------
    target : str or None
        The label to steer to, or None in a break. ``rest`` asks for no imagery, and is scored only in a switch.
    cursor : tuple of float
        Right and up, each from -1 to 1.
    places : dict
        Where each label's target lies.
    pulls : dict
        How near the cursor is to each label's target. They add up to 1.
    last_hit : bool or None
        How the trial before this break ended, if it was scored.
    tally : Tally
        The score so far.
    round, round_count : int
        The first round is 1.
    level : int
    time_left : float
        The share of this trial's time that remains.
    message : str
        What to tell the person in a break.
    done : bool
    """

    target: str | None
    cursor: tuple[float, float]
    places: dict[str, tuple[float, float]]
    pulls: dict[str, float]
    last_hit: bool | None
    tally: Tally
    round: int
    round_count: int
    level: int
    time_left: float
    message: str
    done: bool

    @property
    def hits(self) -> int:
        """The targets reached."""
        return self.tally.hits

    @property
    def attempts(self) -> int:
        """The targets scored."""
        return self.tally.attempts


class PracticeGame:
    """Keeps time by the decisions that it is given.

    Each label's probability is added up over a trial. The cursor moves towards the label that leads, and arrives once
    that label is far enough ahead of all others.

    Parameters
    ----------
    profile : Profile
    level : int
        The first round's. Each later round's follows from the hits.
    mark : callable
        Is given each marker as it begins: a target, ``rest`` or ``pause``.
    check : bool
        Whether to play one short round, in which every trial lasts as long as in a calibration.
    seed : int, optional
    """

    def __init__(
        self, profile: Profile, level: int, mark: Callable[[str], None], check: bool = False, seed: int | None = None
    ) -> None:
        self._paradigm = profile.paradigm
        self._labels = profile.paradigm.labels
        self._places = _places(profile)
        self._typical_lead = typical_lead(profile)
        self._level = level
        self._mark = mark
        self._check = check
        self._rng = np.random.default_rng(seed)
        self._round = 1
        self._targets = self._shuffled_targets()
        self._target: str | None = None
        self._totals = np.zeros(len(self._labels))
        self._tally = Tally(len(self._labels))
        self._round_hits: list[bool] = []
        self._last_hit: bool | None = None
        self._message = "Rest while the decoder aligns to today's signal."
        self._done = False
        self._time_s: float | None = None
        self._phase_s = 0.0
        self._break_s = 0.0

    @property
    def state(self) -> PracticeState:
        """What to draw now."""
        pulls = np.maximum(0, 1 - (self._totals.max() - self._totals))
        pulls /= pulls.sum()
        right, up = (pulls @ [self._places[label] for label in self._labels]).tolist()
        return PracticeState(
            target=self._target,
            cursor=(right, up),
            places=self._places,
            pulls=dict(zip(self._labels, pulls.tolist(), strict=True)),
            last_hit=self._last_hit,
            tally=self._tally,
            round=self._round,
            round_count=self._round_count,
            level=self._level,
            time_left=max(0.0, 1 - self._phase_s / self._limit_s) if self._target else 0.0,
            message=self._message,
            done=self._done,
        )

    def advance(self, decision: Decision) -> None:
        """Take the next decision."""
        if self._done:
            return
        if decision.signal != "ok":
            self.interrupt()
            return
        if self._time_s is None:
            self._mark(REST)
            self._time_s = decision.time_s
        elapsed_s = decision.time_s - self._time_s
        self._time_s = decision.time_s
        self._phase_s += elapsed_s
        if self._target:
            self._steer(self._target, decision, elapsed_s)
        elif self._phase_s >= self._break_s:
            self._next_target()

    def interrupt(self) -> None:
        """Wait for a sound signal. A target that this cuts short is not scored, and comes again later."""
        if self._time_s is None or self._done:
            return
        if self._target:
            self._targets.insert(int(self._rng.integers(len(self._targets) + 1)), self._target)
        self._mark(PAUSE)
        self._time_s = None
        self._last_hit = None
        self._begin_break(_BREAK_S, "Waiting for a clean signal. Keep still.")

    @property
    def _round_count(self) -> int:
        return 1 if self._check else ROUND_COUNT

    @property
    def _has_fixed_length(self) -> bool:
        return self._check or self._target not in self._labels

    @property
    def _limit_s(self) -> float:
        if self._has_fixed_length:
            return self._paradigm.timing.imagery_s
        return _START_S + _PATIENCE * crossing_s(self._level)

    def _shuffled_targets(self) -> deque[str]:
        wanted = _CHECK_TARGETS if self._check else _TARGETS_PER_ROUND
        targets = list(self._labels) * math.ceil(wanted / len(self._labels))
        if not (self._check or self._paradigm.is_switch):
            targets += [REST] * _REST_TRIALS_PER_ROUND
        return deque(self._rng.permutation(targets).tolist())

    def _next_target(self) -> None:
        self._target = self._targets.popleft()
        self._totals = np.zeros(len(self._labels))
        self._phase_s = 0.0
        self._last_hit = None
        self._message = ""
        self._mark(self._target)

    def _steer(self, target: str, decision: Decision, elapsed_s: float) -> None:
        if self._phase_s > _START_S:
            speeds = _shares(decision, self._labels) / (self._typical_lead * crossing_s(self._level))
            self._totals += elapsed_s * speeds / max(1.0, np.ptp(speeds) * _QUICKEST_CROSSING_S)
        second, first = np.sort(self._totals)[-2:]
        arrived = first - second >= 1 and not self._has_fixed_length
        if not arrived and self._phase_s < self._limit_s:
            return
        if target in self._labels:
            leader = self._labels[int(self._totals.argmax())]
            self._last_hit = bool(leader == target and (arrived or self._check))
            self._round_hits.append(self._last_hit)
            self._tally = self._tally.plus(self._last_hit, self._phase_s + _BREAK_S)
        self._mark(REST)
        if self._targets:
            self._begin_break(_BREAK_S, "")
        else:
            self._end_round()

    def _end_round(self) -> None:
        score = f"Round {self._round}: {sum(self._round_hits)} of {len(self._round_hits)}."
        if not self._check:
            self._level = next_level(self._level, sum(self._round_hits) / len(self._round_hits))
        self._done = self._round == self._round_count
        self._begin_break(_ROUND_BREAK_S, "" if self._done else f"{score} Next comes level {self._level}.")
        if not self._done:
            self._round += 1
            self._round_hits = []
            self._targets = self._shuffled_targets()

    def _begin_break(self, duration_s: float, message: str) -> None:
        self._target = None
        self._phase_s = 0.0
        self._break_s = duration_s
        self._message = message


def _places(profile: Profile) -> dict[str, tuple[float, float]]:
    """A switch's rest lies opposite its class."""
    places = {task.name: task.direction for task in profile.paradigm.tasks}
    if profile.paradigm.is_switch:
        right, up = profile.paradigm.tasks[0].direction
        places[REST] = (-right, -up)
    return places


def _shares(decision: Decision, labels: tuple[str, ...]) -> np.ndarray:
    return np.array([decision.probabilities[label] for label in labels])
