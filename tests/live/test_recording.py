import json
import subprocess
import sys
from pathlib import Path

import mne
import numpy as np
import pytest

from bci_app.acquisition.chunks import Chunk, Marker, SourceInfo
from bci_app.acquisition.files.recorder import Recorder
from bci_app.acquisition.files.recording import Recording

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.mark.parametrize("rate_hz", [250.0, 300.0, 2048.0])
def test_mne_alone_opens_a_recording(rate_hz, tmp_path):
    samples = np.random.default_rng(0).normal(0, 30, (5000, 2)).astype("f4")
    recorder = Recorder(tmp_path, "control", SourceInfo("x", ("C3", "odd,name"), rate_hz, simulated=True), 100)
    recorder.write(Chunk(samples[:3000], (Marker(350, "left_hand"), Marker(400, "a,b\nMk9=x"))))
    recorder.write(Chunk(samples[3000:], after_gap=True))
    raw = mne.io.read_raw(recorder.path)  # while it is still open
    np.testing.assert_allclose(raw.get_data().T * 1e6, samples, rtol=1e-6)
    assert raw.ch_names == ["C3", "odd,name"] and "Comment/a,b Mk9=x" in raw.annotations.description
    ours = Recording(recorder.path, channels=["C3", "C4"])
    assert (ours.info.rate_hz, ours.info.simulated, ours.cues[0].onset_s) == (rate_hz, True, 250 / rate_hz)
    assert [(len(chunk.samples), chunk.after_gap) for chunk in ours.chunks(["C3"])] == [(3000, False), (2000, True)]


@posix
def test_kills_lose_no_signal_and_no_profile(simulated_profile, tmp_path):
    simulated_profile.save(path := tmp_path / "profile.safetensors")
    script = Path(__file__).parents[1] / "support" / "killing.py"
    done = subprocess.run([sys.executable, "-P", script, path, "25"], stdout=subprocess.PIPE, text=True, check=True)
    kills = [*map(json.loads, done.stdout.splitlines())]
    assert len(kills) == 25 and {kill["exit"] for kill in kills} == {-9}
    assert max(kill["lost"] for kill in kills) <= 0
    assert min(kill["profiles"] for kill in kills) >= 1
