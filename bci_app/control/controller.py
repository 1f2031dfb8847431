"""From frames to decisions: the last step of the path that live control and replay share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bci_app.acquisition.markers import REST
from bci_app.calibration.evidence import WINDOW_FRAMES, intent, probabilities, window_means
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.thresholds import CommandGate, Thresholds
from bci_app.control.notes import FalseRate, Note
from bci_app.models.stream.faults import Signal
from bci_app.models.stream.filtering import RATE_HZ, Samples
from bci_app.models.stream.frames import Frames

# The alignment needs this long to find today's signal.
SETTLE_S = 10.0
# Faults before this come from the filter and the alignment starting.
_START_UP_S = 3.5


@dataclass(frozen=True)
class Decision:
    """What the last two seconds say.

    Attributes
    ----------
    time_s : float
        Counted from the first sample.
    probabilities : dict of str to float
        Of each class, given that one is imagined. A switch has its class and ``rest``.
    command : str or None
        A class, or None for rest or a bad signal.
    intent : float
        The probability that anything is imagined.
    signal : str
        ``ok``, or why there can be no command: ``settling``, ``noisy``, ``flat``, ``off scalp``, ``late`` or ``lost``.
    """

    time_s: float
    probabilities: dict[str, float]
    command: str | None
    intent: float
    signal: str

    @property
    def evidence(self) -> dict[str, float]:
        """For each class, the value that is compared with the thresholds."""
        classes = [label for label in self.probabilities if label != REST]
        shares = np.array(list(self.probabilities.values()))
        return dict(zip(classes, _evidence(shares, np.array(self.intent), len(classes)).tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Decisions:
    """Successive decisions as arrays. Indexing or iterating gives a `Decision` each.

    Attributes
    ----------
    labels : tuple of str
        The classes, and for a switch ``rest``.
    times_s, intents : ndarray, shape (decisions,)
    probabilities : ndarray, shape (decisions, labels)
    commands : ndarray of int, shape (decisions,)
        A class's number, or -1 for none.
    signals : ndarray of int, shape (decisions,)
        A `Signal` each.
    """

    labels: tuple[str, ...]
    times_s: Samples
    probabilities: Samples
    intents: Samples
    commands: NDArray[np.int8]
    signals: NDArray[np.int8]

    @property
    def classes(self) -> tuple[str, ...]:
        """What can be commanded."""
        return tuple(label for label in self.labels if label != REST)

    @property
    def evidences(self) -> Samples:
        """(decisions, classes): the values that are compared with the thresholds."""
        return _evidence(self.probabilities, self.intents, len(self.classes))

    @property
    def starts(self) -> NDArray[np.bool_]:
        """Which decisions start a command."""
        return (self.commands >= 0) & (np.diff(self.commands, prepend=-1) != 0)

    def __len__(self) -> int:
        return len(self.times_s)

    def __iter__(self) -> Iterator[Decision]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, i: int) -> Decision:
        return Decision(
            float(self.times_s[i]),
            dict(zip(self.labels, self.probabilities[i].tolist(), strict=True)),
            self.labels[self.commands[i]] if self.commands[i] >= 0 else None,
            float(self.intents[i]),
            Signal(self.signals[i]).label,
        )

    @classmethod
    def joined(cls, parts: Sequence[Decisions]) -> Decisions:
        """Lay successive parts end to end."""
        names = ("times_s", "probabilities", "intents", "commands", "signals")
        return cls(parts[0].labels, *(np.concatenate([getattr(part, name) for part in parts]) for name in names))


class Controller:
    """Makes one decision a frame, from the last two seconds. The first `SETTLE_S` give no command.

    Parameters
    ----------
    profile : Profile
    """

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._labels = profile.paradigm.labels
        self._class_count = len(profile.classes)
        self._gate = CommandGate(profile.thresholds, profile.network.stride / RATE_HZ)
        self._logits: Samples = np.empty((0, len(profile.network.offsets)), np.float32)
        self._fault = 0
        self._fault_until = 0
        self._late_until_s = 0.0

    def apply(self, note: Note) -> None:
        """Take a change that does not come from the signal."""
        if isinstance(note, FalseRate):
            self._gate.thresholds = Thresholds.fit(self._profile.rest, note.false_per_minute)
        else:
            self._late_until_s = note.time_s

    def decide(self, frames: Frames) -> Decisions:
        """Take the next frames, and return a decision for each, once two seconds have passed."""
        logits = np.concatenate([self._logits, frames.logits])
        self._logits = logits[1 - WINDOW_FRAMES :]
        means = window_means(logits)
        skipped = len(frames) - len(means)
        times_s = frames.times_s[skipped:]
        shares = probabilities(means)
        intents = intent(means)
        faults = self._window_faults(frames)[skipped:]
        signals = list(map(self._signal, times_s.tolist(), faults, strict=True))
        evidences = _evidence(shares, intents, self._class_count).tolist()
        commands = [self._gate(None if bad else each) for bad, each in zip(signals, evidences, strict=True)]
        return Decisions(
            self._labels, times_s, shares, intents, np.array(commands, np.int8), np.array(signals, np.int8)
        )

    def _window_faults(self, frames: Frames) -> list[int]:
        """Return, for each frame, the latest fault within the window that ends with it."""
        faults = []
        for number, fault in enumerate(frames.faults.tolist(), frames.first):
            if fault:
                self._fault = fault
                self._fault_until = number + WINDOW_FRAMES
            faults.append(self._fault if number < self._fault_until else 0)
        return faults

    def _signal(self, time_s: float, fault: int) -> int:
        if fault and (time_s >= _START_UP_S or fault == Signal.OFF_SCALP):
            return fault
        if time_s < SETTLE_S:
            return Signal.SETTLING
        return Signal.LATE if time_s <= self._late_until_s else Signal.OK


def _evidence(shares: Samples, intents: Samples, class_count: int) -> Samples:
    """Return each class's evidence from its probability and the intent. A switch's probability already is intent."""
    return shares[..., :1] if class_count == 1 else shares * intents[..., None]
