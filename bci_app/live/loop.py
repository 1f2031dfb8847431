"""The live loop: read a source, hand its samples to the mode, and survive the source's troubles."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from bci_app.acquisition.chunks import Chunk
from bci_app.acquisition.health import Health
from bci_app.acquisition.lsl.library import lsl
from bci_app.acquisition.sources import LiveSource, SourceSpec, finder_for, open_source
from bci_app.errors import BciError, StreamError
from bci_app.live.clock import Clock
from bci_app.live.cue_sources import OwnCue
from bci_app.live.messages import IDLE, Link, Mark, Message, ModeEnded, Request, Status, Stop
from bci_app.live.modes import Mode, StartMode

# The longest that a request waits while no samples come.
_READ_S = 0.1
# A sender that is silent for this long has probably been restarted, and must be looked for again.
_GIVE_UP_S = 5.0
_RETRY_S = 0.5
# Samples that are late for no longer than this, as when a mode starts, give no command but need no words.
_HICCUP_S = 2.0
# The time of day runs this far ahead of the monotonic clock only if the computer slept.
_SLEPT_S = 1.0


class LiveLoop:
    """Connects to a source at once. Call `step` again and again, and `close` at the end.

    Parameters
    ----------
    spec : SourceSpec
        What to connect to.
    emit : callable
        Is given all that happens. A `BciError` among it does not stop the loop.
    clock : Clock, optional
    connect : callable, optional
        Returns the source, in place of opening `spec`.

    Attributes
    ----------
    status : Status
    mode : Mode
    source : LiveSource or None
        None while the connection is lost.
    sample_count : int
        The samples read since the source was connected.
    """

    def __init__(
        self,
        spec: SourceSpec,
        emit: Callable[[Message], None],
        clock: Clock | None = None,
        connect: Callable[[], LiveSource] | None = None,
    ) -> None:
        self.emit = emit
        self.clock = clock or Clock()
        self.status = Status()
        self.mode = Mode()
        self.source: LiveSource | None = None
        self.sample_count = 0
        self._spec = spec
        self._open = connect or self._open_spec
        self._finder: Any = None
        self._tried_s = 0.0
        self._sound_s = 0.0
        self._clock_lead_s = 0.0
        self._connect()

    def step(self) -> None:
        """Wait a moment for samples and pass them on, or try to reconnect."""
        self.mode.tick()
        if self.source is None:
            self._retry()
            return
        try:
            chunk = self.source.read(_READ_S)
        except StreamError as error:
            self._lose(str(error))
            return
        health = self.source.health()
        if self._computer_slept() or health.silence_s > _GIVE_UP_S:
            self._lose(f"The stream '{self.source.info.name}' fell silent; check the headset and its program.")
        elif chunk is not None:
            self._take(chunk, health)
        elif health.is_stalled:
            self.mode.halted()
            self.update_status(link=Link.STALLED, reason=health.problem)

    def handle(self, request: Request) -> None:
        """Carry out a request, or raise a `BciError` that says why not."""
        if isinstance(request, StartMode):
            self._start(request)
        elif isinstance(request, Stop):
            if request.mode in (None, self.mode.name):
                self.stop()
        else:
            if isinstance(request, Mark):
                self.mark(request.text, request.clock_s)
            self.mode.handle(request)

    def mark(self, text: str, clock_s: float | None = None) -> None:
        """Add a marker to the signal, now or at a time on LSL's clock."""
        if self.source:
            self.source.mark(OwnCue(text), lsl().local_clock() if clock_s is None else clock_s)

    def update_status(self, **changes: Any) -> None:
        """Change fields of the status, and tell it if that made a difference."""
        if any(getattr(self.status, name) != value for name, value in changes.items()):
            self.status = replace(self.status, **changes)
            self.emit(self.status)

    def stop(self) -> None:
        """End the mode. The source stays connected."""
        ended = self.mode
        self.mode = Mode()
        ended.close()
        self.update_status(mode=IDLE, asleep=False, keys_need_arming=False, lost_channels=())
        if ended.name != IDLE:
            self.emit(ModeEnded(ended.name))

    def close(self) -> None:
        """End the mode, and let go of the source."""
        self.stop()
        self._close_source()

    def _start(self, request: StartMode) -> None:
        self.stop()
        try:
            if self.source is None:
                raise StreamError("There is no signal; wait for the stream to come back.")
            self.mode = request.build(self)
            self.mode.connected(self.source.info)
        except BciError as error:
            self.mode.close()
            self.mode = Mode()
            self.emit(ModeEnded(request.mode_name, str(error)))
            raise
        self.update_status(mode=self.mode.name)

    def _open_spec(self) -> LiveSource:
        if self.status.link is Link.LOST and self._finder is None:
            self._finder = finder_for(self._spec)  # with a finder, looking for the stream does not block
        return open_source(self._spec, clock=self.clock.monotonic, sleep=self.clock.sleep, finder=self._finder)

    def _connect(self) -> None:
        self.source = self._open()
        self.sample_count = 0
        self._sound_s = self.clock.monotonic()
        self._computer_slept()
        try:
            self.mode.connected(self.source.info)
        except BciError:
            self._close_source()
            raise
        self.update_status(link=Link.LIVE, info=self.source.info, reason="")

    def _retry(self) -> None:
        self.clock.sleep(_READ_S)
        if self.clock.monotonic() - self._tried_s > _RETRY_S:
            try:
                self._connect()
            except BciError as error:
                self._tried_s = self.clock.monotonic()
                self.update_status(reason=str(error))

    def _computer_slept(self) -> bool:
        """Whether it has slept since this was last asked."""
        earlier_lead_s = self._clock_lead_s
        self._clock_lead_s = self.clock.wall() - self.clock.monotonic()
        return self._clock_lead_s - earlier_lead_s > _SLEPT_S

    def _take(self, chunk: Chunk, health: Health) -> None:
        # Rounded as a recording is, so that replaying it gives the same decisions.
        chunk = Chunk(chunk.samples.astype(np.float32), self.mode.relabel(chunk.markers), chunk.after_gap)
        self.sample_count += len(chunk.samples)
        now_s = self.clock.monotonic()
        if not health.problem:
            self._sound_s = now_s
        reason = health.problem if now_s - self._sound_s > _HICCUP_S else health.fault
        self.update_status(link=Link.LIVE, reason=reason, delay_note=health.delay_note, marker_note=health.marker_note)
        self.emit(chunk)
        self.mode.take(chunk, health)

    def _lose(self, reason: str) -> None:
        self.mode.halted()
        self.mode.disconnected()
        self._close_source()
        self._tried_s = self.clock.monotonic()
        self.update_status(link=Link.LOST, reason=reason)

    def _close_source(self) -> None:
        if self.source:
            self.source.close()
        self.source = None
