import sys

import numpy as np
import pytest
from scipy.io import wavfile
from support.streams import until

from bci_app.gui.sound import play_tone


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have a beep of their own")
def test_the_desktops_player_is_given_a_tone(tmp_path, monkeypatch):
    heard = tmp_path / "heard.wav"
    player = tmp_path / "pw-play"
    player.write_text(f'#!/bin/sh\ncp "$1" "{heard}.part" && mv "{heard}.part" "{heard}"\n')
    player.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    play_tone()
    until(heard.exists)
    rate_hz, samples = wavfile.read(heard)
    pitch_hz = np.abs(np.fft.rfft(samples)).argmax() * rate_hz / len(samples)
    assert pitch_hz == pytest.approx(880, abs=5) and samples.max() > 10_000
