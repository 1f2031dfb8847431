"""Writing a live signal as BrainVision files, which can be appended to and which MNE and EEGLAB open."""

import json
import os
import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np

from bci_app.acquisition.chunks import SIMULATED, Chunk, Marker, SourceInfo
from bci_app.acquisition.markers import NOTE_PREFIX
from bci_app.errors import RecordingError
from bci_app.home import make_private_folder

FORMAT_VERSION = 2
_PARADIGM_NOTE = "paradigm "


def _escaped(text: str) -> str:
    return " ".join(text.split()).replace(",", r"\1")


class Recorder:
    """Writes a signal as it arrives. Nothing is buffered, so killing the program loses at most one chunk.

    Parameters
    ----------
    folder : Path
        Where to make the files, which only their owner can read.
    purpose : str
        A word for the files' name, such as ``calibration``.
    info : SourceInfo
    first_sample : int
        The source's number for the first sample that will be written.
    paradigm : mapping, optional
        As for `store_paradigm`.

    Attributes
    ----------
    path : Path
        The header, which is the file to open.
    sample_count : int
        How many samples have been written.
    """

    def __init__(
        self,
        folder: Path,
        purpose: str,
        info: SourceInfo,
        first_sample: int = 0,
        paradigm: Mapping[str, Any] | None = None,
    ) -> None:
        stem = f"{time.strftime('%Y-%m-%d_%H%M%S')}_{purpose}_{secrets.token_hex(3)}"
        self.path = folder / f"{stem}.vhdr"
        self.sample_count = 0
        self._first_sample = first_sample
        self._marker_count = 0
        self._descriptors: dict[str, int] = {}
        common = f"\n\n[Common Infos]\nCodepage=UTF-8\nDataFile={stem}.eeg\n"
        channels = "".join(f"Ch{i}={_escaped(name)},,1,µV\n" for i, name in enumerate(info.channels, 1))
        self._append(".eeg", b"")
        self._append(".vmrk", f"Brain Vision Data Exchange Marker File, Version 1.0{common}\n[Marker Infos]\n".encode())
        # The file's name has the local time, for people. Readers take this one for UTC.
        self._marker("New Segment", "", 0, datetime.now(UTC).strftime(",%Y%m%d%H%M%S%f"))
        self.note(f"format {FORMAT_VERSION}")
        if info.simulated:
            self.note(SIMULATED)
        if paradigm is not None:
            self.store_paradigm(paradigm)
        header = (
            f"Brain Vision Data Exchange Header File Version 1.0{common}MarkerFile={stem}.vmrk\n"
            f"DataFormat=BINARY\nDataOrientation=MULTIPLEXED\nNumberOfChannels={len(info.channels)}\n"
            f"SamplingInterval={1e6 / info.rate_hz!r}\n\n[Binary Infos]\nBinaryFormat=IEEE_FLOAT_32\n\n"
            f"[Channel Infos]\n{channels}"
        )
        self._append(".vhdr", header.encode())

    def write(self, chunk: Chunk) -> None:
        """Append a chunk's samples and markers, and a new segment if it follows a gap."""
        start = self.sample_count
        self._append(".eeg", np.ascontiguousarray(chunk.samples, "<f4").tobytes())
        self.sample_count += len(chunk.samples)
        if chunk.after_gap and start:
            self._marker("New Segment", "", start)
        for marker in chunk.markers:
            if marker.sample >= self._first_sample:
                self._marker("Comment", marker.text, marker.sample - self._first_sample)

    def note(self, text: str) -> None:
        """Keep something that the program did, at the next sample."""
        self._marker("Comment", NOTE_PREFIX + text, self.sample_count)

    def store_paradigm(self, paradigm: Mapping[str, Any]) -> None:
        """Keep the paradigm, as `Paradigm.as_json` gives it. If it is stored again, the last one counts."""
        # Percent-encoding keeps the commas and spaces, which a marker cannot hold as they are.
        self.note(_PARADIGM_NOTE + quote(json.dumps(paradigm, separators=(",", ":")), safe='{}[]":#'))

    def add_row(self, row: Sequence[object]) -> None:
        """Append to a table that is kept beside the signal."""
        self._append(".tsv", "\t".join(map(str, row)).encode() + b"\n")

    def close(self) -> None:
        """Close the files."""
        while self._descriptors:
            os.close(self._descriptors.popitem()[1])

    def _marker(self, kind: str, text: str, sample: int, date: str = "") -> None:
        self._marker_count += 1
        self._append(".vmrk", f"Mk{self._marker_count}={kind},{_escaped(text)},{sample + 1},1,0{date}\n".encode())

    def _append(self, suffix: str, content: bytes) -> None:
        try:
            if suffix not in self._descriptors:
                make_private_folder(self.path.parent)
                flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
                self._descriptors[suffix] = os.open(self.path.with_suffix(suffix), flags, 0o600)
            while content:
                content = content[os.write(self._descriptors[suffix], content) :]
        except OSError as error:
            self.close()
            raise RecordingError(f"Recording to {self.path.parent} has stopped: {error.strerror}.") from error


def stored_paradigm(markers: Iterable[str]) -> dict[str, Any] | None:
    """Return the paradigm among a recording's markers, or None if it stores none."""
    stored = [marker.partition(NOTE_PREFIX + _PARADIGM_NOTE)[2] for marker in markers]
    return next((json.loads(unquote(text)) for text in reversed(stored) if text), None)


def read_notes(path: Path) -> list[Marker]:
    """Return the notes in one of our recordings. Other BrainVision files have none."""
    if not path.with_suffix(".vmrk").is_file():
        return []
    # The last piece is empty, or a line that a crash cut off.
    lines = path.with_suffix(".vmrk").read_text(encoding="utf-8", errors="replace").split("\n")[:-1]
    rows = (line.split(",") for line in lines if f"=Comment,{NOTE_PREFIX}" in line)
    return [Marker(int(row[2]) - 1, row[1].removeprefix(NOTE_PREFIX)) for row in rows]
