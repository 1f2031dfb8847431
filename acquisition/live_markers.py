"""Where a live signal's markers come from: a marker stream, or a trigger channel of its own."""

import time
from collections.abc import Sequence
from functools import partial

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.lsl.discovery import StreamFinder, StreamSummary, marker_streams, named, only_one
from bci_app.acquisition.lsl.library import TIMEOUT_S
from bci_app.acquisition.lsl.marker_inlet import MarkerInlet
from bci_app.acquisition.marker_channels import MarkerReader, trigger_columns
from bci_app.errors import StreamError

# In place of a name, this asks for whichever source of markers there is, so long as there is only one.
ANY_MARKERS = "*"
# And this for none, which spares the search for a marker stream that may yet start.
NO_MARKERS = ""
_POLL_S = 0.05


class LiveMarkers:
    """Chooses and reads a live signal's markers.

    Parameters
    ----------
    name : str or None
        A trigger channel, a marker stream, ``STREAM/CHANNEL``, `ANY_MARKERS` or `NO_MARKERS`. With None, only a
        stream that is named after the signal is read, since many amplifiers have a trigger channel that is unplugged.
    labels, kinds : sequence of str
        How the signal describes its columns.
    rate_hz : float
        The signal's rate.
    finder : StreamFinder or None
        Where marker streams are looked for, if anywhere.
    signal : StreamSummary or None
        The signal, if it is an LSL stream.
    wait : bool
        Whether to give a named stream a few seconds to appear.

    Attributes
    ----------
    choices : tuple of str
        What `name` could have been.
    """

    def __init__(
        self,
        name: str | None,
        labels: Sequence[str],
        kinds: Sequence[str],
        rate_hz: float,
        finder: StreamFinder | None,
        signal: StreamSummary | None = None,
        *,
        wait: bool = False,
    ) -> None:
        self._trigger_column: int | None = None
        self._inlet: MarkerInlet | None = None
        columns = {label or f"Channel {column + 1}": column for column, label in enumerate(labels)}
        triggers = [label for label, column in columns.items() if column in trigger_columns(labels, kinds)]
        self.choices = (*marker_streams(finder.streams() if finder else (), signal), *triggers)

        if name in (None, ANY_MARKERS) and finder and signal:
            self._inlet = MarkerInlet(finder, lambda stream: stream.accompanies(signal))
        if name is None or name == NO_MARKERS or self.is_open:
            return
        self._inlet = None
        if name == ANY_MARKERS:
            name = self._only_choice()
        spellings = {label.casefold(): column for label, column in columns.items()}
        if name.casefold() in spellings and not (finder and named(finder.found(), name)):
            self._trigger_column = spellings[name.casefold()]
            self._read_trigger = MarkerReader([labels[self._trigger_column]], rate_hz)
        elif finder:
            self._inlet = _open_named(finder, name, TIMEOUT_S if wait else 0)
        if not self.is_open:
            advice = f"choose from {_quoted(self.choices)}" if self.choices else "start the program that sends it"
            raise StreamError(f"No marker stream named '{name}' was found; {advice}.")

    @property
    def is_open(self) -> bool:
        """Whether markers are being read."""
        return self._trigger_column is not None or bool(self._inlet and self._inlet.is_open)

    def read(self, samples: Samples, stamps: Samples) -> list[tuple[str, float]]:
        """Return the text and stamp of each new marker, given the signal's newest raw samples and their stamps."""
        if self._trigger_column is not None:
            found = self._read_trigger(samples[:, [self._trigger_column]], stamps)
            return [(text, float(stamps[row])) for row, text in found]
        return self._inlet.read() if self._inlet else []

    def close(self) -> None:
        """Disconnect from any marker stream."""
        self._inlet = None

    def _only_choice(self) -> str:
        if not self.choices:
            raise StreamError("No marker stream or trigger channel was found; start the program that sends the cues.")
        if len(self.choices) > 1:
            raise StreamError(f"The cues could come from {_quoted(self.choices)}; choose one with --markers.")
        return self.choices[0]


def _open_named(finder: StreamFinder, name: str, wait_s: float) -> MarkerInlet | None:
    """Open the stream called `name`, or the channel of one that is given as ``STREAM/CHANNEL``."""
    before_slash, _, after_slash = name.rpartition("/")
    deadline_s = time.monotonic() + wait_s
    while True:
        for stream, channel in ((name, None), (before_slash, after_slash)):
            if stream and (namesakes := named(finder.found(), stream)):
                only_one(namesakes, stream)
                return MarkerInlet(finder, partial(_is_named, stream), channel)
        if time.monotonic() >= deadline_s:
            return None
        time.sleep(_POLL_S)


def _is_named(name: str, stream: StreamSummary) -> bool:
    return name in (stream.name, stream.source_id)


def _quoted(names: Sequence[str]) -> str:
    return " or ".join(f"'{name}'" for name in names)
