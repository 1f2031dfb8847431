"""Sending samples and markers out over LSL at the pace of life."""

import time
from collections.abc import Iterable

import numpy as np

from bci_app.acquisition.chunks import SIMULATED, Chunk, SourceInfo
from bci_app.acquisition.lsl.library import lsl, open_outlet

_PIECE_S = 0.02


def publish(info: SourceInfo, chunks: Iterable[Chunk], seconds: float | None = None) -> None:
    """Send a signal as the stream `info.name`, and its markers as ``NAME-markers``.

    Parameters
    ----------
    info : SourceInfo
    chunks : iterable of Chunk
        Their markers count samples from the first chunk's start.
    seconds : float, optional
        Stop after this much signal.
    """
    marker_outlet = open_outlet(f"{info.name}-markers", "Markers", [], 0)
    kind = SIMULATED if info.simulated else "EEG"
    signal_outlet = open_outlet(info.name, kind, list(info.channels), info.rate_hz, unit="microvolts")
    piece_length = max(1, round(_PIECE_S * info.rate_hz))
    started_s = lsl().local_clock()
    sent = 0
    for chunk in chunks:
        waiting = list(chunk.markers)
        for start in range(0, len(chunk.samples), piece_length):
            piece = np.ascontiguousarray(chunk.samples[start : start + piece_length], np.float32)
            sent += len(piece)
            time.sleep(max(0, started_s + sent / info.rate_hz - lsl().local_clock()))
            while waiting and waiting[0].sample < sent:
                marker = waiting.pop(0)
                marker_outlet.push_sample([marker.text], started_s + marker.sample / info.rate_hz)
            signal_outlet.push_chunk(piece, started_s + (sent - 1) / info.rate_hz)
            if seconds is not None and sent >= seconds * info.rate_hz:
                return
