"""Watching for streams from a process of its own, which can be restarted when the network switch changes."""

import multiprocessing
import signal
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from bci_app.acquisition.lsl.discovery import StreamFinder, StreamSummary
from bci_app.errors import BciError

_INTERVAL_S = 0.3


def _watch(parent: Connection) -> None:
    """Send the list of streams whenever it changes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(ConnectionError):
        try:
            finder = StreamFinder()
        except BciError as error:
            parent.send(error)
            return
        known = None
        # The parent never writes, so there is something to read only once it has gone.
        while not parent.poll(_INTERVAL_S):
            streams = finder.streams()
            if streams != known:
                parent.send(streams)
            known = streams


class StreamWatch:
    """Keeps a list of the LSL streams up to date, from `restart` until `close`.

    Attributes
    ----------
    streams : list of StreamSummary
        As of the last `poll`.
    """

    def __init__(self) -> None:
        self._process: BaseProcess | None = None
        self.streams: list[StreamSummary] = []

    def restart(self) -> None:
        """Start searching afresh, with the LSL settings as they are now."""
        self.close()
        context = multiprocessing.get_context("spawn")
        self._child, childs_end = context.Pipe()
        self._process = context.Process(target=_watch, args=(childs_end,), daemon=True)
        self._process.start()
        childs_end.close()

    def poll(self) -> None:
        """Update `streams` without waiting. Raise the `BciError` that stopped the search, if one did."""
        with suppress(EOFError, ConnectionError):
            while self._process and self._child.poll():
                message = self._child.recv()
                if isinstance(message, BciError):
                    raise message
                self.streams = message

    def close(self) -> None:
        """Stop searching."""
        if self._process:
            self._process.kill()
            self._process.join()
            self._child.close()
        self._process = None
        self.streams = []
