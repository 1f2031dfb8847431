"""An LSL stream and its markers as a live source."""

import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

import numpy as np

from bci_app.acquisition.channels import eeg_channels, have_positions
from bci_app.acquisition.chunks import SIMULATED, Chunk, Marker, Samples, SourceInfo, check_limits
from bci_app.acquisition.lsl.discovery import StreamFinder, StreamSummary, choose_stream
from bci_app.acquisition.lsl.library import lsl
from bci_app.acquisition.lsl.stamps import GapFinder, marker_texts, nearest
from bci_app.acquisition.ring import Ring
from bci_app.acquisition.units import microvolts_per_unit
from bci_app.errors import BciError, StreamError
from bci_app.settings import Settings

_TIMEOUT_S, _SETTLE_S = 4.0, 0.6
_BUFFER_S, _STAMP_MEMORY_S, _MARKER_PATIENCE_S, _MARKER_SEARCH_S = 360, 30, 2.0, 0.5


def remembered_key(summary: StreamSummary) -> str:
    return f"{summary.name} ({summary.channel_count} channels)"


def remember_names(summary: StreamSummary, names: Sequence[str]) -> None:
    Settings.change(channel_names=Settings.load().channel_names | {remembered_key(summary): list(names)})


def _open_inlet(info: Any) -> tuple[Any, list[str], list[str]]:
    """Return an inlet, with its channels' labels and types."""
    pylsl = lsl()
    # Recovery could reattach to a sender with other channels. Clocks on one machine need no correction.
    flags = pylsl.proc_none if info.hostname() == socket.gethostname() else pylsl.proc_clocksync
    inlet = pylsl.StreamInlet(info, _BUFFER_S, recover=False, processing_flags=flags)
    try:
        channels = ElementTree.fromstring(inlet.info(_TIMEOUT_S).as_xml()).findall("desc//channel")
        if flags:
            inlet.time_correction(_TIMEOUT_S)
        inlet.open_stream(_TIMEOUT_S)
    except (pylsl.util.TimeoutError, pylsl.util.LostError, ElementTree.ParseError) as error:
        raise StreamError(f"The stream '{info.name()}' does not answer; restart the program that sends it.") from error
    if len(channels) != info.channel_count():
        return inlet, [""] * info.channel_count(), [""] * info.channel_count()
    labels = [channel.findtext("label") or channel.findtext("name") or "" for channel in channels]
    return inlet, labels, [channel.findtext("type") or "" for channel in channels]


