"""The live loop: read a source, record it, decode it, send commands, and survive the source's troubles."""

import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np

from bci_app.acquisition.chunks import Chunk, LiveSource, Marker, SourceInfo
from bci_app.acquisition.files.recorder import Recorder
from bci_app.acquisition.lsl.discovery import StreamFinder
from bci_app.acquisition.lsl.inlet import LslSource
from bci_app.acquisition.lsl.library import open_outlet
from bci_app.acquisition.markers import MarkerMeanings
from bci_app.acquisition.simulator import DEFAULT_SKILL, SimulatedPerson, SimulatedSource
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore
from bci_app.control.controller import FALSE_RATE, Decision
from bci_app.control.outputs.broadcast import STALE_S, Outputs
from bci_app.control.outputs.settings import OutputSettings
from bci_app.errors import BciError, OutputError, StreamError
from bci_app.live.controlling import LiveControl

_READ_S, _GIVE_UP_S, _RETRY_S, _CATCH_UP_S = 0.05, 5.0, 0.5, 0.5


@dataclass(frozen=True)
class SourceSpec:
    """An LSL stream by name, or with no name the simulated person."""

    stream: str | None = None
    channels: tuple[str, ...] | None = None
    markers: str | None = None
    skill: float = DEFAULT_SKILL
    speed: float = 1.0
    seed: int = 0


class Link(StrEnum):
    NONE = "not connected"
    CONNECTING = "connecting"
    LIVE = "connected"
    STALLED = "no signal"
    LOST = "connection lost"


@dataclass(frozen=True)
class Status:
    link: Link = Link.NONE
    info: SourceInfo | None = None
    reason: str = ""
    calibrating: bool = False
    controlling: bool = False
    keys_need_arming: bool = False
    lost_channels: tuple[str, ...] = ()


@dataclass(frozen=True)
class SittingStarted:
    """The chunks that follow are one recording. Their markers count samples from `first_sample`."""

    info: SourceInfo
    first_sample: int
    path: Path | None


Event = Status | SittingStarted | Chunk | Decision | BciError


