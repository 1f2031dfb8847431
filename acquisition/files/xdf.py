"""LabRecorder's XDF files."""

from pathlib import Path
from typing import Any

import mne
import numpy as np
import pyxdf

from bci_app.acquisition.channels import eeg_channels, have_positions
from bci_app.acquisition.chunks import MIN_RATE_HZ
from bci_app.acquisition.files.graz import GAP
from bci_app.acquisition.lsl.stamps import GapFinder, marker_texts, nearest
from bci_app.errors import RecordingError


def _described(stream: dict[str, Any], key: str) -> list[str]:
    description = (stream["info"].get("desc") or [None])[0] or {}
    channels = ((description.get("channels") or [description])[0] or {}).get("channel", [])
    values = [(channel.get(key) or channel.get("name" if key == "label" else key) or [""])[0] for channel in channels]
    count = int(stream["info"]["channel_count"][0])
    return [value or "" for value in values] if len(values) == count else [""] * count


def _rate_hz(stream: dict[str, Any]) -> float:
    return float(stream["info"]["nominal_srate"][0])


def read_xdf(path: Path) -> mne.io.BaseRaw:
    streams = [s for s in pyxdf.load_xdf(path, dejitter_timestamps=False)[0] if len(s["time_stamps"])]
    signals = [s for s in streams if _rate_hz(s) >= MIN_RATE_HZ and s["info"]["channel_format"][0] != "string"]
    named = [s for s in signals if have_positions([*eeg_channels(_described(s, "label")).values()] or [""])]
    signals = named or [s for s in signals if (s["info"]["type"][0] or "").lower() == "eeg"] or signals
    if len(signals) != 1:
        names = ", ".join(s["info"]["name"][0] for s in signals)
        raise RecordingError(f"{path.name} must hold one EEG stream, but it has {names or 'none'}.")
    eeg, rate_hz = signals[0], _rate_hz(signals[0])
    labels, stamps = _described(eeg, "label"), eeg["time_stamps"]
    kept = eeg_channels(labels, _described(eeg, "type"))
    info = mne.create_info(
        [label or f"Channel {i + 1}" for i, label in enumerate(labels)],
        rate_hz,
        ["eeg" if i in kept else "misc" for i in range(len(labels))],
    )
    marks = [(at, GAP) for at in GapFinder(rate_hz)(stamps)]
    for stream in (s for s in streams if _rate_hz(s) == 0):
        for stamp, values in zip(stream["time_stamps"], stream["time_series"], strict=True):
            if stamps.min() <= stamp <= stamps.max():
                marks += [(nearest(stamps, stamp), text) for text in marker_texts(values, _described(stream, "label"))]
    raw = mne.io.RawArray(np.asarray(eeg["time_series"], float).T * 1e-6, info)
    return raw.set_annotations(mne.Annotations([at / rate_hz for at, _ in marks], 0, [text for _, text in marks]))
