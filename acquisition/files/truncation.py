"""Telling that a file was cut short. The libraries read what is there, and the missing trials would go unnoticed."""

import re
from pathlib import Path

import mne

from bci_app.errors import RecordingError

# A marker may stand just after the last sample.
_SLACK_S = 1.0
# LabRecorder writes a boundary chunk every ten seconds, and a footer for each stream when it stops.
_XDF_BOUNDARY = 5
_XDF_FOOTER = 6


def check_edf(path: Path, raw: mne.io.BaseRaw) -> None:
    """Refuse an EDF or BDF file that holds less than its header promises."""
    with path.open("rb") as file:
        header = file.read(256)
    record_count = int(header[236:244].strip(b"\0 "))
    record_s = float(header[244:252].strip(b"\0 "))
    promised_s = record_count * record_s
    if promised_s - raw.duration > record_s / 2 > 0:
        raise RecordingError(f"{path.name} is cut short: it holds {raw.duration:.0f} of its {promised_s:.0f} s.")


def brainvision_shortfall(path: Path, raw: mne.io.BaseRaw) -> str | None:
    """Return a sentence if a BrainVision header or its markers go on beyond the samples."""
    header = path.read_text(encoding="utf-8", errors="replace")
    counts = re.findall(r"^DataPoints=(\d+)", header, re.MULTILINE)
    named = re.search(r"^MarkerFile=(.+)$", header, re.MULTILINE)
    if named and (marker_file := path.parent / named[1].strip()).is_file():
        markers = marker_file.read_text(encoding="utf-8", errors="replace")
        counts += re.findall(r"^Mk\d+=[^,]*,[^,]*,(\d+),", markers, re.MULTILINE)
    promised_s = max(map(int, counts), default=0) / raw.info["sfreq"]
    if promised_s <= raw.duration + _SLACK_S:
        return None
    return f"{path.name} is cut short: it holds {raw.duration:.0f} of at least {promised_s:.0f} s."


def xdf_is_cut_short(path: Path) -> bool:
    """Return whether an XDF file ends inside a chunk, or before LabRecorder had closed it."""
    size = path.stat().st_size
    tags = set()
    with path.open("rb") as file:
        if file.read(4) != b"XDF:":
            # It is compressed, or no XDF file, and pyxdf tells which.
            return False
        while length_bytes := file.read(1):
            length = int.from_bytes(file.read(length_bytes[0]), "little")
            end = file.tell() + length
            if end > size or length < 2:
                return True
            tags.add(int.from_bytes(file.read(2), "little"))
            file.seek(end)
    return _XDF_BOUNDARY in tags and _XDF_FOOTER not in tags
