"""Sending samples and markers out over LSL at the pace of life."""

import time
from collections.abc import Iterable

import numpy as np

from bci_app.acquisition.chunks import SIMULATED, Chunk, SourceInfo
from bci_app.acquisition.lsl.library import lsl, open_outlet

_PIECE_S = 0.02


def publish(info: SourceInfo, chunks: Iterable[Chunk], seconds: float | None = None) -> None:
    """Publish as `info.name`, with the markers in a second stream, ``NAME-markers``."""
    markers = open_outlet(f"{info.name}-markers", "Markers", [], 0)
    kind = SIMULATED if info.simulated else "EEG"
    signal = open_outlet(info.name, kind, list(info.channels), info.rate_hz, unit="microvolts")
    started_s, sent, step = lsl().local_clock(), 0, max(1, round(_PIECE_S * info.rate_hz))
    for chunk in chunks:
        waiting = list(chunk.markers)
        for start in range(0, len(chunk.samples), step):
            piece = np.ascontiguousarray(chunk.samples[start : start + step], np.float32)
            sent += len(piece)
            time.sleep(max(0, started_s + sent / info.rate_hz - lsl().local_clock()))
            while waiting and waiting[0].sample < sent:
                marker = waiting.pop(0)
                markers.push_sample([marker.text], started_s + marker.sample / info.rate_hz)
            signal.push_chunk(piece, started_s + (sent - 1) / info.rate_hz)
            if seconds is not None and sent >= seconds * info.rate_hz:
                return
