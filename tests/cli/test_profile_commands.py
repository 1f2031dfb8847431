import json

import pytest
from support.signals import simulated_raw

from bci_app.calibration.profiles.store import UserStore


@pytest.fixture
def recording(later, tmp_path):
    later.save(path := tmp_path / "later_raw.fif")
    return path


def test_a_barely_started_calibration_is_set_aside_and_can_be_added_to(user, recording, tmp_path, cli):
    said = cli("calibrate", "--user", user, recording, "--trials", 2)
    assert "stays in use" in said
    assert "bci-app calibrate --add --user me --stream NAME --profile set-aside-0001" in said
    history = json.loads(cli("profiles", "history", "--user", user, "--json"))
    assert [(each["name"], each["current"]) for each in history] == [("profile-0001", True), ("set-aside-0001", False)]

    simulated_raw(2, seed=9).save(more := tmp_path / "more_raw.fif")
    added = json.loads(cli("calibrate", "--user", user, more, "--add", "--profile", "set-aside-0001", "--json"))
    assert (len(added["trials"]), added["current"]) == (4, False)
    assert "add_trials" not in [step["action"] for step in added["next_steps"]]

    cli("profiles", "use", "set-aside-0002", "--user", user)
    assert len(UserStore(user).load().trials) == 4


def test_an_export_replaces_no_recording(user, recording, refused):
    before = recording.read_bytes()
    assert "is not a profile" in refused("profiles", "export", recording, "--user", user)
    assert recording.read_bytes() == before


def test_channels_select_among_a_files_labels(recording, cli):
    made = json.loads(cli("calibrate", "--user", "me", recording, "--channels", "C3,Cz,C4", "--json"))
    assert sorted(made["channels"]) == ["C3", "C4", "Cz"]
    assert made["accuracy"] >= 0.75


@pytest.mark.parametrize("option", ["--continue", "--search", "--own-cues"])
def test_a_live_option_is_not_silently_ignored_with_files(recording, refused, option):
    assert f"{option} is for a live calibration" in refused("calibrate", "--user", "me", recording, option)
