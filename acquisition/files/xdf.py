"""LabRecorder's XDF files: several LSL streams, each with its own time stamps."""

import gzip
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
import pyxdf

from bci_app.acquisition.channels import eeg_channels, have_positions
from bci_app.acquisition.chunks import MIN_RATE_HZ, Samples
from bci_app.acquisition.files.contents import ChoiceError, Clock, Contents
from bci_app.acquisition.files.marker_sources import column_markers, quoted
from bci_app.acquisition.files.options import ReadingOptions
from bci_app.acquisition.files.truncation import xdf_is_cut_short
from bci_app.acquisition.marker_channels import MarkerReader, trigger_columns
from bci_app.errors import RecordingError

# A stream with a rate whose values change less often than this holds markers.
_MOST_CHANGES = 0.05
# So does one that sends less than this share of the samples that any EEG would have.
_SPARSE_SHARE = 0.05
# Markers that all lie further than this from the signal were stamped by another clock.
_OTHER_CLOCK_S = 60.0


@dataclass(frozen=True, eq=False)
class _Stream:
    name: str
    kind: str
    rate_hz: float
    labels: list[str]
    kinds: list[str]
    values: Any
    stamps: Samples

    @property
    def holds_markers(self) -> bool:
        """The stated type and rate do not tell: the OpenBCI GUI sends markers at the board's rate, typed EEG."""
        if self.rate_hz == 0 or self.values.dtype.kind not in "fiu" or "marker" in self.kind:
            return True
        return self.is_sparse or bool(np.mean((self.values[1:] != self.values[:-1]).any(axis=1)) < _MOST_CHANGES)

    @property
    def is_sparse(self) -> bool:
        """Whether it sends only when something happens, whatever rate it states."""
        return len(self.stamps) < max(2, _SPARSE_SHARE * min(self.rate_hz, MIN_RATE_HZ) * float(np.ptp(self.stamps)))

    @property
    def is_labelled(self) -> bool:
        names = list(eeg_channels(self.labels, self.kinds).values())
        return bool(names) and have_positions(names)


def read_xdf(path: Path, options: ReadingOptions) -> Contents:
    """Read the EEG stream of an XDF file, and place every marker by its corrected time stamp."""
    is_cut_short = xdf_is_cut_short(path)
    streams = _load(path)
    marker_streams = [stream for stream in streams if stream.holds_markers]
    signals = [stream for stream in streams if stream not in marker_streams]
    if not signals and options.stream is None:
        cause = "is cut short before its first EEG" if is_cut_short else "holds no EEG stream"
        found = f"; it has only {quoted([stream.name for stream in streams])}" if streams else ""
        raise RecordingError(f"{path.name} {cause}{found}.")
    eeg = _choose_signal(path.name, streams, signals, options.stream)

    kept = eeg_channels(eeg.labels, eeg.kinds)
    kinds = ["eeg" if column in kept else "misc" for column in range(len(eeg.labels))]
    rate_hz = options.rate_hz or eeg.rate_hz
    if not rate_hz:
        raise ChoiceError(f"The stream '{eeg.name}' states no sampling rate; give it with --rate, in Hz.", "rate_hz")
    samples = np.asarray(eeg.values, float)
    contents = Contents.of_samples(path.name, samples, eeg.labels, rate_hz, stamps=eeg.stamps, kinds=kinds)
    contents.streams = [stream.name for stream in signals]
    if is_cut_short:
        contents.notes.append(f"{path.name} is cut short; only its first {contents.raw.duration:.0f} s were read.")

    for stream in streams:
        channel = _chosen_channel(stream, options.markers)
        is_chosen = channel is not None or stream.name.casefold() == (options.markers or "").casefold()
        if stream is not eeg and (is_chosen or stream in marker_streams):
            _add_markers(contents, path.name, stream, channel)
    _add_trigger_channels(contents, eeg, options)
    return contents


