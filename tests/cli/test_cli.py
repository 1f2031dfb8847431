import csv
import json
import os
import subprocess
import sys
from importlib import resources

import pytest
from support.signals import simulated_raw
from support.streams import Amplifier, unique_name

import bci_app
from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.training.base_model import shipped_base


@pytest.fixture
def recording(later, tmp_path):
    later.save(path := tmp_path / "later_raw.fif")
    return path


def test_with_no_display_and_no_qt_it_says_so_and_runs_the_demo():
    environment = {key: value for key, value in os.environ.items() if "DISPLAY" not in key and key != "QT_QPA_PLATFORM"}
    arguments = [] if sys.platform == "linux" else ["demo"]
    code = f"import sys; sys.modules['PySide6'] = None; from bci_app.cli import main; sys.exit(main({arguments}))"
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True)
    assert "no display" in done.stderr or sys.platform != "linux"
    assert "Verdict: works" in done.stdout and "simulated person" in done.stdout
    assert "->  left_hand" in done.stdout and "->  right_hand" in done.stdout


def test_calibrating_loads_neither_torch_nor_scikit_learn(recording):
    code = f"import sys, bci_app.cli as c; c.main(['calibrate', {str(recording)!r}, '--user', 'me'])"
    code += "; sys.exit(bool({'torch', 'sklearn'} & set(sys.modules)))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "Saved as" in done.stdout


def test_decoding_loads_neither_torch_nor_qt(user, recording):
    code = f"import sys, bci_app.live.session, bci_app.cli as c; c.main(['replay', {str(recording)!r}, '--user', 'me'])"
    code += "; sys.exit(bool({'torch', 'PySide6', 'sklearn'} & set(sys.modules)))"
    assert (
        "All trials: "
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    )


def test_calibrate_then_replay(training, recording, tmp_path, cli):
    training.save(path := tmp_path / "training_raw.fif")
    made = json.loads(cli("calibrate", "--user", "me", path, "--trials", 12, "--json"))
    assert (made["count"], made["above_chance"]) == (12, True)
    result = json.loads(cli("replay", recording, "--user", "me", "--json"))
    assert result["accuracy"] == bci_app.replay(recording, made["path"]).accuracy
    assert set(result["trials"][0]) >= {"onset_s", "label", "predicted", "probabilities"}
    assert "calibrated on 12 of these trials" in cli("replay", path, "--user", "me")
    assert json.loads(cli("replay", path, "--split", "--json"))["all_trials"]["count"] == 10


def test_mistakes_give_one_sentence_and_lose_nothing(user, later, recording, tmp_path, refused):
    before = UserStore(user).current_path().read_bytes()
    (letter := tmp_path / "letter.edf").write_text("Dear reader")
    assert "does not exist" in refused("calibrate", "--user", user, tmp_path / "missing.edf")
    assert "letter.edf is damaged" in refused("calibrate", "--user", user, letter)
    assert "no profile for 'nobody'; calibrate first, or choose from me" in refused(
        "replay", recording, "--user", "nobody"
    )
    assert "No LSL stream" in refused("calibrate", "--user", user, "--stream", unique_name())
    with Amplifier(later.get_data(["C3", "C4"]).T, ["C3", "C4"]) as amplifier:
        assert "lacks the channels C5, C6" in refused("control", "--user", user, "--stream", amplifier.name)
    assert "'elbow' is not a class" in refused("calibrate", "--user", user, recording, "--events", "1=elbow")
    assert "0.25 to 8" in refused("calibrate", "--user", user, recording, "--false-rate", "nan")
    assert "--user" in refused("control") and "--user" in refused("replay", recording)
    assert "would destroy" in refused("replay", recording, "--user", user, "--report", recording)
    assert [path.read_bytes() for path in UserStore(user).history()] == [before]


def test_names_and_markers_stay_text_in_exports(user, later, tmp_path, cli):
    later.save(path := tmp_path / "=1+1&lt;b_raw.fif")
    cli(
        "replay",
        path,
        "--user",
        user,
        "--events",
        "<script>=feet",
        "--report",
        tmp_path / "r.html",
        "--csv",
        tmp_path / "t.csv",
    )
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    assert "<script" not in page and "=1+1&amp;lt;b" in page and "http" not in page.replace("http-equiv", "")
    # The overview and four figures.
    assert page.count("data:image/png") == 5 and "braindecode" in page
    assert len(rows) == 12 and rows[0]["recording"].startswith("'=1+1")


def test_pretrain_builds_a_base_that_calibrate_uses(tmp_path, later, cli):
    for person in (1, 2):
        raw = simulated_raw(10, person, rest_s=5)
        raw.annotations.rename({"left_hand": "T1", "right_hand": "T2", "rest": "T0"})
        raw.export(tmp_path / f"S00{person}R04.edf")
    made = json.loads(cli("pretrain", tmp_path, "--steps", 60, "--out", tmp_path / "base.safetensors", "--json"))
    assert made["people"] == ["S001", "S002"]
    assert bci_app.replay(later, bci_app.calibrate(later, 0, base=made["path"])).accuracy >= 0.8


def test_the_shipped_base_is_small_and_made_of_physionet_alone():
    assert len((resources.files("bci_app.assets") / "base.safetensors").read_bytes()) < 5e6
    assert shipped_base().people == tuple(f"S{person:03}" for person in range(1, 50))
