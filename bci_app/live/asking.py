"""Asking one question live, with no window."""

import os
import sys
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bci_app.acquisition.sources import SourceSpec
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.profile import Profile
from bci_app.control.choosing import Chooser
from bci_app.control.choosing_settings import DEFAULT_CONFIDENCE, checked_options, checked_prior
from bci_app.errors import BciError, StreamError, check_type
from bci_app.live.choosing import ChoiceSettings, Choosing, RoundCue
from bci_app.live.choosing_rounds import DEFAULT_LOOK_S, Phase
from bci_app.live.decision_stream import profile_from
from bci_app.live.loop import LiveLoop
from bci_app.live.messages import Event, Message
from bci_app.live.modes import Host, Mode, StartMode

ASKING = "asking"
# Whoever asked is waiting, so a signal that lets no round finish for this long ends the question.
_PATIENCE_S = 60.0


@dataclass(frozen=True)
class StartAsking(StartMode):
    """Run one choice. `want` is the option that the simulated person is to vote for; with None they rest."""

    profile: Profile
    options: tuple[Hashable, ...]
    prior: tuple[float, ...]
    settings: ChoiceSettings
    want: Hashable = None

    mode_name = ASKING

    def build(self, host: Host) -> Mode:
        """Make the mode."""
        return Asking(host, self)


@dataclass(frozen=True)
class Answered(Event):
    """How a question ended: with an option, or with None if the chooser could not tell."""

    answer: Any
    rounds: int


class Asking(Choosing):
    """Runs one choice, tells `Answered`, and stops."""

    name = ASKING

    def __init__(self, host: Host, request: StartAsking) -> None:
        super().__init__(host, request.profile, request.settings)
        self._want = request.want
        self.offer(request.options, request.prior)

    def show(self) -> None:
        """Tell the round."""
        self.simulate_wanting(self._want)
        if cue := self.round_cue():
            self.host.emit(cue)

    def chosen(self, chooser: Chooser[Any]) -> None:
        """Tell the answer, and stop."""
        self.host.emit(Answered(chooser.answer, chooser.rounds))
        self.host.stop()


def ask[Option: Hashable](
    question: str,
    options: Iterable[Option],
    profile: Profile | str | os.PathLike[str],
    stream: str | None = None,
    *,
    confidence: float = DEFAULT_CONFIDENCE,
    prior: Sequence[float] | Mapping[Option, float] | None = None,
    max_rounds: int | None = None,
    look_s: float = DEFAULT_LOOK_S,
    channels: str | Sequence[str] | None = None,
    rename_channels: str | Sequence[str] | None = None,
    want: Option | None = None,
    seed: int | None = None,
    insist: bool = False,
    on_cue: Callable[[RoundCue], None] | None = None,
) -> Option | None:
    """Put a question to the person who wears the headset, and return their answer.

    The question and each round's cues are written to standard error. Nothing is recorded or kept.

    Parameters
    ----------
    question : str
    options : iterable
        Two or more different values, such as strings.
    profile : Profile, str or Path
        A profile, the name of a user, or a `Path` to a profile's file.
    stream : str, optional
        The stream's name or source ID. Without it the simulated person answers, given their own profile.
    confidence : float, default 0.95
        How sure the answer must be.
    prior : sequence or mapping of float, optional
        How likely each option is beforehand.
    max_rounds : int, optional
        When to give up, as in `Chooser`.
    look_s : float, default 2
        The seconds to find one's option before each round.
    channels : str or sequence of str, optional
        Selects among labelled channels, or names unlabelled ones.
    rename_channels : str or sequence of str, optional
        Names the channels in order, overriding the stream's own labels.
    want : option, optional
        What the simulated person is to answer. Without it they rest.
    seed : int, optional
        Makes the dealing repeatable. Leave it out with a real person.
    insist : bool
        Whether to accept a profile whose verdict is "not working".
    on_cue : callable, optional
        Shows the cues in your own way, in place of the text. It is given a `RoundCue` whenever the round or its phase
        changes, and must return at once.

    Returns
    -------
    option or None
        None if it could not tell.

    Raises
    ------
    BciError
        If the stream is not found or does not suit the profile, or its signal stays bad for a minute.

    Examples
    --------
    >>> ask("Are you in pain?", ["yes", "no"], "me", "MyHeadset")  # doctest: +SKIP
    'no'
    """
    check_type("question", question, str, "a text")
    check_type("insist", insist, bool, "True or False")
    if not (on_cue is None or callable(on_cue)):
        raise BciError(f"Expected on_cue to be a function, got {on_cue!r:.60}.")
    listed = checked_options(options)
    weights = tuple(checked_prior(prior, listed).tolist())
    settings = ChoiceSettings(confidence, look_s, max_rounds, seed, insist)
    spec = SourceSpec(stream, channels, rename=rename_channels)
    if want is not None and stream is not None:
        raise BciError("Only the simulated person can be told what to want; leave out either the stream or the wish.")
    if want is not None and want not in listed:
        raise BciError(f"The simulated person must want one of the options, not {want!r:.60}.")
    loaded = profile_from(profile)
    request = StartAsking(loaded, listed, weights, settings, want)
    answer: Option | None = _run(spec, request, on_cue or _TextCues(question, loaded.paradigm, listed))
    return answer


