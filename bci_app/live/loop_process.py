"""The live loop in a process of its own, so that painting and training cannot delay a command."""

import multiprocessing
import queue
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Protocol

from threadpoolctl import threadpool_limits

from bci_app.acquisition.sources import SourceSpec
from bci_app.error_log import explain, record_crashes, watch_threads
from bci_app.errors import BciError
from bci_app.live.loop import LiveLoop
from bci_app.live.messages import Link, Message, Request, Status

# Messages travel in batches, a little more often than the window paints.
_FLUSH_S = 0.025
# Time for the loop to tell its outputs that it has stopped, before it is killed.
_EXIT_PATIENCE_S = 1.0
# The shell's status for a program that was terminated.
_TERMINATED = 128 + signal.SIGTERM


class LoopRunner(Protocol):
    """Runs a live loop for a `Session`."""

    def send(self, request: Request) -> None:
        """Pass a request to the loop."""

    def receive(self, timeout_s: float) -> list[Message]:
        """Return what the loop has told. Its last message is a `Status` whose link is `Link.NONE`."""

    def close(self) -> None:
        """End the loop."""


class LoopProcess:
    """A `LoopRunner` that starts a process."""

    def __init__(self, spec: SourceSpec) -> None:
        context = multiprocessing.get_context("spawn")
        receiver, self._requests = context.Pipe(duplex=False)
        self._batches: multiprocessing.Queue[list[Message]] = context.Queue()
        self._process = context.Process(target=_serve, args=(spec, receiver, self._batches), daemon=True)
        self._process.start()
        receiver.close()

    def send(self, request: Request) -> None:
        """Pass a request to the loop."""
        with suppress(OSError):  # `receive` reports its end
            self._requests.send(request)

    def receive(self, timeout_s: float) -> list[Message]:
        """Return what the loop has told."""
        messages: list[Message] = []
        alive = self._process.is_alive()
        # A killed process may have left half a message, on which a read would wait for ever.
        if alive or self._process.exitcode == 0:
            with suppress(queue.Empty):
                messages += self._batches.get(timeout_s > 0, timeout_s)
                while True:
                    messages += self._batches.get_nowait()
        if alive or any(isinstance(each, Status) and each.link is Link.NONE for each in messages):
            return messages
        if self._process.exitcode == _TERMINATED:
            return [Status(reason="The decoder was told to stop.")]
        crash = ChildProcessError(f"The live process ended with status {self._process.exitcode}.")
        return messages + _last_words(explain(crash, _CRASHED))

    def close(self) -> None:
        """End the loop."""
        self._requests.close()
        self._process.join(_EXIT_PATIENCE_S)
        self._process.kill()
        self._process.join()
        self._batches.close()


_CRASHED = "The decoder stopped unexpectedly, so all outputs were released and you must connect again"


def _last_words(reason: str) -> list[Message]:
    return [BciError(reason), Status(reason=reason)]


def _serve(spec: SourceSpec, requests: Connection, batches: multiprocessing.Queue[list[Message]]) -> None:
    # The parent decides what the terminal's signals mean. If it ends, so does this loop, in good order.
    for name in ("SIGINT", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    # A shutdown terminates every process at once, and the outputs must still be told to stop.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(_TERMINATED))
    threadpool_limits(1)
    try:
        with record_crashes(), watch_threads(lambda sentence: batches.put([BciError(sentence)])):
            _run(spec, requests, batches)
    except EOFError, ConnectionError:
        batches.cancel_join_thread()  # the parent has gone, so nobody will read them
    except SystemExit:
        batches.cancel_join_thread()  # the parent may be ending too
        raise
    except Exception as error:
        batches.put(_last_words(explain(error, _CRASHED)))


def _run(spec: SourceSpec, requests: Connection, batches: multiprocessing.Queue[list[Message]]) -> None:
    messages: list[Message] = []
    loop = LiveLoop(spec, messages.append)
    flushed_s = 0.0
    try:
        while True:
            while requests.poll():
                try:
                    loop.handle(requests.recv())
                except BciError as error:
                    messages.append(error)
            loop.step()
            if messages and loop.clock.monotonic() - flushed_s > _FLUSH_S:
                batches.put(messages.copy())
                messages.clear()
                flushed_s = loop.clock.monotonic()
    finally:
        loop.close()
