import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.live import failed_profile, troubled_session
from support.signals import simulated_raw

import bci_app
from bci_app.acquisition.health import Health
from bci_app.calibration.profiles.store import UserStore
from bci_app.control.controller import Decision
from bci_app.control.outputs.broadcast import Outputs
from bci_app.errors import BciError
from bci_app.live.controlling import Hold, StartControl
from bci_app.live.messages import Link, ModeEnded, ProfileSwapped, SetFalseRate, Sleep, SwapProfile, Wake, WakeCue


class Receiver:
    """An output that keeps the states that it is sent."""

    def __init__(self):
        self.states = []

    def state(self, state):
        self.states.append(state)

    def probabilities(self, values, valid_s):
        pass

    def heartbeat(self, state):
        pass

    def close(self):
        pass


@pytest.fixture
def receiver(monkeypatch):
    receiver = Receiver()
    monkeypatch.setattr("bci_app.live.controlling.Outputs", lambda *given: Outputs(*given, extra=[receiver]))
    return receiver


def run_for(session, seconds):
    """Return the decisions of the next seconds."""
    count = len(session.of_type(Decision))
    end = session.sample_count + 250 * seconds
    session.run_until(lambda: session.sample_count >= end)
    return session.of_type(Decision)[count:]


def command(session, name="left_hand"):
    session.mark(name)
    session.run_until(lambda: session.decision and session.decision.command == name, 500)


def let_go(session):
    session.mark("rest")
    session.run_until(lambda: session.decision.command is None, 500)


def replayed(path):
    return list(bci_app.replay(path, path.with_suffix(".safetensors")).timelines[0].decisions)


def assert_same(live, again):
    assert [(each.command, each.signal) for each in again] == [(each.command, each.signal) for each in live]
    np.testing.assert_allclose([each.intent for each in again], [each.intent for each in live], atol=1e-5)


def test_stalls_and_old_samples_give_no_command_and_replay_repeats_it_all(
    session, simulated_profile, receiver, tmp_path
):
    session.send(StartControl(simulated_profile, record_folder=tmp_path))
    command(session)
    source = session.loop.source
    source.state = Health(age_s=0.4, silence_s=0.4)
    session.poll()
    assert session.status.link is Link.STALLED
    assert receiver.states[-2:] == ["left_hand", "stopped"]

    source.state = Health(age_s=3.7)  # the sender drains its backlog, so samples keep arriving
    assert {(each.command, each.signal) for each in run_for(session, 3)} == {(None, "late")}
    assert session.status.reason == ""  # a hiccup needs no words
    session.loop.clock.sleep(2)
    session.poll()
    assert "too late" in session.status.reason
    source.state = Health(fault="The stream has the wrong rate.")
    assert {each.command for each in run_for(session, 1)} == {None}
    assert receiver.states[-1] == "stopped"

    source.state = Health()
    command(session)
    session.send(SetFalseRate(0.25))
    run_for(session, 5)
    session.stop()
    live = [each for each in session.of_type(Decision) if each.signal != "lost"]
    again = replayed(next(tmp_path.glob("*.vhdr")))
    assert_same(live, again)
    assert [each.time_s for each in again] == [each.time_s for each in live]


def test_after_a_dropout_it_settles_again_and_time_goes_on(session, simulated_profile):
    session.send(StartControl(simulated_profile))
    command(session)
    session.loop.source.unplugged = True
    session.poll()
    lost = session.of_type(Decision)[-1]
    assert (lost.command, lost.signal) == (None, "lost")
    session.run_until(lambda: session.decision)
    assert session.decision.signal == "settling"
    assert session.decision.time_s > lost.time_s


def test_a_new_decoder_takes_over_without_a_pause_and_both_recordings_replay(
    session, simulated_profile, receiver, tmp_path
):
    other = replace(bci_app.calibrate(simulated_raw(6, seed=5), 0), simulated=True)
    session.send(StartControl(simulated_profile.with_false_rate(0.5), record_folder=tmp_path))
    command(session)
    first_path = session.loop.mode.recording.path
    session.send(SwapProfile(other))
    run_for(session, 1)
    assert session.decision.command == "left_hand"
    assert not session.latest(ProfileSwapped)  # or the held command would start a second time

    session.mark("rest")
    session.run_until(lambda: session.latest(ProfileSwapped))
    second_path = session.latest(ProfileSwapped).path
    before = session.of_type(Decision)
    command(session, "right_hand")
    assert "stopped" not in receiver.states
    session.stop()
    after = session.of_type(Decision)[len(before) :]
    assert after[0].time_s - before[-1].time_s == pytest.approx(0.06, abs=0.06)
    assert_same(before, replayed(first_path))
    assert_same(after, replayed(second_path)[-len(after) :])
    assert not any(each.command for each in replayed(second_path)[: -len(after)])
    stored = bci_app.Profile.load(second_path.with_suffix(".safetensors"))
    assert (stored.trials, stored.thresholds.false_per_minute) == ([], 0.5)


