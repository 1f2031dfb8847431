"""Cued rounds on a live signal: time to look, then imagery until the decoder has seen enough."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from bci_app.acquisition.chunks import Samples
from bci_app.calibration.evidence import probabilities
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.trials import Lean
from bci_app.control.choosing_trust import Trust
from bci_app.control.controller import Decision
from bci_app.models.stream.frames import Frames

DEFAULT_LOOK_S = 2.0
# Frames that end sooner after the cue hold the reaction to seeing it, and little imagery.
_REACTION_S = 0.5
# On PhysioNet's odd-numbered people, ending from 2 s on at 80% gave a tenth more bits a minute than whole trials did.
_SHORTEST_IMAGERY_S = 2.0
_CLEAR_ENOUGH = 0.8
_OPTIONS_AT_A_GLANCE = 6


def reading_time_s(option_count: int, look_s: float = DEFAULT_LOOK_S) -> float:
    """Return the time before a choice's first round, in which the person reads the options and makes up their mind."""
    return look_s * (2 if option_count <= _OPTIONS_AT_A_GLANCE else 3)


class Phase(StrEnum):
    """The part of a round that is going on."""

    WAITING = "waiting"  # for a sound signal
    LOOKING = "looking"  # for one's option and its class
    IMAGINING = "imagining"


class Imagery:
    """Gathers each round's evidence, frame by frame, until it is clear or the time is up.

    The rule for ending never sees the groups. So it cannot favour an option, and an early end leaves the chooser's
    promise about luck as it is. The same goes for the `Lean` that is followed from round to round, as in a replay.

    Parameters
    ----------
    profile : Profile
    trust : Trust
        Made from that profile.
    """

    def __init__(self, profile: Profile, trust: Trust) -> None:
        self._profile = profile
        self._trust = trust
        self._longest_s = profile.paradigm.timing.imagery_s
        self._lean = Lean(profile.margin)
        self._logits: list[Samples] = []

    def begin(self) -> None:
        """Start a round, dropping any that did not end."""
        self._logits = []

    def add(self, logits: Samples, elapsed_s: float) -> Samples | None:
        """Take the frame that ends `elapsed_s` after the cue.

        Returns
        -------
        ndarray of shape (labels,), or None
            What to believe, once the round is over.
        """
        is_time_up = elapsed_s >= self._longest_s
        if elapsed_s >= _REACTION_S or is_time_up:
            self._logits.append(logits)
        if elapsed_s < _SHORTEST_IMAGERY_S and not is_time_up:
            return None
        mean_logits = np.mean(self._logits, axis=0)
        shares = probabilities(self._lean.corrected(mean_logits))
        # The probabilities are calibrated on whole trials, and the mean of a shorter stretch is noisier.
        temper = min(1.0, elapsed_s / self._longest_s) ** 0.5
        believed = self._trust(dict(zip(self._profile.paradigm.labels, shares**temper, strict=True)))
        if not is_time_up and believed.max() < _CLEAR_ENOUGH:
            return None
        self._lean.observe(mean_logits)
        return believed


class Rounds:
    """Runs one round after another, keeping time by the signal itself.

    A bad signal stops a round, and its evidence is dropped. The round starts again once the signal is sound.

    Parameters
    ----------
    profile : Profile
    look_s : float
        How long the person has to find their option before each round.

    Attributes
    ----------
    phase : Phase
    signal : str
        The state of the signal, as in ``Decision.signal``.
    """

    def __init__(self, profile: Profile, look_s: float = DEFAULT_LOOK_S) -> None:
        self._usual_look_s = look_s
        self._look_s = look_s
        self._imagery = Imagery(profile, Trust.of(profile))
        self._began_s = 0.0
        self._now_s = 0.0
        self.phase = Phase.WAITING
        self.signal = "settling"

    @property
    def time_left(self) -> float:
        """The share of the time for looking that is left, or 0 in any other phase."""
        if self.phase is not Phase.LOOKING:
            return 0.0
        return max(0.0, 1 - (self._now_s - self._began_s) / self._look_s)

    def restart(self, look_s: float | None = None) -> None:
        """Drop the round that is going on, and allow `look_s` before the next, such as to read new options."""
        self._look_s = look_s or self._usual_look_s
        if self.phase is not Phase.WAITING:
            self._begin(Phase.LOOKING)

    def halt(self) -> None:
        """Drop the round that is going on, because no samples arrive."""
        self.phase = Phase.WAITING
        self.signal = "missing"

    def push(self, frames: Frames, decisions: Sequence[Decision]) -> Samples | None:
        """Take one chunk's frames and their decisions.

        Returns
        -------
        ndarray of shape (labels,), or None
            What to believe about a round that has just ended, for ``Chooser.weigh``.
        """
        if not decisions:
            return None
        # A cue can only appear now, so a new phase starts at the chunk's end, however long the chunk is.
        self._now_s = decisions[-1].time_s
        self.signal = decisions[-1].signal
        if self.signal != "ok":
            self.phase = Phase.WAITING
        elif self.phase is Phase.WAITING or any(decision.signal != "ok" for decision in decisions):
            self._begin(Phase.LOOKING)
        elif self.phase is Phase.LOOKING and self.time_left == 0:
            self._imagery.begin()
            self._begin(Phase.IMAGINING)
        elif self.phase is Phase.IMAGINING:
            for logits, decision in zip(frames.logits[-len(decisions) :], decisions, strict=True):
                believed = self._imagery.add(logits, decision.time_s - self._began_s)
                if believed is not None:
                    self.restart()
                    return believed
        return None

    def _begin(self, phase: Phase) -> None:
        self.phase = phase
        self._began_s = self._now_s
