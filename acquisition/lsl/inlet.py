"""An LSL stream and its markers as a live source."""

import time
from collections.abc import Callable

import numpy as np

from bci_app.acquisition import stream_names
from bci_app.acquisition.channels import Names
from bci_app.acquisition.chunks import SIMULATED, Chunk, Samples, SourceInfo, check_limits
from bci_app.acquisition.health import Health
from bci_app.acquisition.intake import Intake
from bci_app.acquisition.lsl.discovery import StreamFinder, StreamSummary, choose_stream
from bci_app.acquisition.lsl.library import lsl, open_inlet
from bci_app.acquisition.lsl.marker_inlet import MarkerInlet
from bci_app.acquisition.stream_names import ChannelChoice
from bci_app.errors import StreamError

# The room that a read sets aside. A backlog is read in a second step.
_USUAL_READ_S = 0.25


def remembered_key(summary: StreamSummary) -> str:
    return f"{summary.name} ({summary.channel_count} channels)"


def remember_names(summary: StreamSummary, names: Names) -> None:
    stream_names.remember_names(summary.name, summary.channel_count, names, override=True)


class LslSource:
    """An LSL stream as a `LiveSource`.

    Parameters
    ----------
    name : str
        The stream's name or source ID.
    channels, rename : str or sequence of str, optional
        The user's choice of channels; see `eeg_channels`.
    markers : str, optional
        A marker stream to read beside it. One called ``NAME-markers`` or ``NAME-annotations`` is found by itself.
    finder : StreamFinder, optional
        A search that is under way. Without one, the stream is waited for.
    clock : callable
        Tells the time in seconds.
    """

    def __init__(
        self,
        name: str,
        channels: Names | None = None,
        markers: str | None = None,
        finder: StreamFinder | None = None,
        *,
        rename: Names | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        if finder is None:
            finder = StreamFinder()
            finder.wait_for({name, markers or name})
        summary, description = choose_stream(finder.found(), name)
        subject = f"The stream '{summary.name}'"
        check_limits(subject, summary.channel_count, summary.rate_hz)
        self._markers = MarkerInlet(finder, summary, markers)
        self._inlet, labels, kinds = open_inlet(description)
        self._choice = ChannelChoice(summary.name, labels, kinds, channels, rename)
        simulated = summary.name.startswith(SIMULATED) or summary.type == SIMULATED
        self.info = SourceInfo(summary.name, self._choice.names, summary.rate_hz, simulated, self._markers.is_open)
        self._clock = clock
        self._intake = Intake(subject, summary.rate_hz, clock())

    def read(self, timeout_s: float) -> Chunk | None:
        """Return what has arrived, or None after `timeout_s`. Raise `StreamError` once the stream is gone."""
        if not self._intake.has_chunk:
            samples, stamps = self._pull(timeout_s)
            now_s = self._clock()
            for text, stamp_s in self._markers.read():
                self._intake.add_marker(text, now_s, stamp_s)
            self._intake.push(samples[:, self._choice.columns], stamps, now_s, self._clock_offset_s())
        if self._intake.has_chunk:
            self._choice.confirm()
        return self._intake.pop()

    def mark(self, text: str, clock_s: float) -> None:
        """Add a marker, stamped on LSL's clock, to a coming chunk."""
        self._intake.add_marker(text, clock_s + self._clock_offset_s())

    def health(self) -> Health:
        """Return the stream's state now."""
        return self._intake.health(self._clock())

    def close(self) -> None:
        """Disconnect. liblsl can hang in ``close_stream``, so the inlets are just dropped."""
        self._inlet = None
        self._markers.close()

    def _clock_offset_s(self) -> float:
        return self._clock() - lsl().local_clock()

    def _pull(self, timeout_s: float) -> tuple[Samples, Samples]:
        room = round(_USUAL_READ_S * self.info.rate_hz)
        try:
            samples, stamps = self._inlet.pull_chunk(timeout_s, room, min_samples=1, as_numpy=True)
            if len(stamps) == room and (backlog := self._inlet.samples_available()):
                more, later = self._inlet.pull_chunk(0, backlog, as_numpy=True)
                return np.concatenate([samples, more]), np.concatenate([stamps, later])
        except lsl().util.LostError as error:
            raise StreamError(f"The stream '{self.info.name}' was lost; check the program that sends it.") from error
        return samples, stamps
