"""Watching for streams from a process of its own, which can be restarted when the network switch changes."""

import multiprocessing
import signal
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from bci_app.acquisition.lsl.discovery import StreamFinder, StreamSummary
from bci_app.errors import BciError

_INTERVAL_S = 0.3


def _watch(parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(ConnectionError):
        try:
            finder, known = StreamFinder(), None
            while not parent.poll(_INTERVAL_S):  # readable only once the parent has gone
                if known != (known := finder.streams()):
                    parent.send(known)
        except BciError as error:
            parent.send(error)


class StreamWatch:
    def __init__(self) -> None:
        self._process: Any = None
        self.streams: list[StreamSummary] = []

    def restart(self) -> None:
        self.close()
        context = multiprocessing.get_context("spawn")
        self._child, theirs = context.Pipe()
        self._process = context.Process(target=_watch, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def poll(self) -> None:
        with suppress(EOFError, ConnectionError):
            while self._process and self._child.poll():
                if isinstance(found := self._child.recv(), BciError):
                    raise found
                self.streams = found

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._child.close()
        self._process, self.streams = None, []
