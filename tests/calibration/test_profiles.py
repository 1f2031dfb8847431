import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from support.signals import HANDS, shares, simulated_raw

import bci_app
from bci_app import BciError, Profile
from bci_app.calibration.profiles.store import UserStore, users
from bci_app.calibration.training.base_model import BaseModel

FIXTURES = Path(__file__).parents[1] / "fixtures" / "version-1"


def test_a_saved_profile_is_whole_and_private(profile, later, tmp_path):
    profile.save(path := tmp_path / "me.safetensors")
    loaded = Profile.load(path)
    assert loaded.as_json() == profile.as_json()
    np.testing.assert_array_equal(
        shares(bci_app.replay(later, loaded).trials), shares(bci_app.replay(later, profile).trials)
    )
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600


def test_version_1_files_still_open_and_give_the_recorded_probabilities():
    recording = next(FIXTURES.glob("*.vhdr"))
    profile = Profile.load(recording.with_suffix(".safetensors"))
    assert (profile.channels, len(profile.trials), profile.simulated) == (("C3", "C4", "Cz"), 12, True)
    rows = [line.split("\t") for line in recording.with_suffix(".tsv").read_text().splitlines()[1:]]
    result = bci_app.replay(recording, profile)
    decisions = result.timelines[0].decisions
    # Commands follow today's handling of rest, so they may start and end a few frames apart from the recorded ones.
    assert np.mean([(decision.command or "n/a") == row[1] for decision, row in zip(decisions, rows, strict=True)]) > 0.9
    np.testing.assert_allclose(decisions.probabilities, np.array([row[4:] for row in rows], float), atol=1e-4)
    assert [trial.label for trial in result.trials] == ["left_hand", "right_hand"]
    assert len(bci_app.calibrate(recording, base=profile).trials) == 14


def test_a_version_1_profile_knows_its_trials_takes_more_and_saves_as_version_2(tmp_path):
    old = Profile.load(next(FIXTURES.glob("*.safetensors")))
    old.save(tmp_path / "again.safetensors")
    assert Profile.load(tmp_path / "again.safetensors").as_json() == old.as_json()
    assert old.log.holds(old.log.onsets_s[3], old.log.powers[3])
    assert not old.log.holds(old.log.onsets_s[3], old.log.powers[4])
    more = simulated_raw(12, 1, ("left_hand", "right_hand", "feet"), 5)
    added = bci_app.calibrate(more, base=replace(old, simulated=False))
    assert added.classes == ("left_hand", "right_hand", "feet") and len(added.trials) == 24
    assert bci_app.replay(simulated_raw(15, 2, added.classes, 5), added).accuracy >= 0.8


def test_a_version_1_base_computes_what_it_did():
    network = BaseModel.load(FIXTURES / "base" / "base.safetensors").on_channels(("C3", "Cz", "C4")).network
    logits = network.classify(network.log_power(np.random.default_rng(0).normal(size=(100, 3)))).mean(axis=0)
    np.testing.assert_allclose(logits, [0.944255, -0.944256, 5.691443], atol=1e-4)


def test_a_version_2_profile_gives_the_predictions_that_it_did():
    profile = Profile.load(FIXTURES.with_name("version-2") / "profile.safetensors")
    assert (profile.classes, len(profile.sittings), len(profile.memory.stretches)) == (HANDS, 1, 17)
    trials = bci_app.replay(next(FIXTURES.glob("*.vhdr")), profile).trials
    np.testing.assert_allclose(shares(trials)[:, 0], [0.9795, 0.0112], atol=1e-3)


def test_damage_anywhere_is_noticed(profile, tmp_path):
    profile.save(path := tmp_path / "me.safetensors")
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    for at in [*rng.integers(len(whole), size=30), *rng.integers(3000, size=30)]:
        for content in (whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]):
            path.write_bytes(content)
            with pytest.raises(BciError, match=r"me\.safetensors"):
                Profile.load(path)


def test_newer_and_huge_profiles_are_refused(profile, tmp_path):
    profile.save(path := tmp_path / "me.safetensors")
    with safe_open(path, "numpy") as file:
        save_file(load_file(path), tmp_path / "new.safetensors", file.metadata() | {"format_version": "3"})
    with pytest.raises(BciError, match="newer"):
        Profile.load(tmp_path / "new.safetensors")
    os.truncate(path, 300 << 20)
    with pytest.raises(BciError, match="256 MiB"):
        Profile.load(path)


@pytest.mark.parametrize("name", ["../up", "..", "a/b\\c", "Zoë 100%", "CON", "<b>=x"])
def test_a_name_is_text_not_a_path(name, profile, home):
    assert UserStore(name).save(profile).parents[1] == home / "users"
    assert users() == [name] and UserStore(name.upper()).history()


def test_the_profiles_command(user, profile, cli, refused, tmp_path, home):
    UserStore(user).save(profile.with_false_rate(8))
    assert len(json.loads(cli("profiles", "history", "--user", user, "--json"))) == 2
    cli("profiles", "export", tmp_path / "out.safetensors", "--user", user)
    cli("profiles", "back", "--user", user)
    assert UserStore(user).load().thresholds.false_per_minute == 2
    assert "no earlier profile" in refused("profiles", "back", "--user", user)
    cli("profiles", "import", tmp_path / "out.safetensors", "--user", "twin")
    assert UserStore("twin").load().thresholds.false_per_minute == 8
    assert "--yes" in refused("profiles", "delete", "--user", user)
    cli("profiles", "delete", "--user", user, "--yes")
    assert [entry["user"] for entry in json.loads(cli("profiles", "--json"))] == ["twin"]
    assert not (home / "users" / user).exists()


def test_two_programs_saving_at_once_lose_nothing(user):
    code = "from bci_app.calibration.profiles.store import UserStore\n"
    code += "store = UserStore('me'); profile = store.load(); [store.save(profile) for _ in range(40)]"
    assert [process.wait() for process in [subprocess.Popen([sys.executable, "-c", code]) for _ in range(2)]] == [0, 0]
    assert len([Profile.load(path) for path in UserStore(user).history()]) == 81


@pytest.mark.parametrize("count", [0, 1, 5, 1000])
def test_the_latest_trials_are_the_end_of_all_trials(profile, count):
    assert profile.latest_trials(count) == profile.trials[::-1][:count][::-1]
