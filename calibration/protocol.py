"""The cues of a calibration: what to show, and for how long."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bci_app.acquisition.chunks import Chunk, Marker
from bci_app.acquisition.markers import IMAGERY_S, REST, ordered_classes
from bci_app.acquisition.simulator import SimulatedPerson
from bci_app.errors import CalibrationError

FREE_REST_S = 30.0
TRIALS_PER_CLASS = 20
_PAUSE_S = (3.0, 4.0)  # varied, so that the next cue cannot be anticipated
_BLOCK_TRIALS_PER_CLASS = 2


@dataclass(frozen=True)
class Step:
    label: str
    duration_s: float


class Protocol:
    """Free rest, then trials with a pause after each. Every few trials hold each class equally often."""

    def __init__(
        self,
        classes: Sequence[str],
        trial_count: int | None = None,
        seed: int | None = None,
        rest_s: float = FREE_REST_S,
    ) -> None:
        self.classes = ordered_classes(classes)
        if len(self.classes) < 2:
            raise CalibrationError("Choose two or more classes to calibrate.")
        self._rng = np.random.default_rng(seed)
        self.trial_count = TRIALS_PER_CLASS * len(self.classes) if trial_count is None else trial_count
        self._labels: deque[str] = deque()
        while (remaining := self.trial_count - len(self._labels)) > 0:
            size = min(remaining, _BLOCK_TRIALS_PER_CLASS * len(self.classes))
            self._labels.extend(self._rng.permutation(np.resize(self._rng.permutation(self.classes), size)).tolist())
        self._next_rest_s: float | None = rest_s
        self._repeats_left = self.trial_count

    def next_step(self) -> Step | None:
        if self._next_rest_s is not None:
            step, self._next_rest_s = Step(REST, self._next_rest_s), None
            return step
        if not self._labels:
            return None
        self.rest_next()
        return Step(self._labels.popleft(), IMAGERY_S)

    def rest_next(self, duration_s: float | None = None) -> None:
        self._next_rest_s = duration_s or float(self._rng.uniform(*_PAUSE_S))

    def repeat(self, label: str) -> None:
        """Ask for a spoiled trial again, at a place that cannot be foreseen. Repeats are limited, so that it ends."""
        if self._repeats_left:
            self._repeats_left -= 1
            self._labels.insert(int(self._rng.integers(len(self._labels) + 1)), label)

    def __iter__(self) -> Iterator[Step]:
        return iter(self.next_step, None)


def perform(person: SimulatedPerson, steps: Iterator[Step] | Protocol) -> Iterator[Chunk]:
    """Have the simulated person follow cues, with no waiting. Each chunk is one step, with its marker."""
    for step in steps:
        person.imagining, marker = step.label, Marker(person.sample_count, step.label)
        yield Chunk(person.record(round(step.duration_s * person.info.rate_hz)), (marker,))
