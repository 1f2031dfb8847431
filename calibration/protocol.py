"""The cues of a calibration: what to show, and for how long."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum

import numpy as np

from bci_app.acquisition.chunks import Chunk, Marker
from bci_app.acquisition.markers import PAUSE, REST
from bci_app.acquisition.simulator import SimulatedPerson
from bci_app.calibration.paradigm import Paradigm, Timing
from bci_app.errors import CalibrationError

TRIALS_PER_CLASS = 20
# The alpha rhythm takes a few seconds to fade after the eyes open.
_SETTLE_S = 4.0


class StepKind(Enum):
    """The parts of a calibration. Each one's value is what the person is told."""

    TRIAL = ""
    BREAK = "Rest."
    FREE_REST = "Rest with open eyes, and let your mind wander."
    CLOSE_EYES = "Close your eyes and rest. Open them at the sound."
    OPEN_EYES = "Open your eyes, and keep resting."
    BETWEEN_BLOCKS = "Take a break. You may move."


@dataclass(frozen=True)
class Step:
    """One thing to show.

    Attributes
    ----------
    label : str
        The marker that begins it: a class, ``rest`` for every kind of rest, or ``pause`` between blocks.
    duration_s : float
    kind : StepKind
        A `TRIAL` whose label is ``rest`` is a cued rest trial. It must look as busy as any other trial, or the
        decoder learns to detect looking.
    """

    label: str
    duration_s: float
    kind: StepKind = StepKind.TRIAL

    @property
    def is_trial(self) -> bool:
        """Whether it is cued with a symbol."""
        return self.kind is StepKind.TRIAL

    @property
    def sound(self) -> bool:
        """Whether it must begin with a sound, because the person's eyes are closed."""
        return self.kind is StepKind.OPEN_EYES

    @property
    def text(self) -> str:
        """What to tell the person, unless it is a trial."""
        return self.kind.value


class Protocol:
    """Rest with open and with closed eyes, then trials with a break after each. Iterate over it for its steps.

    Trials come in shuffled blocks, as the paradigm's `Blocks` describe.

    Parameters
    ----------
    paradigm : Paradigm
        The classes, the timing and the blocks.
    trial_count : int, optional
        The number of imagery trials. By default the paradigm's, or else `TRIALS_PER_CLASS` for each class.
    seed : int, optional
    rest_trials : bool
        Whether to cue rest trials.

    Examples
    --------
    >>> steps = list(Protocol(Paradigm.of(["left_hand", "right_hand"]), trial_count=4))
    >>> sorted(step.label for step in steps if step.is_trial)
    ['left_hand', 'left_hand', 'rest', 'right_hand', 'right_hand']
    """

    def __init__(
        self,
        paradigm: Paradigm,
        trial_count: int | None = None,
        seed: int | None = None,
        *,
        rest_trials: bool = True,
    ) -> None:
        if not paradigm.classes:
            raise CalibrationError("Choose one or more classes to calibrate.")
        self.paradigm = paradigm
        usual_count = paradigm.trial_count or TRIALS_PER_CLASS * len(paradigm.classes)
        self.trial_count = usual_count if trial_count is None else trial_count
        self._rng = np.random.default_rng(seed)
        self._rest_trials = rest_trials
        self._labels = deque(self._shuffled(self.trial_count))
        self._rests = deque(_opening(paradigm.timing))
        self._repeats_left = self.trial_count

    def __iter__(self) -> Iterator[Step]:
        return iter(self.next_step, None)

    def next_step(self) -> Step | None:
        """Return what to show next, or None at the end."""
        if self._rests:
            return self._rests.popleft()
        if not self._labels:
            return None
        timing = self.paradigm.timing
        self._rests.append(Step(REST, float(self._rng.uniform(*timing.pause_s)), StepKind.BREAK))
        label = self._labels.popleft()
        if label == PAUSE:
            return Step(PAUSE, self.paradigm.blocks.break_s, StepKind.BETWEEN_BLOCKS)
        return Step(label, timing.imagery_s)

    def interrupt(self, step: Step | None) -> None:
        """Note that `step` was cut short. An opening rest is given again, and otherwise a break comes next."""
        if step and step.kind in (StepKind.FREE_REST, StepKind.CLOSE_EYES):
            self._rests.appendleft(step)
        elif all(rest.kind is StepKind.BREAK for rest in self._rests):
            self.skip_opening()

    def skip_opening(self) -> None:
        """Go on to the trials after a short break."""
        self._rests = deque([Step(REST, _SETTLE_S, StepKind.BREAK)])

    def repeat(self, label: str) -> None:
        """Ask for a spoiled trial again, at a place that cannot be foreseen. Repeats are limited, so that it ends."""
        if self._repeats_left and label in self.paradigm.classes:
            self._repeats_left -= 1
            self._labels.insert(int(self._rng.integers(len(self._labels) + 1)), label)

    def keep_only(self, classes: Iterable[str]) -> None:
        """Cue no other class from now on. Those that stay keep the number of trials that they had left."""
        self.paradigm = self.paradigm.only(classes)
        remaining = sum(label in self.paradigm.classes for label in self._labels)
        self.trial_count -= sum(label not in (REST, PAUSE) for label in self._labels) - remaining
        self._labels = deque(self._shuffled(remaining))

    def _shuffled(self, count: int) -> Iterator[str]:
        classes = self.paradigm.classes
        blocks = self.paradigm.blocks
        block_size = blocks.trials_per_class * len(classes)
        for start in range(0, count, block_size):
            if start and blocks.break_s:
                yield PAUSE
            block = np.resize(self._rng.permutation(classes), min(block_size, count - start)).tolist()
            if self._rest_trials:
                usual_rests = len(block) if self.paradigm.is_switch else 1
                block += [REST] * (usual_rests if blocks.rest_trials is None else blocks.rest_trials)
            yield from self._rng.permutation(block).tolist()


def _opening(timing: Timing) -> Iterator[Step]:
    yield Step(REST, timing.free_rest_s, StepKind.FREE_REST)
    if timing.closed_eyes_s:
        yield Step(REST, timing.closed_eyes_s, StepKind.CLOSE_EYES)
        yield Step(REST, _SETTLE_S, StepKind.OPEN_EYES)


def perform(person: SimulatedPerson, steps: Iterable[Step]) -> Iterator[Chunk]:
    """Have the simulated person follow cues, with no waiting. Each chunk is one step, with its marker."""
    for step in steps:
        person.imagining = step.label
        marker = Marker(person.sample_count, step.label)
        yield Chunk(person.record(round(step.duration_s * person.info.rate_hz)), (marker,))
