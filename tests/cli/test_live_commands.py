import json
from dataclasses import replace

import pytest
from support.live import PatientSession, failed_profile, troubled_session
from support.signals import microvolts
from support.streams import Amplifier

from bci_app.calibration.profiles.store import UserStore
from bci_app.cli import main
from bci_app.live.controlling import StartControl
from bci_app.live.last_setup import LastSetup


@pytest.fixture
def terminal(monkeypatch, capsys):
    """Run a command on the simulated person with no waiting, and return its JSON and what the person was told."""
    monkeypatch.setattr("bci_app.cli.connecting.Session", PatientSession)

    def run(*arguments):
        status = main([*map(str, arguments), "--user", "me", "--stream", "any", "--json"])
        captured = capsys.readouterr()
        assert status == 0, captured.err
        return json.loads(captured.out), captured.err

    return run


def test_calibration_cues_rest_like_imagery_and_rings_when_the_eyes_may_open(terminal):
    made, told = terminal("calibrate", "--trials", 8, "--seed", 0)
    assert (made["count"], made["current"]) == (8, True)
    assert told.index("Close your eyes") < told.index("\a") < told.index("Open your eyes, and")
    assert told.count("◀◀◀ Left hand: ") == told.count("▶▶▶ Right hand: ") == 4
    assert "●●● Rest: " in told
    assert told.count("like left hand.") == told.count("like right hand.") == 4


def test_the_check_and_its_summary(terminal, profile):
    UserStore("me").save(replace(profile, simulated=True))
    summary, told = terminal("practice", "--check", "--seed", 0)
    assert (summary["hits"], summary["still_works"]) == (8, True)
    assert told.count("+ Hit.") == 8


def test_control_refuses_a_profile_that_is_not_working_and_resumes_asleep(user, later, cli, refused, capsys):
    assert "nothing to resume" in refused("control", "--resume")
    failed = UserStore(user).save_calibration(failed_profile())
    with Amplifier(microvolts(later), later.ch_names, speed=5) as amplifier:
        options = ("control", "--user", user, "--stream", amplifier.name, "--profile", failed.stem)
        assert "not working" in refused(*options)
        cli(*options, "--insist", "--false-rate", 0.5, "--seconds", 0.1)
        setup = LastSetup.load()
        assert (setup.source.stream, setup.profile, setup.false_per_minute) == (amplifier.name, failed.stem, 0.5)
        assert "not working" in refused("control", "--resume")
        assert main(["control", "--resume", "--insist", "--seconds", "0.1"]) == 0
    assert "Control is asleep" in capsys.readouterr().err


def test_resuming_follows_a_chosen_profile_whose_name_has_passed_to_another(user, profile, later, cli, refused):
    store = UserStore(user)
    store.save(replace(profile, created="2020-03-01T12:00:00+00:00"))
    store.go_back()
    with Amplifier(microvolts(later), later.ch_names, speed=5) as amplifier:
        cli("control", "--user", user, "--stream", amplifier.name, "--profile", "set-aside-0001", "--seconds", 0.1)
        store.use("set-aside-0001")
        assert store.save_calibration(failed_profile()).stem == "set-aside-0001"
        cli("control", "--resume", "--seconds", 0.1)
    assert LastSetup.load().load_profile().created == "2020-03-01T12:00:00+00:00"
    store.current_path().unlink()
    assert "no longer has the profile of 2020-03-01" in refused("control", "--resume")


@pytest.mark.parametrize(("classes", "labels"), [("feet", ["feet", "rest"]), ("Singing,feet", ["feet", "Singing"])])
def test_a_switch_and_own_classes_are_calibrated_checked_and_steered_with(terminal, classes, labels):
    made, told = terminal("calibrate", "--classes", classes, "--trials", 8, "--seed", 0)
    assert list(made["trials"][0]["probabilities"]) == labels
    assert all(f" {label.capitalize()}: " in told for label in labels)
    summary, told = terminal("practice", "--check", "--seed", 0)
    assert summary["still_works"]

    store = UserStore("me")
    session = troubled_session(seed=3)
    session.send(StartControl(store.load(), record_folder=store.recordings))
    session.run_until(lambda: session.decision and session.decision.signal == "ok")
    session.mark(made["classes"][-1])
    session.run_until(lambda: session.decision.command == made["classes"][-1], 200)
    table = session.loop.mode.recording.path.with_suffix(".tsv")
    session.close()
    assert table.read_text().splitlines()[0].split("\t")[4:] == labels
