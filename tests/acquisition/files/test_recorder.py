import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import mne
import pytest
from support.user_files import MOTOR, RATE, eeg, imagery

from bci_app.acquisition.chunks import Chunk, Marker, SourceInfo
from bci_app.acquisition.files.recorder import Recorder
from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.paradigm import Paradigm, Timing

VERSION_1 = next((Path(__file__).parents[2] / "fixtures" / "version-1").glob("*_control_*.vhdr"))
PARADIGM = Paradigm.of(["feet", "Zählen, rückwärts"], Timing(imagery_s=6))


def recorded(folder, paradigm=PARADIGM):
    recorder = Recorder(folder, "calibration", SourceInfo("x", tuple(MOTOR), RATE), paradigm=paradigm.as_json())
    recorder.write(Chunk(eeg(), (Marker(RATE, "Zählen, rückwärts"), Marker(20 * RATE, "feet"))))
    recorder.close()
    return recorder.path


@pytest.fixture
def in_tokyo(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("a process cannot change its time zone here")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


def test_a_recording_explains_itself(tmp_path):
    odd = replace(PARADIGM, tasks=(replace(PARADIGM.tasks[0], instruction="a,  b\\1 100%20\n"), PARADIGM.tasks[1]))
    path = recorded(tmp_path, odd)
    for source in (path, mne.io.read_raw(path)):
        recording = Recording(source)
        assert Paradigm.from_json(recording.paradigm) == odd
        assert (recording.classes, imagery(recording)) == (odd.classes, [(1, odd.classes[1]), (20, "feet")])
        assert list(recording.raw.annotations.duration) == [6, 6]


def test_a_recording_that_a_power_cut_ended_opens_and_says_so(tmp_path):
    path = recorded(tmp_path)
    signal = path.with_suffix(".eeg")
    signal.write_bytes(signal.read_bytes()[: 10 * RATE * 12 + 5])
    recording = Recording(path)
    assert recording.notes == [f"{path.name} is cut short: it holds 10 of at least 20 s."]


def test_the_start_is_read_back_as_the_right_moment(tmp_path, in_tokyo):
    before = datetime.now(UTC)
    path = recorded(tmp_path)
    assert before <= mne.io.read_raw(path).info["meas_date"] <= datetime.now(UTC)
    old = Recording(VERSION_1)
    assert old.raw.info["meas_date"].strftime("%Y-%m-%d %H:%M:%S") == "2027-01-02 19:18:54"
    assert old.paradigm is None and old.notes == []