def _load(path: Path) -> list[_Stream]:
    # Given a path, pyxdf leaves a file open that proves to be no XDF.
    with path.open("rb") if path.suffix.lower() == ".xdf" else gzip.open(path) as file:
        loaded, _ = pyxdf.load_xdf(file, dejitter_timestamps=False)
    found = [stream for stream in loaded if len(stream["time_stamps"])]
    counts = Counter(_field(stream, "name") for stream in found)
    streams = []
    for stream in found:
        name = _field(stream, "name")
        streams.append(
            _Stream(
                name=name if name and counts[name] == 1 else f"{name}#{stream['info']['stream_id']}",
                kind=_field(stream, "type").lower(),
                rate_hz=float(_field(stream, "nominal_srate")),
                labels=_described(stream, "label", "name"),
                kinds=_described(stream, "type"),
                values=np.asarray(stream["time_series"]),
                stamps=stream["time_stamps"],
            )
        )
    return streams


def _field(stream: dict[str, Any], key: str) -> str:
    return (stream["info"].get(key) or [""])[0] or ""


def _described(stream: dict[str, Any], *keys: str) -> list[str]:
    """Return what the stream's description says of each channel, under the first of these keys that it has."""
    description = (stream["info"].get("desc") or [None])[0] or {}
    # Neuroelectrics leaves out the element round the list.
    channels = ((description.get("channels") or [description])[0] or {}).get("channel", [])
    count = int(_field(stream, "channel_count"))
    if len(channels) != count:
        return [""] * count
    return [next((channel[key][0] or "" for key in keys if key in (channel or ())), "") for channel in channels]


def _choose_signal(name: str, streams: list[_Stream], signals: list[_Stream], wanted: str | None) -> _Stream:
    names = [stream.name for stream in signals]
    if wanted is not None:
        for stream in streams:
            if stream.name.casefold() == wanted.casefold() and stream.values.dtype.kind in "fiu":
                return stream
        raise ChoiceError(f"{name} has no EEG stream '{wanted}'; choose from {quoted(names)}.", "stream", names)
    fast = [stream for stream in signals if stream.rate_hz >= MIN_RATE_HZ] or signals
    likely = [stream for stream in fast if stream.is_labelled or stream.kind == "eeg"] or fast
    if len(likely) > 1:
        listed = quoted([stream.name for stream in likely])
        raise ChoiceError(f"{name} holds the EEG streams {listed}; choose one with --stream.", "stream", names)
    return likely[0]


def _chosen_channel(stream: _Stream, wanted: str | None) -> str | None:
    """Return the channel, if the user wrote STREAM/CHANNEL."""
    prefix = f"{stream.name}/"
    return wanted[len(prefix) :] if wanted and wanted.casefold().startswith(prefix.casefold()) else None


def _add_markers(contents: Contents, name: str, stream: _Stream, channel: str | None) -> None:
    clock = cast(Clock, contents.clock)
    read = MarkerReader(stream.labels, 0 if stream.is_sparse else stream.rate_hz, channel)
    markers = read(stream.values, stream.stamps)
    timed = [(float(stream.stamps[row]), text) for row, text in markers]
    marks = [clock.mark_at_time(stamp, text) for stamp, text in timed if clock.covers(stamp)]
    contents.marker_sources[stream.name if channel is None else f"{stream.name}/{channel}"] = marks
    if len(stream.labels) > 1:
        contents.marker_choices += [f"{stream.name}/{label or i}" for i, label in enumerate(stream.labels, 1)]
    distance_s = max(stream.stamps[0] - clock.stamps[-1], clock.stamps[0] - stream.stamps[-1])
    if timed and distance_s > _OTHER_CLOCK_S:
        contents.without_cues = RecordingError(
            f"The markers of '{stream.name}' in {name} lie {distance_s:,.0f} s outside the signal, because the two "
            "streams' clocks differ; record both on LSL's clock, or give the cues as an events table with --labels."
        )
    elif late := sum(stamp > clock.stamps[-1] for stamp, _ in timed):
        contents.notes.append(f"In {name}, the signal ends before the last {late} markers of '{stream.name}'.")


def _add_trigger_channels(contents: Contents, eeg: _Stream, options: ReadingOptions) -> None:
    triggers = trigger_columns(eeg.labels, eeg.kinds)
    for column, label in enumerate(eeg.labels):
        name = label or str(column + 1)
        if column in triggers or name.casefold() == (options.markers or "").casefold():
            markers = column_markers(eeg.values[:, column], label, contents.raw.info["sfreq"], options.meanings())
            contents.marker_sources[name] = [contents.mark_at_row(row, text) for row, text in markers]
            contents.raw.set_channel_types({contents.raw.ch_names[column]: "misc"}, on_unit_change="ignore")
