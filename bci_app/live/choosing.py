"""What the modes that choose have in common: cue rounds for one choice after another."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from bci_app.acquisition.markers import REST
from bci_app.calibration.profiles.profile import Profile
from bci_app.control.choosing import Chooser
from bci_app.control.choosing_settings import DEFAULT_CONFIDENCE, check_settings
from bci_app.control.controller import Decision
from bci_app.errors import BciError
from bci_app.live.choosing_rounds import DEFAULT_LOOK_S, Phase, Rounds, reading_time_s
from bci_app.live.decoding import Decoding
from bci_app.live.messages import Event, Request, SwapProfile
from bci_app.live.modes import Host
from bci_app.models.stream.frames import Frames

# With less, one round's imagery would run into the next.
SHORTEST_LOOK_S = 1.0
LONGEST_LOOK_S = 30.0


@dataclass(frozen=True)
class ChoiceSettings:
    """How choices are run.

    Attributes
    ----------
    confidence : float
        As in `Chooser`.
    look_s : float
        The time to find one's option before each round. Before a choice's first round it is two or three times this.
    max_rounds : int or None
        As in `Chooser`.
    seed : int or None
        Makes the dealing repeatable.
    insist : bool
        Whether to accept a profile that is "not working".
    """

    confidence: float = DEFAULT_CONFIDENCE
    look_s: float = DEFAULT_LOOK_S
    max_rounds: int | None = None
    seed: int | None = None
    insist: bool = False

    def __post_init__(self) -> None:
        check_settings(self.confidence, self.max_rounds, self.seed)
        if not isinstance(self.look_s, Real) or not SHORTEST_LOOK_S <= self.look_s <= LONGEST_LOOK_S:
            limits = f"{SHORTEST_LOOK_S:g} to {LONGEST_LOOK_S:g} seconds"
            raise BciError(f"The time to look must be {limits}, not {self.look_s!r:.60}.")


@dataclass(frozen=True)
class RoundCue(Event):
    """What the person must be shown of a choice.

    Attributes
    ----------
    number : int
        The round, counted from 1 in each choice.
    groups : dict of str to tuple
        For each class, the options that imagining it votes for.
    phase : Phase
    signal : str
        As in ``Decision.signal``, or ``missing``.
    time_left : float
        The share of the time for looking that is left.
    progress : float
        How near an answer is, from 0 to 1.
    """

    number: int
    groups: Mapping[str, tuple[Any, ...]]
    phase: Phase
    signal: str
    time_left: float
    progress: float

    def label_for(self, option: object) -> str | None:
        """Return the class that votes for an option, or None if it is not on offer."""
        return next((label for label, group in self.groups.items() if option in group), None)


class Choosing(Decoding):
    """A mode that runs choices. A subclass starts each with `offer`, and gets its result in `chosen`.

    Nothing is recorded, marked or sent to an output, since the rounds would show what the person said.

    Parameters
    ----------
    host : Host
    profile : Profile
    settings : ChoiceSettings

    Attributes
    ----------
    chooser : Chooser or None
        The choice that is going on.
    """

    def __init__(self, host: Host, profile: Profile, settings: ChoiceSettings) -> None:
        super().__init__(host, profile, insist=settings.insist)
        self.chooser: Chooser[Any] | None = None
        self._settings = settings
        self._rounds = Rounds(profile, settings.look_s)
        self._random = np.random.default_rng(settings.seed)
        self._simulated_imagery = REST

    @property
    def signal(self) -> str:
        """The state of the signal, as in `RoundCue`."""
        return self._rounds.signal

    def offer(self, options: Iterable[Hashable], prior: Sequence[float] | Mapping[Any, float] | None = None) -> None:
        """Start a choice, in place of any that is going on."""
        settings = self._settings
        self.chooser = Chooser(options, self.profile, settings.confidence, prior, settings.max_rounds, self.new_seed())
        self._rounds.restart(reading_time_s(len(self.chooser.options), settings.look_s))

    def chosen(self, chooser: Chooser[Any]) -> None:
        """Use a choice that has ended."""

    def show(self) -> None:
        """Tell what the person must see now."""

    def new_seed(self) -> int:
        """Return a seed for a choice or a challenge. It cannot be foreseen unless the settings have a seed."""
        return int(self._random.integers(2**63))

    def round_cue(self) -> RoundCue | None:
        """Return the state of the choice, if one is going on."""
        if self.chooser is None:
            return None
        rounds = self._rounds
        number = self.chooser.rounds + 1
        return RoundCue(
            number, self.chooser.groups, rounds.phase, rounds.signal, rounds.time_left, self.chooser.progress
        )

    def simulate_wanting(self, option: object) -> None:
        """Have the simulated person vote for an option, or rest if it is not on offer."""
        cue = self.round_cue()
        label = cue.label_for(option) if cue and cue.phase is Phase.IMAGINING else None
        self.simulate_imagining(label or REST)

    def simulate_imagining(self, label: str) -> None:
        """Have the simulated person imagine a class. A real signal is never marked."""
        if label != self._simulated_imagery and self.profile.simulated:
            self._simulated_imagery = label
            self.host.mark(label)

    def screened(self, decisions: list[Decision]) -> list[Decision]:
        """Take the commands out: imagery here is a vote."""
        return [replace(decision, command=None) for decision in decisions]

    def decoded(self, frames: Frames, decisions: list[Decision]) -> None:
        """Move the round on, and count it if it has ended."""
        if self.chooser is None:
            # No round may end while nothing is on offer, or the decoder's lean would be learnt from rest.
            self._rounds.restart(LONGEST_LOOK_S)
        believed = self._rounds.push(frames, decisions)
        if believed is not None and (chooser := self.chooser):
            chooser.weigh(believed)
            if chooser.done:
                self.chooser = None
                self.chosen(chooser)
        if self.host.status.mode == self.name:
            self.show()

    def halted(self) -> None:
        """Drop the round that is going on. Earlier rounds still count."""
        super().halted()
        self._rounds.halt()
        self.show()

    def handle(self, request: Request) -> None:
        """Keep the profile, since the rounds so far were weighed by it."""
        if isinstance(request, SwapProfile):
            raise BciError("The profile cannot change in the middle of a choice; stop, and start with the new one.")

    def close(self) -> None:
        """Let the simulated person rest."""
        self.simulate_imagining(REST)
        super().close()
