"""Reading a live marker stream."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from bci_app.acquisition.lsl.discovery import StreamFinder, StreamSummary
from bci_app.acquisition.lsl.library import lsl, open_inlet, start_inlet
from bci_app.acquisition.marker_channels import MarkerReader
from bci_app.errors import BciError, StreamError

_SEARCH_EVERY_S = 0.5


class MarkerInlet:
    """Reads one marker stream. It finds a stream that starts late, or that restarts.

    Parameters
    ----------
    finder : StreamFinder
    wanted : callable
        Says whether a `StreamSummary` is the one to read. While several are, none is read.
    channel : str, optional
        The label or number of the one channel that holds the markers.
    """

    def __init__(
        self, finder: StreamFinder, wanted: Callable[[StreamSummary], bool], channel: str | None = None
    ) -> None:
        self._finder = finder
        self._wanted = wanted
        self._channel = channel
        self._inlet: Any = None
        self._searched_s = -math.inf
        self._open()

    @property
    def is_open(self) -> bool:
        """Whether a marker stream is connected."""
        return self._inlet is not None

    def read(self) -> list[tuple[str, float]]:
        """Return the text and stamp of each marker that has arrived."""
        if not self.is_open:
            if time.monotonic() - self._searched_s > _SEARCH_EVERY_S:
                with suppress(BciError):
                    self._open()
            return []
        rows = []
        stamps = []
        try:
            while self._inlet.samples_available():
                # One marker that is not UTF-8 must not cost the others.
                with suppress(UnicodeDecodeError):
                    row, stamp = self._inlet.pull_sample(0.0)
                    rows.append(row)
                    stamps.append(stamp)
        except lsl().util.LostError:
            self._inlet = None
        return [(text, stamps[row]) for row, text in self._read_markers(rows, stamps)]

    def _open(self) -> None:
        self._searched_s = time.monotonic()
        matches = [(summary, description) for summary, description in self._finder.found() if self._wanted(summary)]
        if len({summary.name for summary, _ in matches}) > 1:
            return
        for summary, description in matches:
            # A sender that has just gone is listed a little longer.
            with suppress(StreamError):
                inlet, labels, _ = open_inlet(description)
                self._read_markers = MarkerReader(labels, summary.rate_hz, self._channel)
                start_inlet(inlet, summary.name)
                self._inlet = inlet
                return
