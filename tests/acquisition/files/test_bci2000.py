import numpy as np
import pytest
from support.user_files import CODES, EVENTS, assert_reads, eeg, marker_column

from bci_app.acquisition.files.formats import find_recordings


@pytest.mark.parametrize(("state", "options"), [("TargetCode", {}), ("StimulusCode", {}), ("Own", {"markers": "own"})])
def test_names_gains_and_states(tmp_path, state, options):
    counts = (10 * eeg()).round()
    lines = [
        "[ State Vector Definition ] ",
        "Running 1 0 0 0",
        f"{state} 8 0 0 7",
        "[ Parameter Definition ] ",
        "Source int SamplingRate= 128Hz 256Hz 1 % // sample rate",
        "Source list ChannelNames= 3 C3 Cz C4 // names",
        "Source floatlist SourceChOffset= 3 0 5 0 0 % % // offsets",
        "Source floatlist SourceChGain= 3 0.1 0.1muV 0.0001mV 0.003 % % // gains",
    ]
    rest = "\r\n".join(["", *lines, "", ""])
    first = "BCI2000V= 1.1 HeaderLen= {:5} SourceCh= 3 StatevectorLen= 2 DataFormat= int16"
    states = np.array(marker_column(CODES, 0, 512)) << 7 | 1
    frames = np.column_stack([counts + np.array([0, 5, 0]), states]).astype("<i2")
    path = tmp_path / "S001R01.dat"
    path.write_bytes((first.format(len(first.format(0) + rest)) + rest).encode() + frames.tobytes())
    assert not assert_reads(path, counts / 10, events=EVENTS, **options).unexplained
    assert find_recordings([tmp_path]) == [path]
