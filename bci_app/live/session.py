"""A live connection as the window and the terminal see it."""

from collections.abc import Callable
from typing import cast

from bci_app.acquisition.chunks import Chunk, Samples
from bci_app.acquisition.lsl.library import lsl
from bci_app.acquisition.ring import Ring
from bci_app.acquisition.sources import SourceSpec
from bci_app.control.controller import Decision
from bci_app.live.loop_process import LoopProcess, LoopRunner
from bci_app.live.messages import IDLE, Link, MapPoint, Mark, Message, Request, Status, Stop, WakeCue

HISTORY_S = 10


class Session:
    """Sends requests to a live loop, and keeps what it tells. Call `poll` often.

    Parameters
    ----------
    run : callable
        Starts a loop on a `SourceSpec`. By default it gets a process of its own.

    Attributes
    ----------
    status : Status
    spec : SourceSpec
        What was last connected to.
    listeners : list of callable
        Each is given every message, during `poll`.
    """

    def __init__(self, run: Callable[[SourceSpec], LoopRunner] = LoopProcess) -> None:
        self.status = Status()
        self.spec = SourceSpec()
        self.listeners: list[Callable[[Message], None]] = []
        self._run = run
        self._runner: LoopRunner | None = None
        self._latest: dict[type, Message] = {}
        self._history = Ring(1, 1)

    def connect(self, spec: SourceSpec) -> None:
        """Leave any other source, and start to connect. The status tells how that ends."""
        self.close()
        self._runner = self._run(spec)
        self.spec = spec
        self.status = Status(Link.CONNECTING)

    def close(self) -> None:
        """End the loop, which releases all outputs."""
        if self._runner:
            self._runner.close()
        self._runner = None
        self.status = Status()
        self._latest.clear()

    def send(self, request: Request) -> None:
        """Pass a request to the loop. If it is refused, the listeners get a `BciError`."""
        if self._runner:
            self._runner.send(request)

    def stop(self, mode: str | None = None) -> None:
        """End the mode, or only the one that is named."""
        self.send(Stop(mode))

    def mark(self, text: str) -> None:
        """Stamp a cue with this moment."""
        self.send(Mark(text, lsl().local_clock()))

    def poll(self, timeout_s: float = 0.0) -> None:
        """Take what the loop has told, waiting up to `timeout_s` if there is nothing yet."""
        runner = self._runner
        if runner is None:
            return
        for message in runner.receive(timeout_s):
            if self._runner is not runner:  # a listener has connected elsewhere
                return
            if isinstance(message, Status) and message.link is Link.NONE:
                self.close()
                self._take(message)
                return
            self._take(message)

    def latest[Kind](self, kind: type[Kind]) -> Kind | None:
        """Return the newest message of this type since the mode began, if any."""
        return cast(Kind | None, self._latest.get(kind))

    @property
    def decision(self) -> Decision | None:
        """The newest decision, while there is a signal."""
        return self.latest(Decision) if self.status.link is Link.LIVE else None

    @property
    def map_point(self) -> tuple[float, float] | None:
        """Where the signal now lies on the profile's map."""
        placed = self.latest(MapPoint)
        return placed.point if placed and self.status.link is Link.LIVE else None

    @property
    def in_use(self) -> bool:
        """Whether any mode runs."""
        return self.status.mode != IDLE

    @property
    def sample_count(self) -> int:
        """The samples received from this source."""
        return self._history.count

    def recent(self, seconds: float) -> Samples:
        """Return up to `HISTORY_S` of the latest signal, as (samples, channels) in microvolts."""
        return self._history.last(round(seconds * self.status.info.rate_hz) if self.status.info else 0)

    def _take(self, message: Message) -> None:
        if isinstance(message, Status):
            self._take_status(message)
        elif isinstance(message, Chunk):
            self._history.extend(message.samples)
        self._latest[type(message)] = message
        for listener in list(self.listeners):
            listener(message)

    def _take_status(self, status: Status) -> None:
        if status.info and status.info != self.status.info:
            self._history = Ring(round(HISTORY_S * status.info.rate_hz), len(status.info.channels))
        if status.mode == IDLE and self.in_use:
            self._latest.clear()
        elif status.link is not Link.LIVE:
            self._latest.pop(Decision, None)
        if not (status.asleep or status.keys_need_arming) or status.link is not Link.LIVE:
            self._latest.pop(WakeCue, None)
        self.status = status
