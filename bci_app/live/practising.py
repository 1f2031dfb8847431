"""The practising mode: the game runs on the loop's decisions, and its targets are recorded as markers."""

from dataclasses import dataclass
from pathlib import Path

from bci_app.acquisition.chunks import Marker
from bci_app.calibration.profiles.profile import Profile
from bci_app.control.controller import Decision
from bci_app.live.cue_sources import with_own_cues
from bci_app.live.decoding import Decoding
from bci_app.live.modes import Host, Mode, StartMode
from bci_app.live.practice import PracticeGame
from bci_app.models.stream.frames import Frames

PRACTISING = "practising"


@dataclass(frozen=True)
class StartPractice(StartMode):
    """Start a `PracticeGame` with these settings, recorded in `folder`."""

    profile: Profile
    folder: Path
    level: int
    check: bool = False
    seed: int | None = None

    mode_name = PRACTISING

    def build(self, host: Host) -> Mode:
        """Make the mode."""
        return Practising(host, self)


class Practising(Decoding):
    """Tells a `PracticeState` after every decision. It drives no output, so any profile may practise."""

    name = PRACTISING
    purpose = "practice"

    def __init__(self, host: Host, request: StartPractice) -> None:
        super().__init__(host, request.profile, request.folder, insist=True)
        self._game = PracticeGame(request.profile, request.level, host.mark, request.check, request.seed)

    def relabel(self, markers: tuple[Marker, ...]) -> tuple[Marker, ...]:
        """Let the targets be the only cues."""
        return with_own_cues(markers)

    def decoded(self, frames: Frames, decisions: list[Decision]) -> None:
        """Play on."""
        for decision in decisions:
            self._game.advance(decision)
        self.host.emit(self._game.state)

    def halted(self) -> None:
        """Take the target away."""
        super().halted()
        self._game.interrupt()
        self.host.emit(self._game.state)
