"""From frames to decisions: the last step of the path that live control and replay share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bci_app.acquisition.chunks import Samples
from bci_app.calibration.decoder import Frames
from bci_app.calibration.evidence import WINDOW_FRAMES, intent, outputs_of, probabilities, window_means
from bci_app.calibration.faults import Signal
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.thresholds import CommandGate
from bci_app.models.stream.filtering import RATE_HZ

SETTLE_S = 10.0
_START_UP_S = 3.5  # faults before this come from the filter and the alignment starting
LATE_UNTIL, FALSE_RATE = "late-until", "false-rate"


@dataclass(frozen=True)
class Decision:
    """`time_s` counts from the first sample. `command` is a class, or None for rest or a bad `signal`."""

    time_s: float
    probabilities: dict[str, float]
    command: str | None
    intent: float
    signal: str


@dataclass(frozen=True, eq=False)
class Decisions:
    """Successive decisions as arrays; iterating gives a `Decision` each. A command of -1 is none."""

    classes: tuple[str, ...]
    times_s: Samples
    probabilities: Samples
    intents: Samples
    commands: NDArray[np.int8]
    signals: NDArray[np.int8]

    def __len__(self) -> int:
        return len(self.times_s)

    def __iter__(self) -> Iterator[Decision]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, i: int) -> Decision:
        return Decision(
            float(self.times_s[i]),
            dict(zip(self.classes, self.probabilities[i].tolist(), strict=True)),
            self.classes[self.commands[i]] if self.commands[i] >= 0 else None,
            float(self.intents[i]),
            Signal(self.signals[i]).label,
        )

    @classmethod
    def joined(cls, parts: Sequence["Decisions"]) -> "Decisions":
        arrays = zip(*((p.times_s, p.probabilities, p.intents, p.commands, p.signals) for p in parts), strict=True)
        return cls(parts[0].classes, *map(np.concatenate, arrays))


class Controller:
    """Makes one decision a frame, from the last two seconds. The first `SETTLE_S` only align."""

    def __init__(self, profile: Profile) -> None:
        self._classes, self._outputs = profile.classes, outputs_of(profile.classes)
        self._profile = profile
        self._gate = CommandGate(profile.thresholds)
        self._logits: Samples = np.empty((0, len(profile.network.offsets)), np.float32)
        self._fault, self._fault_until = 0, 0
        self._late_until_s = 0.0

    def apply(self, note: str) -> None:
        """Take a change that does not come from the signal. Recordings keep these notes, so replay can repeat them."""
        kind, _, value = note.partition(" ")
        if kind == LATE_UNTIL:
            self._late_until_s = float(value)
        elif kind == FALSE_RATE:
            self._gate.thresholds = self._profile.with_false_rate(float(value)).thresholds

    def decide(self, frames: Frames) -> Decisions:
        logits = np.concatenate([self._logits, frames.logits])
        self._logits = logits[1 - WINDOW_FRAMES :]
        means = window_means(logits)
        skipped = len(frames.faults) - len(means)
        times_s = frames.ends[skipped:] / RATE_HZ
        shares, intents = probabilities(means, self._outputs), intent(means)

        signals = []
        for number, fault in enumerate(frames.faults.tolist(), frames.first):
            if fault:
                self._fault, self._fault_until = fault, number + WINDOW_FRAMES
            signals.append(self._fault if number < self._fault_until else 0)
        signals, commands = signals[skipped:], []
        for i, (time_s, evidence) in enumerate(
            zip(times_s.tolist(), (shares * intents[:, None]).tolist(), strict=True)
        ):
            if time_s < _START_UP_S or (time_s < SETTLE_S and not signals[i]):
                signals[i] = Signal.SETTLING
            elif time_s <= self._late_until_s and not signals[i]:
                signals[i] = Signal.LATE
            commands.append(self._gate(None if signals[i] else evidence))
        return Decisions(
            self._classes, times_s, shares, intents, np.array(commands, np.int8), np.array(signals, np.int8)
        )
