"""The marker stream that goes with a live signal."""

import time
from typing import Any

from bci_app.acquisition.lsl.discovery import StreamFinder, StreamSummary
from bci_app.acquisition.lsl.library import lsl, open_inlet
from bci_app.acquisition.lsl.stamps import marker_texts
from bci_app.errors import StreamError

_SEARCH_EVERY_S = 0.5


class MarkerInlet:
    """Reads a marker stream, and finds it again if its sender restarts."""

    def __init__(self, finder: StreamFinder, signal: StreamSummary, name: str | None) -> None:
        self._finder = finder
        self._signal = signal
        self._name = name
        self._inlet: Any = None
        self._open()
        if name and not self.is_open:
            raise StreamError(f"No marker stream named '{name}' was found; start the program that sends it.")

    @property
    def is_open(self) -> bool:
        """Whether a marker stream is connected."""
        return self._inlet is not None

    def _open(self) -> None:
        self._searched_s = time.monotonic()
        for summary, info in self._finder.found():
            if summary.name == self._name or (not self._name and summary.accompanies(self._signal)):
                try:
                    self._inlet, self._labels, _ = open_inlet(info)
                except StreamError:
                    continue  # a sender that has just gone is listed a little longer
                return

    def read(self) -> list[tuple[str, float]]:
        """Return each new marker's text and stamp."""
        markers = []
        if self.is_open:
            try:
                while self._inlet.samples_available():
                    values, stamp = self._inlet.pull_sample(0.0)
                    markers += [(text, stamp) for text in marker_texts(values, self._labels)]
            except (lsl().util.LostError, UnicodeDecodeError):
                self._inlet = None
        elif time.monotonic() - self._searched_s > _SEARCH_EVERY_S:
            self._open()
        return markers

    def close(self) -> None:
        """Disconnect."""
        self._inlet = None
