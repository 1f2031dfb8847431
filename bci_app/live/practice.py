"""The practice game: steer a cursor from the centre to a target."""

import math
from collections.abc import Sequence

import numpy as np

DIRECTIONS = {"left_hand": (-1, 0), "right_hand": (1, 0), "both_hands": (0, 1), "feet": (0, -1), "tongue": (0.7, 0.7)}
TARGET_RADIUS = 0.25
_SPEED_PER_S, _TIME_LIMIT_S, _BREAK_S = 0.6, 10.0, 2.5


def bits_per_selection(class_count: int, hit_rate: float) -> float:
    """Wolpaw's information transfer; zero at or below chance."""
    if hit_rate <= 1 / class_count:
        return 0.0
    wrong = (1 - hit_rate) * math.log2((1 - hit_rate) / (class_count - 1)) if hit_rate < 1 else 0.0
    return math.log2(class_count) + hit_rate * math.log2(hit_rate) + wrong


class Practice:
    """A round ends when the cursor reaches any class's place, or after ten seconds, which is a miss."""

    def __init__(self, classes: Sequence[str], seed: int | None = None) -> None:
        self.classes, self._rng = tuple(classes), np.random.default_rng(seed)
        self.target: str | None = None
        self.last_hit: bool | None = None
        self.cursor = np.zeros(2)
        self.hits = self.rounds = 0
        self._played_s = self._scored_s = self._phase_s = 0.0

    def advance(self, command: str | None, elapsed_s: float) -> None:
        self._played_s += elapsed_s
        self._phase_s += elapsed_s
        if self.target is None:
            if self._phase_s >= _BREAK_S:
                self.target, self.cursor, self._phase_s = str(self._rng.choice(self.classes)), np.zeros(2), 0.0
            return
        if command:
            self.cursor = np.clip(self.cursor + np.multiply(DIRECTIONS[command], _SPEED_PER_S * elapsed_s), -1, 1)
        reached = [name for name in self.classes if math.dist(self.cursor, DIRECTIONS[name]) <= TARGET_RADIUS]
        if reached or self._phase_s >= _TIME_LIMIT_S:
            self.last_hit = self.target in reached
            self.hits, self.rounds = self.hits + self.last_hit, self.rounds + 1
            self.target, self._phase_s, self._scored_s = None, 0.0, self._played_s

    @property
    def hit_rate(self) -> float:
        return self.hits / self.rounds if self.rounds else 0.0

    @property
    def bits_per_minute(self) -> float:
        """Breaks between rounds count as time spent."""
        bits = self.rounds * bits_per_selection(len(self.classes), self.hit_rate)
        return 60 * bits / self._scored_s if self.rounds else 0.0