class LiveLoop:
    """Call `step` again and again. All that happens is passed to `emit`; a `BciError` there does not stop the loop."""

    def __init__(self, spec: SourceSpec, emit: Callable[[Event], None]) -> None:
        self._spec, self._emit = spec, emit
        self._source: LiveSource | None = None
        self._finder: StreamFinder | None = None
        self._profile: Profile | None = None
        self.control: LiveControl | None = None
        self._outputs: Outputs | None = None
        self._recorder: Recorder | None = None
        self._record_to: tuple[Path, str] | None = None
        self._cue_outlet: Any = None
        self._meaning = MarkerMeanings()
        self._last: Decision | None = None
        self._late_until_s = self._control_started_s = 0.0
        self.status = Status()
        self._connect()

    def _set(self, **changes: Any) -> None:
        if any(getattr(self.status, name) != value for name, value in changes.items()):
            self.status = replace(self.status, **changes)
            self._emit(self.status)

    def _connect(self) -> None:
        spec = self._spec
        source: LiveSource
        if spec.stream is None:
            source = SimulatedSource(SimulatedPerson(spec.skill, spec.seed), spec.speed)
        else:
            source = LslSource(spec.stream, spec.channels, spec.markers, self._finder)
        if self._profile:
            offset_s = max(time.monotonic() - self._control_started_s, self._last.time_s if self._last else 0)
            self.control = LiveControl(self._profile, source.info, offset_s)
        self._source, self._sample_count = source, 0
        self._heard_s, self._heard_wall_s = time.monotonic(), time.time()
        self._set(link=Link.LIVE, info=source.info, reason="")
        self._start_sitting()

    def step(self) -> None:
        if self._outputs and self._outputs.keys and (exit_status := self._outputs.keys.exit_status) is not None:
            self.stop()
            if exit_status:
                self._emit(OutputError("Key output ended unexpectedly, so control has stopped; start it again."))
        if self._source is None:
            time.sleep(_READ_S)
            if time.monotonic() - self._heard_s > _RETRY_S:
                try:
                    self._connect()
                except BciError as error:
                    self._heard_s = time.monotonic()
                    self._set(reason=str(error))
            return
        try:
            chunk = self._source.read(_READ_S)
        except StreamError as error:
            self._lose(str(error))
            return
        now, wall = time.monotonic(), time.time()
        silence_s = now - self._heard_s
        # The monotonic clock stands still while the computer sleeps; the wall clock does not.
        slept = wall - self._heard_wall_s - silence_s > 1
        if slept or silence_s > (STALE_S if self._sample_count else 2):
            self._halt(Link.STALLED, "No samples are arriving; check the headset and its program.")
            self._late_until_s = now + _CATCH_UP_S
        if slept or silence_s > _GIVE_UP_S:
            self._lose(f"The stream '{self._source.info.name}' fell silent; check the headset and its program.")
        elif chunk is not None:
            self._heard_s, self._heard_wall_s = now, wall
            self._take(chunk, late=now < self._late_until_s)

    def _take(self, chunk: Chunk, late: bool) -> None:
        markers = tuple(
            Marker(marker.sample, self._meaning.cue(marker.text) or marker.text) for marker in chunk.markers
        )
        # Rounded as the recording will be, so that replaying it gives the same decisions.
        chunk = Chunk(chunk.samples.astype(np.float32), markers, chunk.after_gap)
        self._sample_count += len(chunk.samples)
        decisions = self.control.push(chunk, late) if self.control else []
        if decisions and self._outputs:
            for decision in decisions[-1:] if len(decisions) > 8 else decisions:
                self._outputs.send(decision)
        self._set(link=Link.LIVE, reason="")
        self._record(chunk, decisions)
        self._emit(chunk)
        for self._last in decisions:
            self._emit(self._last)
        if decisions and self.control:
            self._set(lost_channels=self.control.lost_channels)

    def _halt(self, link: Link, reason: str) -> None:
        if self._outputs:
            self._outputs.stop()
        if self._last and self._last.command:
            self._last = replace(self._last, command=None, signal="lost")
            self._emit(self._last)
        self._set(link=link, reason=reason)

    def _lose(self, reason: str) -> None:
        self._halt(Link.LOST, reason)
        self._source = self.control = None
        self._close_recorder()
        self._finder = self._finder or (StreamFinder() if self._spec.stream else None)
        self._heard_s = time.monotonic()
        if self._outputs and self._outputs.keys:
            self._outputs.keys.armed = False
            self._set(keys_need_arming=True)

    def arm_keys(self) -> None:
        if self._outputs and self._outputs.keys and self._source:
            self._outputs.keys.armed = True
            self._set(keys_need_arming=False)

    def mark(self, text: str, clock_s: float) -> None:
        if self._source:
            self._source.mark(text, clock_s)
        if self._cue_outlet:
            self._cue_outlet.push_sample([text], clock_s)

    def start_calibration(self, folder: Path, publish_cues: bool, meaning: MarkerMeanings | None = None) -> None:
        """Cues are passed on and recorded under their class names, so that the recording explains itself."""
        self.stop()
        self._meaning = meaning or MarkerMeanings()
        self._cue_outlet = open_outlet("bci-app-cues", "Markers", [], 0) if publish_cues else None
        self._record_to = folder, "calibration"
        self._start_sitting()
        self._set(calibrating=True)

    def start_control(self, profile: Profile, outputs: OutputSettings, record_folder: Path | None = None) -> None:
        self.stop()
        if self._source is None:
            raise StreamError("There is no signal to control with; wait for the stream to come back.")
        control = LiveControl(profile, self._source.info)
        started_s = time.monotonic()
        self._outputs = Outputs(outputs, profile.classes)
        self._profile, self.control, self._control_started_s = profile, control, time.monotonic()
        # Opening outputs takes a moment, which was not the stream's silence.
        self._heard_s += self._control_started_s - started_s
        self._heard_wall_s += self._control_started_s - started_s
        self._record_to = (record_folder, "control") if record_folder else None
        self._start_sitting()
        self._set(controlling=True)

    def set_false_rate(self, false_per_minute: float) -> None:
        if self._profile:
            self._profile = self._profile.with_false_rate(false_per_minute)
        if self.control:
            self.control.note(f"{FALSE_RATE} {false_per_minute!r}")

    def stop_control(self) -> None:
        if self.status.controlling:
            self.stop()

    def stop(self) -> None:
        """End control or calibration. The source stays connected."""
        if self._outputs:
            self._outputs.close()
        self._close_recorder()
        self._outputs = self._profile = self.control = self._record_to = self._cue_outlet = self._last = None
        self._set(calibrating=False, controlling=False, keys_need_arming=False, lost_channels=())

    def _start_sitting(self) -> None:
        if not (self._record_to and self._source):
            return
        try:
            self._recorder = Recorder(*self._record_to, self._source.info, self._sample_count)
            if self._profile:
                self._profile.save(self._recorder.path.with_suffix(".safetensors"))
                self._recorder.add_row(["time_s", "command", "signal", "intent", *self._profile.classes])
        except BciError as error:
            self._close_recorder()
            self._emit(error)
        self._emit(
            SittingStarted(self._source.info, self._sample_count, self._recorder.path if self._recorder else None)
        )

    def _record(self, chunk: Chunk, decisions: Sequence[Decision]) -> None:
        notes = self.control.take_notes() if self.control else []
        if not self._recorder:
            return
        try:
            for note in notes:
                self._recorder.note(note)
            self._recorder.write(chunk)
            for each in decisions:
                row = [each.time_s, each.command or "n/a", each.signal, each.intent, *each.probabilities.values()]
                self._recorder.add_row([f"{cell:.6f}" if isinstance(cell, float) else cell for cell in row])
        except BciError as error:
            self._recorder = None
            self._emit(error)

    def _close_recorder(self) -> None:
        if self._recorder:
            self._recorder.close()
        self._recorder = None


def decisions(
    profile: Profile | str,
    stream: str,
    *,
    seconds: float | None = None,
    channels: Sequence[str] | None = None,
    outputs: OutputSettings | None = None,
    record_folder: Path | None = None,
    on_event: Callable[[LiveLoop, Event | None], None] = lambda loop, event: None,
) -> Generator[Decision, None, None]:
    """Decode an LSL stream, and yield about 17 decisions a second. `profile` may be a user's name.

    A stream that is lost is waited for. With key output, Esc ends it. `on_event` sees all other events,
    and None after each step.
    """
    profile = UserStore(profile).load() if isinstance(profile, str) else profile
    events: list[Event] = []
    loop = LiveLoop(SourceSpec(stream, tuple(channels) if channels else None), events.append)
    try:
        loop.start_control(profile, outputs or OutputSettings(), record_folder)
        deadline = time.monotonic() + (np.inf if seconds is None else seconds)
        while loop.status.controlling and time.monotonic() < deadline:
            loop.step()
            while events:
                if isinstance(event := events.pop(0), Decision):
                    yield event
                else:
                    on_event(loop, event)
            on_event(loop, None)
    finally:
        loop.stop()
