"""A live connection, run in a process of its own so that painting and training cannot delay a command."""

import multiprocessing
import queue
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from threadpoolctl import threadpool_limits

from bci_app.acquisition.chunks import Chunk, Samples
from bci_app.acquisition.lsl.library import lsl
from bci_app.acquisition.ring import Ring
from bci_app.control.controller import Decision
from bci_app.errors import BciError
from bci_app.live.loop import Event, Link, LiveLoop, SourceSpec, Status

HISTORY_S = 10
_FLUSH_S = 0.025


@dataclass(frozen=True)
class MapPoint:
    point: tuple[float, float] | None


def _serve(spec: SourceSpec, calls: Connection, results: "multiprocessing.Queue[list[Event | MapPoint]]") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl+C means
    threadpool_limits(1)
    events: list[Event | MapPoint] = []
    try:
        loop = LiveLoop(spec, events.append)
    except BciError as error:
        results.put([error, Status(reason=str(error))])
        return
    results.cancel_join_thread()
    flushed_s = 0.0
    try:
        while True:
            while calls.poll():
                method, arguments = calls.recv()
                try:
                    method(loop, *arguments)
                except BciError as error:
                    events.append(error)
            loop.step()
            if events and time.monotonic() - flushed_s > _FLUSH_S:
                if loop.control:
                    events.append(MapPoint(loop.control.map_point()))
                results.put(events.copy())
                events.clear()
                flushed_s = time.monotonic()
    except (EOFError, ConnectionError):
        pass  # the parent has gone
    finally:
        loop.stop()


class Session:
    """The state of one connection, for the window and the command line to show. Call `poll` often."""

    def __init__(self) -> None:
        self.status, self.spec = Status(), SourceSpec()
        self.decision: Decision | None = None
        self.map_point: tuple[float, float] | None = None
        self.listeners: list[Callable[[Event], None]] = []
        self._process: Any = None
        self._history = Ring(1, 1)

    def connect(self, spec: SourceSpec) -> None:
        self.close()
        context = multiprocessing.get_context("spawn")
        receiver, self._calls = context.Pipe(duplex=False)
        self._results: Any = context.Queue()
        self._process = context.Process(target=_serve, args=(spec, receiver, self._results), daemon=True)
        self._process.start()
        receiver.close()
        self.spec, self.status = spec, Status(Link.CONNECTING)

    def close(self) -> None:
        if self._process:
            self._calls.close()
            self._process.join(1)
            self._process.kill()
            self._process.join()
            self._results.close()
            self._process = None
        self.status, self.decision, self.map_point = Status(), None, None

    def call(self, method: Callable[..., None], *arguments: Any) -> None:
        """Run a method of `LiveLoop` in the live process."""
        if self._process and self._process.is_alive():
            with suppress(ConnectionError):  # the next poll reports its end
                self._calls.send((method, arguments))

    def stop_control(self) -> None:
        self.call(LiveLoop.stop_control)

    def mark(self, text: str) -> None:
        """Stamp a cue with this moment."""
        self.call(LiveLoop.mark, text, lsl().local_clock())

    @property
    def in_use(self) -> bool:
        return self.status.controlling or self.status.calibrating

    @property
    def sample_count(self) -> int:
        return self._history.count

    def recent(self, seconds: float) -> Samples:
        return self._history.last(round(seconds * self.status.info.rate_hz) if self.status.info else 0)

    def poll(self, timeout_s: float = 0.0) -> None:
        if not self._process:
            return
        alive = self._process.is_alive()
        try:
            # A killed process may have left half a message, on which a read would wait for ever.
            while alive or self._process.exitcode == 0:
                for event in self._results.get(timeout_s > 0, timeout_s):
                    self._take(event)
                timeout_s = 0
        except queue.Empty:
            pass
        if not alive:
            crashed, reason = self.status.link is not Link.NONE, self.status.reason
            self.close()
            if crashed:
                reason = "The decoder stopped unexpectedly, so all outputs were released; connect again."
                self._take(BciError(reason))
            self._take(Status(reason=reason))

    def _take(self, event: Event | MapPoint) -> None:
        if isinstance(event, MapPoint):
            self.map_point = event.point
            return
        if isinstance(event, Status):
            if event.info and event.info != self.status.info:
                self._history = Ring(round(HISTORY_S * event.info.rate_hz), len(event.info.channels))
            if not event.controlling or event.link is not Link.LIVE:
                self.decision = self.map_point = None
            self.status = event
        elif isinstance(event, Chunk):
            self._history.extend(event.samples)
        elif isinstance(event, Decision):
            self.decision = event
        for listener in list(self.listeners):
            listener(event)