class LslSource:
    """`channels` names the columns where the stream does not. `markers` names a marker stream to read
    beside it; one called ``NAME-markers`` or ``NAME-annotations`` is found by itself."""

    def __init__(
        self,
        name: str,
        channels: Sequence[str] | None = None,
        markers: str | None = None,
        finder: StreamFinder | None = None,
    ) -> None:
        self._finder, self._marker_name = finder or StreamFinder(), markers
        if finder is None:
            self._wait_for({name, markers or name})
        self.summary, info = choose_stream(self._finder.found(), name)
        rate_hz = self.summary.rate_hz
        check_limits(f"The stream '{name}'", self.summary.channel_count, rate_hz)
        self._marker_inlet: Any = None
        self._open_markers()
        if markers and self._marker_inlet is None:
            raise StreamError(f"No marker stream named '{markers}' was found; start the program that sends it.")
        self._inlet, labels, kinds = _open_inlet(info)
        given = channels or Settings.load().channel_names.get(remembered_key(self.summary))
        if not (eeg := eeg_channels(labels, kinds, given)):
            raise StreamError(f"The stream '{name}' has no EEG channels, only {', '.join(labels[:8])}.")
        if channels and not have_positions(list(eeg_channels(labels, kinds).values())):
            with suppress(BciError):  # a read-only data folder must not stop control
                remember_names(self.summary, channels)
        self._columns = list(eeg)
        simulated = self.summary.name.startswith(SIMULATED) or self.summary.type == SIMULATED
        self.info = SourceInfo(
            self.summary.name, tuple(eeg.values()), rate_hz, simulated, self._marker_inlet is not None
        )
        self._stamps = Ring(round(_STAMP_MEMORY_S * rate_hz), 1, float)
        self._find_gaps = GapFinder(rate_hz)
        self._waiting: list[tuple[str, float, float]] = []
        self._queue: list[Chunk] = []
        self._unscaled: list[Chunk] = []
        self._scale: float | None = None

    def _wait_for(self, names: set[str]) -> None:
        started = time.monotonic()
        while (waited_s := time.monotonic() - started) < _TIMEOUT_S:
            # Not at first sight: a namesake or the marker stream may answer a moment later.
            if waited_s > _SETTLE_S and names <= {key for s in self._finder.streams() for key in (s.name, s.source_id)}:
                return
            time.sleep(0.05)

    def _open_markers(self) -> None:
        self._searched_s = time.monotonic()
        for summary, info in self._finder.found():
            if summary.name == self._marker_name or (not self._marker_name and summary.accompanies(self.summary)):
                try:
                    self._marker_inlet, self._marker_labels, _ = _open_inlet(info)
                except StreamError:
                    continue  # a sender that has just gone is listed a little longer
                return

    def mark(self, text: str, clock_s: float) -> None:
        self._waiting.append((text, clock_s, clock_s))

    def read(self, timeout_s: float) -> Chunk | None:
        if not self._queue:
            self._pull(timeout_s)
        return self._queue.pop(0) if self._queue else None

    def _pull(self, timeout_s: float) -> None:
        pylsl, most = lsl(), round(self.info.rate_hz / 4)
        try:
            samples, stamps = self._inlet.pull_chunk(timeout_s, most, min_samples=1, as_numpy=True)
            if len(stamps) == most and (backlog := self._inlet.samples_available()):
                more, later = self._inlet.pull_chunk(0, backlog, as_numpy=True)
                samples, stamps = np.concatenate([samples, more]), np.concatenate([stamps, later])
        except pylsl.util.LostError as error:
            raise StreamError(f"The stream '{self.info.name}' was lost; check the program that sends it.") from error
        if len(stamps) == 0:
            return
        self._stamps.extend(stamps[:, None])
        markers, gaps = self._place_markers(stamps[-1]), self._find_gaps(stamps)
        samples = samples.take(self._columns, axis=1).astype(float)
        for start, stop in zip([0, *gaps], [*gaps, len(samples)], strict=True):
            if stop > start:
                self._unscaled.append(
                    Chunk(samples[start:stop], markers if stop == len(samples) else (), start in gaps)
                )
        self._release_in_microvolts()

    def _release_in_microvolts(self) -> None:
        """Hold the first second back, because the unit can only be told from the signal."""
        if self._scale is None:
            samples = np.concatenate([chunk.samples for chunk in self._unscaled])
            if len(samples) < round(self.info.rate_hz):
                return
            self._scale = microvolts_per_unit(samples, self.info.rate_hz)
        for chunk in self._unscaled:
            np.multiply(chunk.samples, self._scale or 1, out=chunk.samples)
        self._queue += self._unscaled
        self._unscaled = []

    def _place_markers(self, newest: float) -> tuple[Marker, ...]:
        pylsl = lsl()
        if self._marker_inlet is not None:
            try:
                while self._marker_inlet.samples_available():
                    values, stamp = self._marker_inlet.pull_sample(0.0)
                    self._waiting += [
                        (text, stamp, pylsl.local_clock()) for text in marker_texts(values, self._marker_labels)
                    ]
            except (pylsl.util.LostError, UnicodeDecodeError):
                self._marker_inlet = None
        elif time.monotonic() - self._searched_s > _MARKER_SEARCH_S:
            self._open_markers()
        if not self._waiting:
            return ()
        stamps: Samples = self._stamps.last(self._stamps.count)[:, 0]
        now, placed, waiting = pylsl.local_clock(), [], []
        for text, stamp, arrival in self._waiting:
            same_clock = abs(stamp - newest) < _STAMP_MEMORY_S
            if same_clock and stamp > newest and now - arrival < _MARKER_PATIENCE_S:
                waiting.append((text, stamp, arrival))
            elif same_clock:
                placed.append(Marker(self._stamps.oldest + nearest(stamps, stamp), text))
            else:  # the amplifier stamps with the wall clock, say, so go by time of arrival
                placed.append(Marker(max(0, self._stamps.count - 1 - round((now - arrival) * self.info.rate_hz)), text))
        self._waiting = waiting
        return tuple(placed)
