"""The talking mode: one choice after another through Talk's pages, with sleep and waking in between."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bci_app.acquisition.markers import REST
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import owner_of
from bci_app.control.choosing import Chooser
from bci_app.control.controller import Decision
from bci_app.control.outputs.keys import KeyOutput
from bci_app.errors import OutputError
from bci_app.live.choosing import ChoiceSettings, Choosing, RoundCue
from bci_app.live.choosing_rounds import Phase
from bci_app.live.messages import Event, Request, Sleep, Wake
from bci_app.live.modes import Host, Mode, StartMode
from bci_app.live.talking_boards import Action, Board, Page
from bci_app.live.talking_conversation import Conversation
from bci_app.live.talking_typist import Typist
from bci_app.live.talking_wish import wanted_tile
from bci_app.live.waking import WakeChallenge
from bci_app.models.stream.frames import Frames

TALKING = "talking"


@dataclass(frozen=True)
class StartTalking(StartMode):
    """Start Talk at its menu.

    Attributes
    ----------
    profile : Profile
    folder : Path
        The person's `talk_folder`.
    settings : ChoiceSettings
    typing : bool
        Whether to type the message into the program that has the focus.
    asleep : bool
        Whether to start asleep.
    """

    profile: Profile
    folder: Path
    settings: ChoiceSettings = field(default_factory=ChoiceSettings)
    typing: bool = False
    asleep: bool = False

    mode_name = TALKING

    def build(self, host: Host) -> Mode:
        """Make the mode."""
        return Talking(host, self)


@dataclass(frozen=True)
class AskQuestion(Request):
    """A helper asks a question, for which only yes and no are offered. Its text may be empty if it was spoken."""

    question: str = ""


@dataclass(frozen=True)
class OpenPage(Request):
    """A helper wakes Talk and goes to a page."""

    page: Page


@dataclass(frozen=True)
class ReloadPhrases(Request):
    """The file of phrases was edited."""


@dataclass(frozen=True)
class Wish(Request):
    """Tell the simulated person what to say next. With an empty text they rest."""

    text: str


@dataclass(frozen=True)
class WakeRound:
    """The wake-up challenge as it stands. `label` is what to do now, or None between cues."""

    label: str | None
    progress: float


@dataclass(frozen=True)
class TalkState(Event):
    """All that the person must be shown.

    Attributes
    ----------
    board : Board
    cue : RoundCue or None
        The choice that is going on. None while asleep.
    waking : WakeRound or None
        None while awake.
    signal : str
        As in ``RoundCue``.
    message : str
    confirmed_length : int
        How many characters of the message are confirmed.
    question, said, notice : str
        As in `Conversation`.
    said_count : int
        How many things have been said, so that the same answer twice is still news.
    """

    board: Board
    cue: RoundCue | None = None
    waking: WakeRound | None = None
    signal: str = "ok"
    message: str = ""
    confirmed_length: int = 0
    question: str = ""
    said: str = ""
    notice: str = ""
    said_count: int = 0


class Talking(Choosing):
    """Offers the conversation's board while it is awake, and the wake-up challenge while it sleeps."""

    name = TALKING

    def __init__(self, host: Host, request: StartTalking) -> None:
        super().__init__(host, request.profile, request.settings)
        if store := owner_of(request.folder):
            store.check_accepts(request.profile.simulated)
        self._conversation = Conversation(request.folder, types_phrases=request.typing)
        self._conversation.asleep = request.asleep
        self._challenge: WakeChallenge | None = None
        self._wish = ""
        self._said_count = 0
        self._board: Board
        self._go_on()
        self._typist = Typist(KeyOutput({})) if request.typing else None

    def decoded(self, frames: Frames, decisions: list[Decision]) -> None:
        """Move the round or the challenge on."""
        if self._challenge:
            self._challenge.push(frames, decisions)
        super().decoded(frames, decisions)
        if self._challenge and self._challenge.passed:
            self.handle(Wake())

    def chosen(self, chooser: Chooser[Any]) -> None:
        """Act on a tile, and offer what follows."""
        self._conversation.choose(chooser.answer)
        if chooser.answer and chooser.answer.action in (Action.SAY, Action.DONE):
            self._said_count += 1
            self._wish = ""
        if self._typist and chooser.answer:
            self._typist.follow(self._conversation.written)
        if self._conversation.finished:
            self.host.stop()
        else:
            self._go_on()

    def show(self) -> None:
        """Tell the state, and let the simulated person act on it."""
        conversation = self._conversation
        waking = None
        if challenge := self._challenge:
            waking = WakeRound(challenge.cue if challenge.phase is Phase.IMAGINING else None, challenge.progress)
            self.simulate_imagining(challenge.cue if self._wish else REST)
        else:
            self.simulate_wanting(wanted_tile(self._wish, conversation, self._board) if self._wish else None)
        self.host.update_status(asleep=conversation.asleep)
        self.host.emit(
            TalkState(
                board=self._board,
                cue=self.round_cue(),
                waking=waking,
                signal=self.signal,
                message=conversation.message.text,
                confirmed_length=conversation.message.confirmed_length,
                question=conversation.question,
                said=conversation.said,
                notice=conversation.notice,
                said_count=self._said_count,
            )
        )

    def tick(self) -> None:
        """Stop if the key output has ended, as Esc makes it do."""
        if self._typist and (exit_status := self._typist.keys.exit_status) is not None:
            self.host.stop()
            if exit_status:
                self.host.emit(OutputError("Key output ended unexpectedly, so Talk has stopped; start it again."))

    def halted(self) -> None:
        """Drop the round that is going on, of the challenge too."""
        if self._challenge:
            self._challenge.halt()
        super().halted()

    def disconnected(self) -> None:
        """Sleep if typing: by the time that the signal is back, another window may have the focus."""
        super().disconnected()
        if self._typist:
            self._typist.lose_place()
            self.handle(Sleep())

    def handle(self, request: Request) -> None:
        """Do what a helper asks."""
        conversation = self._conversation
        match request:
            case AskQuestion(question):
                conversation.ask(question)
            case OpenPage(page):
                conversation.open(page)
            case Wake() if conversation.asleep:
                conversation.open(conversation.page)
            case Sleep() if not conversation.asleep:
                conversation.sleep()
            case ReloadPhrases():
                conversation.reload_phrases()
                if conversation.page is not Page.PHRASES:
                    return
            case Wish(text):
                self._wish = text.strip()
                return
            case _:
                super().handle(request)
                return
        self._go_on()
        self.show()

    def close(self) -> None:
        """End the key output."""
        if self._typist:
            self._typist.keys.close()
        super().close()

    def _go_on(self) -> None:
        """Start the next choice, or the challenge."""
        self._board = self._conversation.board()
        if self._conversation.asleep:
            self.chooser = None
            self._challenge = WakeChallenge(self.profile, self.new_seed())
        else:
            self._challenge = None
            self.offer(self._board.prior, self._board.prior)
