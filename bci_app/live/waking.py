"""The wake-up challenge: follow random cues until rest can no longer explain it."""

import math
from collections.abc import Sequence

import numpy as np

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.markers import REST
from bci_app.calibration.profiles.profile import Profile
from bci_app.control.controller import Decision
from bci_app.live.choosing_rounds import Phase, Rounds
from bci_app.models.stream.frames import Frames

# Rest passes at most once in this time, on average. Three times eight hours, so that most nights are undisturbed.
FALSE_WAKE_S = 24 * 3600.0
# There is nothing to search for, so this only lets the last cue's imagery fade.
PAUSE_S = 1.5
# How far the belief in rest is pulled towards a guess. On PhysioNet's odd-numbered people this helped the worst most.
_REST_DOUBT = 0.3
# The credit that rest usually hovers at, where the bar of progress starts.
_IDLE_CREDIT_S = 20.0


class WakeEvidence:
    """Adds up how well a person follows random cues: the Shiryaev-Roberts statistic, counted in seconds.

    Each round, the credit grows by the round's length. It is then multiplied by the probability that the decoder gave
    the cue, over that of a guess. If the signal does not depend on the cue, this factor averages 1 over the random
    cues, whatever the decoder does. The credit then grows by one second a second on average, so reaching
    `FALSE_WAKE_S` takes at least that long on average. For someone who follows the cues it grows exponentially, from
    whenever they begin.

    Parameters
    ----------
    labels : sequence of str
        The profile's labels, as in ``Paradigm.labels``.

    Attributes
    ----------
    cues : tuple of str
        The labels, and ``rest``. Resting on cue nearly doubles what a round of left against right can show.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        self.cues = tuple(dict.fromkeys([*labels, REST]))
        self._credit_s = 0.0

    @property
    def passed(self) -> bool:
        """Whether the evidence is enough."""
        return self._credit_s >= FALSE_WAKE_S

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        gained = math.log(max(self._credit_s, _IDLE_CREDIT_S) / _IDLE_CREDIT_S)
        return min(1.0, gained / math.log(FALSE_WAKE_S / _IDLE_CREDIT_S))

    def add(self, cue: str, believed: Samples, intent: float, duration_s: float) -> None:
        """Count one round.

        Parameters
        ----------
        cue : str
            One of `cues`, drawn with equal chances.
        believed : ndarray of shape (labels,)
            The decoder's probabilities, after `Trust`.
        intent : float
            How likely it is that the person imagined anything, if imagery and rest are equally common.
        duration_s : float
            The round's length, with its pause.
        """
        if len(believed) < len(self.cues):
            rest = (1 - intent) / (1 - intent + len(believed) * intent)
            rest += _REST_DOUBT * (1 / len(self.cues) - rest)
            believed = np.append((1 - rest) * believed, rest)
        self._credit_s = (self._credit_s + duration_s) * float(believed[self.cues.index(cue)] / believed.mean())


class WakeChallenge:
    """Gives cue after cue until the person has shown that they are following them. They may begin at any time.

    Parameters
    ----------
    profile : Profile
    seed : int, optional
        Makes the cues repeatable. Leave it out with a real person.
    """

    def __init__(self, profile: Profile, seed: int | None = None) -> None:
        self._evidence = WakeEvidence(profile.paradigm.labels)
        self._rounds = Rounds(profile, PAUSE_S)
        self._random = np.random.default_rng(seed)
        self._cue = REST
        self._cued_s = 0.0

    @property
    def phase(self) -> Phase:
        """The part of the round that is going on. A cue is shown while it is ``IMAGINING``."""
        return self._rounds.phase

    @property
    def cue(self) -> str:
        """The class to imagine now, or ``rest``."""
        return self._cue if self.phase is Phase.IMAGINING else REST

    @property
    def progress(self) -> float:
        """From 0 to 1. It falls again when the cues are not followed."""
        return self._evidence.progress

    @property
    def passed(self) -> bool:
        """Whether the person has woken the program."""
        return self._evidence.passed

    def halt(self) -> None:
        """Drop the round that is going on, because no samples arrive."""
        self._rounds.halt()

    def push(self, frames: Frames, decisions: Sequence[Decision]) -> None:
        """Take one chunk's frames and their decisions. A bad signal drops the round that is going on."""
        if self.passed or not decisions:
            return
        was_cued = self.phase is Phase.IMAGINING
        believed = self._rounds.push(frames, decisions)
        latest = decisions[-1]
        if believed is not None:
            self._evidence.add(self._cue, believed, latest.intent, PAUSE_S + latest.time_s - self._cued_s)
        elif self.phase is Phase.IMAGINING and not was_cued:
            self._cue = self._evidence.cues[self._random.integers(len(self._evidence.cues))]
            self._cued_s = latest.time_s
