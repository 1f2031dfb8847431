import json

import numpy as np
import pytest
from support.live import InlineSession
from support.paradigms import write_paradigm
from support.signals import microvolts
from support.streams import Amplifier

import bci_app
from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.store import users
from bci_app.cli import main


@pytest.fixture
def headset(later, monkeypatch):
    """Three channels, and a trigger channel that sends 769 once a second."""
    monkeypatch.setattr("bci_app.cli.connecting.Session", InlineSession)
    # The marker streams of tests that run beside this one must not be on offer.
    monkeypatch.setattr("bci_app.acquisition.live_markers.marker_streams", lambda *_: ())
    samples = microvolts(later, ("C3", "Cz", "C4"))
    triggers = 769 * (np.arange(len(samples)) % 250 // 10 == 12)
    with Amplifier(np.column_stack([samples, triggers]), ("C3", "Cz", "C4", "Trigger"), speed=10) as amplifier:
        yield amplifier


def test_samples_markers_and_paradigm_are_kept_as_they_came(headset, cli, tmp_path):
    paradigm = write_paradigm(tmp_path)
    options = ("--paradigm", paradigm, "--seconds", 4, "--out", tmp_path / "out", "--json")
    told = json.loads(cli("record", "--stream", headset.name, *options))
    (path,) = told["paths"]
    recording = Recording(path)
    samples = microvolts(recording.raw)
    first = np.abs(headset.samples[:, :3] - samples[0]).sum(axis=1).argmin()
    sent = headset.samples[first : first + len(samples)]
    np.testing.assert_allclose(samples, sent[:, :3], atol=1e-3)
    assert recording.duration_s == pytest.approx(told["seconds"]) and told["seconds"] >= 4
    assert recording.opened.marker_counts == {"Comment/769": told["markers"]} and told["markers"] >= 3
    assert sent[round(250 * recording.cues[0].onset_s), 3] == 769
    assert Paradigm.from_json(recording.paradigm) == bci_app.read_paradigm(paradigm)
    assert users() == []


def test_a_folder_that_cannot_be_written_ends_the_recording(headset, tmp_path, capsys):
    (tmp_path / "taken").touch()
    assert main(["record", "--stream", headset.name, "--markers", "Trigger", "--out", str(tmp_path / "taken")]) == 2
    assert "taken has stopped" in capsys.readouterr().err
