import json
import os
import subprocess
import sys
from pathlib import Path

import mne
import mne_bids
import numpy as np
import pytest
from support.streams import until

import bci_app
from bci_app.acquisition.chunks import Chunk, Marker, SourceInfo
from bci_app.acquisition.files.recorder import Recorder
from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.profiles.store import UserStore
from bci_app.control.controller import Decision
from bci_app.control.outputs.settings import OutputSettings
from bci_app.live.guided_calibration import LiveCalibration, Phase, Plan
from bci_app.live.loop import Link, LiveLoop, SourceSpec
from bci_app.live.session import Session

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
def test_a_hundred_kills_lose_no_signal_and_no_profile():
    script = Path(__file__).parents[1] / "support" / "killing.py"
    done = subprocess.run([sys.executable, "-P", script], stdout=subprocess.PIPE, text=True, check=True)
    kills = [*map(json.loads, done.stdout.splitlines())]
    assert len(kills) == 100 and {kill["exit"] for kill in kills} == {-9}
    assert max(kill["lost"] for kill in kills) <= 0
    assert sum(kill["profiles"] > 0 for kill in kills) > 10


def run(session, calibration, condition):
    def step():
        session.poll(0.005)
        calibration.update()
        calibration.shown()

    until(condition, 90, step)


@pytest.fixture
def session():
    session = Session()
    session.connect(SourceSpec(speed=15, skill=1))
    until(lambda: session.status.link is Link.LIVE, step=session.poll)
    yield session
    session.close()


def test_an_interrupted_calibration_is_continued_and_exported_as_bids(session, cli, tmp_path):
    store = UserStore("me")
    first = LiveCalibration(session, store, Plan(trial_count=8))
    run(session, first, lambda: first.trials_done >= 4)
    session.listeners.clear()  # as if the program had died
    session.connect(session.spec)
    until(lambda: session.status.link is Link.LIVE, step=session.poll)
    assert store.unfinished() and not store.history()

    second = LiveCalibration(session, store, Plan(trial_count=8, resuming=True))
    run(session, second, lambda: second.phase is Phase.DONE)
    assert store.load().log.labels[:4] == first.training.profile.log.labels[:4]
    assert len(store.load().trials) == 8 and store.unfinished() is None

    cli("profiles", "bids", tmp_path / "bids", "--user", "me")
    raw = mne_bids.read_raw_bids(
        mne_bids.BIDSPath("01", task="calibration", run=1, root=tmp_path / "bids"), verbose="error"
    )
    assert [text for text in raw.annotations.description if "hand" in text][:4] == list(store.load().log.labels[:4])


def test_a_trial_that_a_pause_cuts_short_is_repeated(session):
    calibration = LiveCalibration(session, UserStore("me"), Plan(trial_count=4))
    run(session, calibration, lambda: calibration.step and calibration.step.label != "rest")
    calibration.pause()
    run(session, calibration, lambda: calibration.training.outcomes)
    calibration.resume()
    run(session, calibration, lambda: calibration.phase is Phase.DONE)
    assert sorted(calibration.profile.log.labels) == ["left_hand"] * 2 + ["right_hand"] * 2
    assert calibration.profile.left_out == 1


@pytest.mark.parametrize("trouble", [pytest.param("full", marks=posix), "unwritable"])
def test_disk_trouble_is_reported_at_once_and_control_goes_on(trouble, profile, tmp_path):
    events, folder = [], tmp_path / "recordings"
    if trouble == "unwritable":
        folder.touch()
    loop = LiveLoop(SourceSpec(speed=20), events.append)
    loop.start_control(profile, OutputSettings(), folder)
    if trouble == "full":
        with Path("/dev/full").open("wb") as full:
            os.dup2(full.fileno(), loop._recorder._descriptors[".eeg"])
    until(lambda: sum(isinstance(event, Decision) for event in events) > 20, step=loop.step)
    (error,) = [event for event in events if isinstance(event, bci_app.BciError)]
    assert "has stopped" in str(error) and ("No space left" in str(error)) == (trouble == "full")
    assert not any(isinstance(event, Decision) for event in events[: events.index(error)])
