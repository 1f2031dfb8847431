"""BrainFlow's synthetic and playback boards stand in for real ones."""

from contextlib import closing

import numpy as np
import pytest
from support.signals import microvolts
from support.streams import read_seconds, unique_name, until

from bci_app import BciError
from bci_app.acquisition.channels import PRESETS
from bci_app.acquisition.lsl.library import open_outlet
from bci_app.acquisition.sources import SourceSpec, open_source

pytest.importorskip("brainflow", reason="needs the 'brainflow' extra")


def test_the_synthetic_board_is_nobodys_signal_and_opens_again_after_closing():
    for _ in range(2):
        with closing(open_source(SourceSpec("board:Synthetic", "C3,C4"))) as source:
            assert (source.info.channels, source.info.rate_hz, source.info.simulated) == (("C3", "C4"), 250, True)
    with closing(open_source(SourceSpec("board:synthetic"))) as source:
        assert read_seconds(source, 1)[0].shape[1] == 16


def test_a_played_cyton_gives_its_samples_and_markers(later, tmp_path):
    eeg = microvolts(later)[:2500, :8]
    rows = np.zeros((2500, 24))
    rows[:, 1:9] = eeg
    rows[:, 22] = 1.7e9 + np.arange(2500) / 250
    np.savetxt(tmp_path / "my run.csv", rows, "%.6f", "\t")
    address = f"board:playback-file,file={tmp_path / 'my run.csv'},master_board=cyton"
    with closing(open_source(SourceSpec(address))) as source:
        assert source.info.channels[0] == "Channel 1"  # where a Cyton's electrodes are is up to its user
    name = unique_name()
    outlet = open_outlet(name, "Markers", [], 0)
    with closing(open_source(SourceSpec(address, "motor-8", name))) as source:
        samples, _ = read_seconds(source, 1)
        outlet.push_sample(["769"])
        ((sample, text),) = until(lambda: read_seconds(source, 0.1)[1])
    assert (source.info.channels, source.info.simulated) == (PRESETS["motor-8"], False)
    np.testing.assert_allclose(samples[:200], eeg[:200], atol=1e-5)
    assert text == "769" and sample >= 249


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("board:cython", "knows no board called 'cython'"),
        ("board:streaming", "knows no board"),
        ("board:synthetic,colour=red", "'colour' is not a board's option"),
        ("board:synthetic,timeout=soon", "must be a whole number"),
        ("board:playback-file", "Name the file and its board"),
        ("board:playback-file,file=absent.csv,master_board=cyton", "did not connect"),
    ],
)
def test_mistakes_are_named(address, cause):
    with pytest.raises(BciError, match=cause):
        open_source(SourceSpec(address))


def test_the_boards_are_listed(cli):
    lines = cli("streams", "--boards").splitlines()
    assert {"board:cyton-daisy,PORT: 16 channels at 125 Hz", "board:unicorn: 8 channels at 250 Hz"} <= set(lines)
