"""What all modes that decode have in common: the guards, the decoder, its recording, and changing it on the fly."""

from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from bci_app.acquisition.chunks import Chunk, SourceInfo
from bci_app.acquisition.health import Health
from bci_app.calibration.profiles.profile import Profile
from bci_app.control.controller import SETTLE_S, Decision
from bci_app.control.notes import FalseRate, LateUntil, Note
from bci_app.errors import ProfileError, StreamError
from bci_app.live.guards import check_pairing, check_works
from bci_app.live.live_decoder import LiveDecoder
from bci_app.live.live_recording import LiveRecording
from bci_app.live.messages import MapPoint, ProfileSwapped, Request, SetFalseRate, SittingStarted, SwapProfile
from bci_app.live.modes import Host, Mode
from bci_app.models.stream.frames import Frames

# Decisions trail the samples a little, so those of a wholly late chunk reach past its end.
_LATE_MARGIN_S = 0.1
# Ten points a second look smooth, and placing each costs as much as a decision.
_MAP_INTERVAL_S = 0.1


class Decoding(Mode):
    """A mode that decodes. A subclass gives it a `name`, and uses the result in `decoded`.

    Parameters
    ----------
    host : Host
    profile : Profile
    record_folder : Path, optional
        Where to record the signal, the profile and the decisions.
    insist : bool
        Whether to accept a profile that is "not working".

    Raises
    ------
    BciError
        If the profile does not work, or does not suit the source.
    """

    purpose: ClassVar[str] = "control"
    on_map = True

    def __init__(self, host: Host, profile: Profile, record_folder: Path | None = None, insist: bool = False) -> None:
        if host.source is None:
            raise StreamError("There is no signal; wait for the stream to come back.")
        self.host = host
        self.profile = profile
        self.recording = LiveRecording(host, record_folder, self.purpose, profile.paradigm)
        self._insist = insist
        self._info = host.source.info
        self._check(profile)
        self._decoder: LiveDecoder
        self._started_s: float | None = None
        self._last: Decision | None = None
        self._mapped_s = 0.0
        self._next_profile: Profile | None = None
        self._lead_in = _LeadIn(self._info.rate_hz)

    def decoded(self, frames: Frames, decisions: list[Decision]) -> None:
        """Use the frames and decisions of a chunk. Frames count from 0 again whenever the decoder is new."""

    def screened(self, decisions: list[Decision]) -> list[Decision]:
        """Return the decisions as they are to be used and told. The recording keeps the decoder's own."""
        return decisions

    def swapped(self) -> None:
        """React to a new profile having taken over."""

    def connected(self, info: SourceInfo) -> None:
        """Start a decoder and a recording. Decisions' times go on counting from the start of the mode."""
        check_pairing(self.profile, info)
        self.recording.begin(info, self.host.sample_count, self.profile)
        now_s = self.host.clock.monotonic()
        if self._started_s is None:
            self._started_s = now_s
        offset_s = max(now_s - self._started_s, self._last.time_s if self._last else 0.0)
        self._info = info
        self._decoder = LiveDecoder(self.profile, info, offset_s)
        self._lead_in = _LeadIn(info.rate_hz)
        self.host.emit(SittingStarted(info, self.host.sample_count, self.recording.path))

    def take(self, chunk: Chunk, health: Health) -> None:
        """Decode. Old samples still pass through the filters, but only fresh ones can give a command."""
        duration_s = len(chunk.samples) / self._info.rate_hz
        if health.fresh_s < duration_s:
            end_s = self._decoder.elapsed_s + duration_s
            late_until_s = end_s - health.fresh_s if health.fresh_s else end_s + _LATE_MARGIN_S
            self._apply(LateUntil(late_until_s))
        frames, decisions = self._decoder.push(chunk)
        told = self.screened(decisions)
        if len(frames.faults):
            self.decoded(frames, told)
        if self.host.status.mode != self.name:  # it has stopped itself
            return
        self._decoder.catch_up()
        self.recording.write(chunk, decisions)
        self._lead_in.add(chunk)
        if told:
            self._tell(told)
        # A new gate would start a held command again, and so press its key twice.
        if self._next_profile and decisions and decisions[-1].command is None:
            self._swap(self._next_profile)

    def halted(self) -> None:
        """Tell that a held command has ended."""
        if self._last and self._last.command:
            self._last = replace(self._last, command=None, signal="lost")
            self.host.emit(self._last)

    def disconnected(self) -> None:
        """End the recording."""
        self.recording.close()

    def handle(self, request: Request) -> None:
        """Change the sensitivity, or take a new profile as soon as no command is held."""
        if isinstance(request, SetFalseRate):
            self.profile = self.profile.with_false_rate(request.false_per_minute)
            self._apply(FalseRate(request.false_per_minute))
        elif isinstance(request, SwapProfile):
            self._check(request.profile)
            if request.profile.classes != self.profile.classes:
                raise ProfileError("The new profile has other classes than the one in use; stop, and start with it.")
            self._next_profile = request.profile

    def close(self) -> None:
        """End the recording."""
        self.recording.close()

    def _check(self, profile: Profile) -> None:
        check_pairing(profile, self._info)
        if not self._insist:
            check_works(profile)

    def _apply(self, note: Note) -> None:
        self._decoder.controller.apply(note)
        self.recording.note(str(note))

    def _tell(self, decisions: list[Decision]) -> None:
        for decision in decisions:
            self.host.emit(decision)
        self._last = decisions[-1]
        self.host.update_status(lost_channels=self._decoder.lost_channels)
        if self.on_map and self._last.time_s - self._mapped_s >= _MAP_INTERVAL_S:
            self._mapped_s = self._last.time_s
            self.host.emit(MapPoint(self._decoder.map_point()))

    def _swap(self, profile: Profile) -> None:
        """Let the new decoder settle on the recent signal, with which its own recording therefore begins."""
        self._next_profile = None
        self.profile = profile.with_false_rate(self.profile.thresholds.false_per_minute)
        now_s = self._decoder.offset_s + self._decoder.elapsed_s
        self._decoder = LiveDecoder(self.profile, self._info, now_s - self._lead_in.sample_count / self._info.rate_hz)
        self.recording.begin(self._info, self.host.sample_count - self._lead_in.sample_count, self.profile)
        for chunk in self._lead_in.chunks:
            _, decisions = self._decoder.push(chunk)
            self.recording.write(chunk, decisions)
        self.swapped()
        self.host.emit(ProfileSwapped(self.recording.path))


class _LeadIn:
    """The latest samples, as many as a decoder needs to settle, without their markers."""

    def __init__(self, rate_hz: float) -> None:
        self.chunks: deque[Chunk] = deque()
        self.sample_count = 0
        self._most = round(SETTLE_S * rate_hz)

    def add(self, chunk: Chunk) -> None:
        self.chunks.append(Chunk(chunk.samples, after_gap=chunk.after_gap))
        self.sample_count += len(chunk.samples)
        while (excess := self.sample_count - self._most) > 0:
            oldest = self.chunks.popleft()
            self.sample_count -= min(excess, len(oldest.samples))
            if excess < len(oldest.samples):
                self.chunks.appendleft(Chunk(oldest.samples[excess:]))