def test_asleep_it_sends_nothing_and_the_imagery_that_wakes_it_is_no_command(session, simulated_profile, receiver):
    session.send(StartControl(simulated_profile))
    command(session)
    session.send(Sleep())
    assert {(each.command, each.signal) for each in run_for(session, 1)} == {(None, "asleep")}
    session.send(Wake())
    assert {(each.command, each.signal) for each in run_for(session, 1)} == {(None, "ok")}
    assert receiver.states[-3:] == ["left_hand", "stopped", "rest"]
    command(session, "right_hand")


def test_a_hold_outlasts_a_short_lapse_but_not_a_long_one_or_another_command():
    hold = Hold()
    timed = [(0, "feet"), (1, None), (2, "feet"), (3, "feet"), (6, "feet"), (7, "tongue"), (8, "feet"), (9, "feet")]
    assert [hold.length_s(Decision(time_s, {}, name, 1, "ok")) for time_s, name in timed] == [0, 0, 2, 3, 0, 0, 0, 1]


def follow_wake_cues(session):
    def awake():
        if cue := session.latest(WakeCue):
            session.loop.source.person.imagining = cue.label
        return not session.status.asleep

    session.run_until(awake, 3000)


def test_hands_free_control_is_woken_put_to_sleep_and_woken_after_a_dropout_by_the_user_alone(
    session, simulated_profile, receiver
):
    session.send(StartControl(simulated_profile, hands_free=True))
    session.mark("left_hand")  # ignoring the cues does not wake it
    assert {each.command for each in run_for(session, 40)} == {None}
    assert session.status.asleep
    assert receiver.states == []
    follow_wake_cues(session)
    assert session.latest(WakeCue) is None

    session.mark("rest")
    run_for(session, 3)
    command(session, "right_hand")
    session.run_until(lambda: session.status.asleep, 500)
    assert receiver.states[-1] == "stopped"

    follow_wake_cues(session)
    session.loop.source.unplugged = True
    session.run_until(lambda: session.status.asleep and session.status.link is Link.LIVE)
    follow_wake_cues(session)


@pytest.mark.parametrize("profile_is_simulated", [True, False])
def test_simulated_and_real_never_mix(profile, profile_is_simulated, receiver):
    session = troubled_session(info={"simulated": not profile_is_simulated})
    session.send(StartControl(replace(profile, simulated=profile_is_simulated), insist=True))
    assert run_for(session, 3) == []
    assert "simulated" in session.latest(ModeEnded).error
    assert receiver.states == []


def test_a_simulator_cannot_stand_in_for_a_headset_that_dropped_out(profile):
    info = {"simulated": False}
    session = troubled_session(info=info)
    session.send(StartControl(profile))
    session.loop.source.unplugged = True
    info["simulated"] = True
    session.run_until(lambda: "is simulated" in session.status.reason)
    assert session.status.link is Link.LOST


def test_the_simulated_person_is_not_recorded_in_a_real_persons_folder(session, simulated_profile, user):
    store = UserStore(user)
    session.send(StartControl(simulated_profile, record_folder=store.recordings))
    session.poll()
    assert "'me' is a real person" in session.latest(ModeEnded).error
    assert not store.recordings.exists()


def test_a_profile_that_is_not_working_gives_commands_only_if_the_user_insists(session):
    failed = replace(failed_profile(), simulated=True)
    session.send(StartControl(failed))
    assert run_for(session, 3) == []
    assert "not working" in session.latest(ModeEnded).error
    session.send(StartControl(failed, insist=True))
    assert len(run_for(session, 3)) > 10


@pytest.mark.parametrize("trouble", ["full", "unwritable"])
def test_disk_trouble_is_reported_at_once_and_control_goes_on(session, simulated_profile, trouble, tmp_path):
    if trouble == "full" and sys.platform != "linux":
        pytest.skip("needs /dev/full")
    folder = tmp_path / "recordings"
    if trouble == "unwritable":
        folder.touch()
    session.send(StartControl(simulated_profile, record_folder=folder))
    if trouble == "full":
        with Path("/dev/full").open("wb") as full:
            os.dup2(full.fileno(), session.loop.mode.recording._recorder._descriptors[".eeg"])
    session.poll()
    (error,) = session.of_type(BciError)
    assert "has stopped" in str(error)
    assert ("No space left" in str(error)) == (trouble == "full")
    command(session)
    assert session.of_type(BciError) == [error]