def _run(spec: SourceSpec, request: StartAsking, on_cue: Callable[[RoundCue], None]) -> Any:
    """Step a loop in this process until the question has ended."""
    messages: deque[Message] = deque()
    loop = LiveLoop(spec, messages.append)
    longest_round_s = 3 * request.settings.look_s + request.profile.paradigm.timing.imagery_s
    try:
        loop.handle(request)
        shown: RoundCue | None = None
        trouble = "missing"
        began_s = loop.clock.monotonic()
        while loop.clock.monotonic() - began_s < _PATIENCE_S + longest_round_s:
            loop.step()
            while messages:
                message = messages.popleft()
                if isinstance(message, Answered):
                    return message.answer
                if isinstance(message, RoundCue) and _is_news(message, shown):
                    if shown and message.number > shown.number:
                        began_s = loop.clock.monotonic()
                    trouble = trouble if message.signal == "ok" else message.signal
                    shown = message
                    on_cue(message)
        cause = loop.status.reason or f"The signal keeps reading as {trouble}; check the electrodes."
        raise StreamError(f"No round could finish for a minute, so there is no answer: {cause[0].lower()}{cause[1:]}")
    finally:
        loop.close()


def _is_news(cue: RoundCue, shown: RoundCue | None) -> bool:
    return shown is None or (cue.number, cue.phase, cue.signal) != (shown.number, shown.phase, shown.signal)


class _TextCues:
    """Writes the question, and then each round. The options keep their order, so that only their classes change."""

    def __init__(self, question: str, paradigm: Paradigm, options: Sequence[Hashable]) -> None:
        self._lines = [question]
        self._paradigm = paradigm
        self._options = options

    def __call__(self, cue: RoundCue) -> None:
        if cue.phase is Phase.IMAGINING:
            self._lines.append("  NOW")
        elif cue.phase is Phase.WAITING:
            self._lines.append(f"Rest for a moment: the signal is {cue.signal}.")
        else:
            self._lines += [
                "",
                f"Round {cue.number}. Relax and find your answer. Do what stands beside it from NOW on.",
            ]
            width = max(len(str(option)) for option in self._options)
            for option in self._options:
                task = self._paradigm.task(cue.label_for(option) or "")
                self._lines.append(f"  {option!s:{width}}  {task.symbol * 3} {task.title}")
        for line in self._lines:
            # Options may come from files, and must not reach the terminal as control codes.
            print("".join(c if c.isprintable() else "?" for c in line), file=sys.stderr, flush=True)
        self._lines.clear()
