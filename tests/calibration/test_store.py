import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from support.live import failed_profile
from support.signals import simulated_raw

import bci_app
from bci_app.acquisition.chunks import SourceInfo
from bci_app.acquisition.files.recorder import Recorder
from bci_app.calibration.profiles.store import UserStore, users
from bci_app.calibration.profiles.unfinished import Unfinished
from bci_app.errors import ProfileError
from bci_app.live.guards import check_works


def test_a_failed_calibration_is_kept_and_can_be_chosen_but_does_not_replace_a_working_one(profile):
    store = UserStore("me")
    working = store.save_calibration(profile)
    failed = store.save_calibration(failed_profile())
    assert store.stored() == [working, failed]
    assert [entry.current for entry in store.entries().values()] == [True, False]
    assert store.load(failed.stem).verdict == "not working"

    store.use(failed)
    assert store.load().verdict == "not working"
    assert store.go_back().verdict == "works"
    assert len(store.stored()) == 2


def test_a_working_calibration_replaces_any_other(profile):
    store = UserStore("me")
    for each in (failed_profile(), profile, profile):
        assert store.save_calibration(each) == store.current_path()


def test_setting_aside_never_overwrites(profile):
    store = UserStore("me")
    store.save(profile)
    first = store.save_calibration(failed_profile())
    store.save_calibration(failed_profile())
    store.use(first)
    store.go_back()
    assert len(store.stored()) == 3


def test_only_the_users_own_profiles_can_be_named(user, profile, tmp_path):
    profile.save(elsewhere := tmp_path / "profile-0001.safetensors")
    for name in (elsewhere, "../profile-0001", "profile-0002"):
        with pytest.raises(ProfileError, match="has no profile named"):
            UserStore(user).load(name)


def test_a_person_is_real_from_their_first_real_recording_or_profile(profile):
    simulated = replace(profile, simulated=True)
    store = UserStore("me")
    store.save(simulated)
    assert store.save_calibration(failed_profile()) == store.current_path()
    store.go_back()
    with pytest.raises(ProfileError, match="is a real person"):
        store.save(simulated)

    newcomer = UserStore("newcomer")
    Recorder(newcomer.recordings, "calibration", SourceInfo("", ("C3",), 250, simulated=True)).close()
    newcomer.check_accepts(simulated=True)
    Recorder(newcomer.recordings, "calibration", SourceInfo("", ("C3",), 250)).close()
    with pytest.raises(ProfileError, match="is a real person"):
        newcomer.check_accepts(simulated=True)


def test_an_interrupted_calibration_of_the_first_release_waits_behind_a_newer_one(user):
    store = UserStore(user)
    stored = {"classes": ["left_hand", "feet"], "recordings": ["2020-01-01_a.vhdr"], "adding": False}
    (store.folder / "unfinished.json").write_text(json.dumps(stored))
    newer = Unfinished(["tongue"], ["2020-01-02_b.vhdr"], adding=False)
    store.interrupted.remember(newer)
    assert store.unfinished() == newer
    store.interrupted.forget(newer)
    assert store.unfinished() == Unfinished(**stored)
    store.interrupted.forget(store.unfinished())
    assert store.unfinished() is None


def test_a_person_is_deleted_whole(user, home):
    UserStore(user).delete()
    assert users() == []
    assert list((home / "users").iterdir()) == []


def test_a_name_must_be_text():
    with pytest.raises(bci_app.BciError, match="Expected a user's name, got 7"):
        UserStore(7)


def test_a_few_added_trials_overturn_no_verdict(profile):
    few = simulated_raw(2, seed=7, rest_s=5)
    store = UserStore("me")
    kept = store.save(bci_app.calibrate(few, base=profile))
    assert store.load().verdict == "too few trials to tell"
    store.save_calibration(failed_profile())
    assert store.current_path() == kept
    with pytest.raises(ProfileError, match="not working"):
        check_works(bci_app.calibrate(few, base=failed_profile()))


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks open files")
def test_a_person_who_is_being_recorded_loses_nothing_to_a_deletion_that_cannot_finish():
    store = UserStore("me")
    store.interrupted.remember(Unfinished([], ["a.vhdr"], adding=False))
    recorder = Recorder(store.recordings, "control", SourceInfo("", ("C3",), 250))
    with pytest.raises(ProfileError, match="Nothing was deleted"):
        store.delete()
    assert store.unfinished()
    recorder.close()
    store.delete()
    assert users() == []


def test_earlier_profiles_are_listed_as_they_were_when_current_and_a_damaged_one_says_so(profile):
    store = UserStore("me")
    version_1 = next((Path(__file__).parents[1] / "fixtures" / "version-1").glob("*.safetensors"))
    expected = []
    for each in (profile, failed_profile(), profile, profile):
        store.save(each)
        expected.insert(0, replace(store.entry(), current=False))
    shutil.copy(version_1, store.folder / "profile-0005.safetensors")
    expected.insert(0, replace(store.entry(), current=False))
    store.save(profile)
    assert sorted(list(store.entries().values())[1:], key=lambda entry: entry.name, reverse=True) == expected

    cut = store.history()[0]
    cut.write_bytes(cut.read_bytes()[:-100])
    assert "damaged" in store.entries()[cut].verdict
