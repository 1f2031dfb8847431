"""The controlling mode: send each decision to the outputs."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from bci_app.acquisition.chunks import Chunk, SourceInfo
from bci_app.acquisition.health import Health
from bci_app.calibration.profiles.profile import Profile
from bci_app.control.controller import Decision
from bci_app.control.outputs.broadcast import Outputs
from bci_app.control.outputs.settings import OutputSettings
from bci_app.errors import OutputError
from bci_app.live.choosing_rounds import Phase
from bci_app.live.decoding import Decoding
from bci_app.live.messages import CONTROLLING, Request, Sleep, Wake, WakeCue
from bci_app.live.modes import Host, Mode, StartMode
from bci_app.live.waking import WakeChallenge
from bci_app.models.stream.frames import Frames

ASLEEP = "asleep"
# Far longer than any command that rest gives, and than most steering.
SLEEP_HOLD_S = 10.0
# Few people keep a command up without a lapse.
_LAPSE_S = 2.0


class Hold:
    """Times how long one command has been kept up. A short lapse does not end it, and another command does."""

    def __init__(self) -> None:
        self._first: Decision | None = None
        self._last_s = 0.0

    def length_s(self, decision: Decision) -> float:
        """Take the next decision, and return for how long its command has been held."""
        if decision.command is None:
            return 0.0
        if self._first is None or self._first.command != decision.command or decision.time_s - self._last_s > _LAPSE_S:
            self._first = decision
        self._last_s = decision.time_s
        return decision.time_s - self._first.time_s


@dataclass(frozen=True)
class StartControl(StartMode):
    """Start to control.

    Attributes
    ----------
    profile : Profile
    outputs : OutputSettings
    record_folder : Path or None
        Where to record, if at all.
    insist : bool
        Whether to accept a profile that is "not working".
    hands_free : bool
        Whether to start asleep, and to fall asleep after a dropout or a command that is held for `SLEEP_HOLD_S`.
    challenge : bool
        Whether someone shows the user each `WakeCue`, so that they can wake control, or arm the keys, unaided.
    on_map : bool
        Whether someone looks at each `MapPoint`.
    """

    profile: Profile
    outputs: OutputSettings = field(default_factory=OutputSettings)
    record_folder: Path | None = None
    insist: bool = False
    hands_free: bool = False
    challenge: bool = True
    on_map: bool = True

    mode_name = CONTROLLING

    def build(self, host: Host) -> Mode:
        """Make the mode."""
        return Controlling(host, self)


class Controlling(Decoding):
    """Sends commands while it is awake and the signal is sound."""

    name = CONTROLLING

    def __init__(self, host: Host, request: StartControl) -> None:
        super().__init__(host, request.profile, request.record_folder, request.insist)
        self.on_map = request.on_map
        self._request = request
        self._outputs = Outputs(request.outputs, request.profile.paradigm, host.clock.monotonic)
        self._just_woken = False
        self._unscreened: list[Decision] = []
        self._hold = Hold()
        self._challenge: WakeChallenge | None = None

    def connected(self, info: SourceInfo) -> None:
        """Start to decode, asleep if hands-free."""
        super().connected(info)
        if self._request.hands_free:
            self._sleep()

    def take(self, chunk: Chunk, health: Health) -> None:
        """Decode, and let the outputs wait as long as this sender takes between pushes."""
        self._outputs.patience_s = health.patience_s
        super().take(chunk, health)

    def screened(self, decisions: list[Decision]) -> list[Decision]:
        """Take the commands out while asleep, and out of the imagery that woke control."""
        self._unscreened = decisions
        return [self._screened(decision) for decision in decisions]

    def swapped(self) -> None:
        """Start any challenge afresh."""
        self._challenge = None

    def decoded(self, frames: Frames, decisions: list[Decision]) -> None:
        """Send the decisions. Of a backlog, only the last is worth sending."""
        for decision in decisions:
            if decision.signal != "late" or decision is decisions[-1]:
                self._outputs.send(decision)
        if decisions and self._request.challenge and (self.host.status.asleep or self.host.status.keys_need_arming):
            self._challenge_user(frames, self._unscreened)

    def tick(self) -> None:
        """Stop if the key output has ended, as Esc makes it do."""
        keys = self._outputs.keys
        if keys and (exit_status := keys.exit_status) is not None:
            self.host.stop()
            if exit_status:
                self.host.emit(OutputError("Key output ended unexpectedly, so control has stopped; start it again."))

    def halted(self) -> None:
        """Tell the outputs to stop."""
        self._outputs.stop()
        self._hold = Hold()
        if self._challenge:
            self._challenge.halt()
        super().halted()

    def disconnected(self) -> None:
        """Disarm the keys: by the time that the signal is back, another window may have the focus."""
        super().disconnected()
        self._challenge = None
        if self._outputs.keys:
            self._outputs.keys.armed = False
            self.host.update_status(keys_need_arming=True)

    def handle(self, request: Request) -> None:
        """Sleep or wake."""
        if isinstance(request, Sleep):
            self._sleep()
        elif isinstance(request, Wake):
            self._wake()
        else:
            super().handle(request)

    def close(self) -> None:
        """Release the outputs."""
        self._outputs.close()
        super().close()

    def _screened(self, decision: Decision) -> Decision:
        if self._request.hands_free and self._hold.length_s(decision) >= SLEEP_HOLD_S:
            self._sleep()
        if self.host.status.asleep:
            return replace(decision, command=None, signal=ASLEEP if decision.signal == "ok" else decision.signal)
        self._just_woken = self._just_woken and decision.command is not None
        return replace(decision, command=None) if self._just_woken else decision

    def _challenge_user(self, frames: Frames, decisions: list[Decision]) -> None:
        challenge = self._challenge = self._challenge or WakeChallenge(self.profile)
        challenge.push(frames, decisions)
        if challenge.passed:
            self._wake()
        else:
            self.host.emit(WakeCue(challenge.cue, challenge.progress, challenge.phase is Phase.IMAGINING))

    def _sleep(self) -> None:
        if not self.host.status.asleep:
            self._outputs.stop()
            self.recording.note(ASLEEP)
            self.host.update_status(asleep=True)

    def _wake(self) -> None:
        if self.host.source is None:
            return
        self._challenge = None
        if self._outputs.keys:
            self._outputs.keys.armed = True
        if self.host.status.asleep:
            self._just_woken = True
            self._hold = Hold()
            self.recording.note("awake")
        self.host.update_status(asleep=False, keys_need_arming=False)
