import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.signals import microvolts, simulated_raw

from bci_app.acquisition.chunks import Chunk
from bci_app.calibration.decoder import Decoder
from bci_app.control.controller import Controller

EXAMPLE = Path(__file__).parents[2] / "examples" / "run_onnx.py"


@pytest.mark.parametrize("rate_hz", [250, 512])
def test_the_example_gives_the_same_probabilities_without_torch(rate_hz, user, profile, cli, tmp_path):
    samples = microvolts(simulated_raw(2, rest_s=2, rate_hz=rate_hz), profile.channels)
    np.save(tmp_path / "signal.npy", samples)
    cli("export", tmp_path / "decoder.onnx", "--user", user, "--rate", rate_hz)
    code = f"import runpy, sys; runpy.run_path({str(EXAMPLE)!r}); assert 'torch' not in sys.modules"
    output = subprocess.check_output(
        [sys.executable, "-c", code, tmp_path / "decoder.onnx", tmp_path / "signal.npy"], text=True
    )
    lines = [*map(json.loads, output.splitlines())]
    ours = Controller(profile).decide(Decoder(profile, rate_hz, follow=False).push(Chunk(samples)))
    assert [line["time_s"] for line in lines] == ours.times_s.tolist()
    np.testing.assert_allclose([[*line["probabilities"].values()] for line in lines], ours.probabilities, atol=1e-4)
    np.testing.assert_allclose([line["intent"] for line in lines], ours.intents, atol=1e-4)
