"""BCI2000's .dat files. MNE's reader leaves out their channel names, gains and targets, so they are read here."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.files.contents import Contents
from bci_app.acquisition.files.marker_sources import column_markers
from bci_app.acquisition.files.options import ReadingOptions

_FORMATS = {"int16": "<i2", "int32": "<i4", "float32": "<f4"}
# The cursor task cues with the first state, and stimulus presentation with the second.
_CUE_STATES = ("TargetCode", "StimulusCode")
_MICROVOLTS = {"V": 1e6, "mV": 1e3}
_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"


def is_bci2000(path: Path) -> bool:
    """Return whether a file starts as BCI2000's do."""
    with path.open("rb") as file:
        return file.read(9) in (b"BCI2000V=", b"HeaderLen")


def read_bci2000(path: Path, options: ReadingOptions) -> Contents:
    """Read the signal, and the markers in the states that cue trials or in the one that the user chose."""
    with path.open("rb") as file:
        sizes = dict(re.findall(r"(\w+)=\s*(\S+)", file.readline().decode("latin-1")))
        header = file.read(int(sizes["HeaderLen"]) - file.tell()).decode("latin-1")
        count = int(sizes["SourceCh"])
        state_bytes = int(sizes.get("StatevectorLen") or sizes["StateVectorLength"])
        frame = np.dtype(
            [("signal", _FORMATS[sizes.get("DataFormat", "int16")], (count,)), ("states", "u1", (state_bytes,))]
        )
        frames = np.fromfile(file, frame)
    state_lines, _, parameters = header.partition("[ Parameter Definition ]")

    offsets = _numbers(_listed(parameters, "SourceChOffset", count), 0.0)
    gains = _numbers(_listed(parameters, "SourceChGain", count), 1.0)
    rate_hz = options.rate_hz or float(re.findall(rf"\bSamplingRate=\s*({_NUMBER})", parameters)[0])
    labels = _listed(parameters, "ChannelNames", count)
    contents = Contents.of_samples(path.name, (frames["signal"] - offsets) * gains, labels, rate_hz)

    meaning = options.meanings()
    for state, length, byte, bit in re.findall(r"^(\w+) +(\d+) +\d+ +(\d+) +(\d+)", state_lines, re.MULTILINE):
        contents.marker_choices.append(state)
        if state in _CUE_STATES or state.casefold() == (options.markers or "").casefold():
            values = _state_values(frames["states"], 8 * int(byte) + int(bit), int(length))
            markers = column_markers(values, "", rate_hz, meaning)
            # In BCI2000, 0 means that no target or stimulus is shown.
            shown = [(row, text) for row, text in markers if text != "0" or meaning.maps("0")]
            contents.marker_sources[state] = [contents.mark_at_row(row, text) for row, text in shown]
    return contents


def _listed(parameters: str, name: str, count: int) -> list[str]:
    """Return a list parameter's value for each channel, or empty strings. A list starts with its length or labels."""
    found = re.search(rf"\b{name}= +(?:\d+|\{{[^}}]*\}}) +(.*?)(?://|$)", parameters, re.MULTILINE)
    is_empty = re.search(rf"\b{name}= +0 ", parameters)
    values = found[1].split()[:count] if found and not is_empty else []
    return [unquote(value).strip("%") for value in values] + [""] * (count - len(values))


def _numbers(texts: list[str], otherwise: float) -> Samples:
    found = [re.fullmatch(rf"({_NUMBER})(\w*)", text) for text in texts]
    return np.array([float(each[1]) * _MICROVOLTS.get(each[2], 1) if each else otherwise for each in found])


def _state_values(states: NDArray[Any], first_bit: int, length: int) -> NDArray[np.int64]:
    """Return one state from the (samples, bytes) in which all are packed, lowest bit first."""
    used = states[:, first_bit // 8 : (first_bit + length + 7) // 8]
    bits = np.unpackbits(used, axis=1, bitorder="little")[:, first_bit % 8 :][:, :length]
    return bits @ (1 << np.arange(length, dtype=np.int64))
