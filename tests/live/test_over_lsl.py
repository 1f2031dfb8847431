import json
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from itertools import islice

import mne
import numpy as np
import pylsl
import pytest
from mne_lsl.player import PlayerLSL
from support.signals import microvolts, performed
from support.streams import Amplifier, unique_name, until

import bci_app
from bci_app.acquisition.chunks import Chunk
from bci_app.acquisition.sources import SourceSpec
from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.protocol import Step
from bci_app.control.controller import Decision
from bci_app.live.calibrating import StartCalibration
from bci_app.live.controlling import StartControl
from bci_app.live.loop import LiveLoop
from bci_app.live.messages import Link


@contextmanager
def played(raw, name, chunk_size, speed, **options):
    """mne-lsl's player keeps to the clock, so its pause is shortened. The time stamps stay true to the signal."""
    pace = chunk_size / raw.info["sfreq"] / speed
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mne_lsl.player.player_lsl.high_precision_sleep", lambda _: time.sleep(pace))
        with PlayerLSL(raw, chunk_size, name=name, **options) as player:
            yield player


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_physionet_through_mne_lsl_is_calibrated_on_then_decoded_as_replay_does(data, cli):
    name = unique_name()
    events = "T1=left_hand,T2=right_hand"
    first, second = (mne.io.read_raw(data / "eegmmidb" / f"S007R{run}.edf", preload=True) for run in ("04", "08"))
    with played(first.crop(0, 124.4), name, 16, speed=12):
        made = json.loads(
            cli("calibrate", "--user", "me", "--stream", name, "--events", events, "--trials", 12, "--json")
        )
    assert made["count"] >= 12 and made["accuracy"] >= 0.75 and len(made["channels"]) == 64
    profile = UserStore("me").load()
    (recorded,) = UserStore("me").recorded()
    cued = {round(trial.onset_s, 2): trial.label for trial in bci_app.replay(recorded, profile).trials}
    assert {round(trial.onset_s, 2): trial.label for trial in profile.trials}.items() <= cued.items()

    for chunk_size, encoding in ((3, "one-hot"), (57, "string")):
        chunks = []
        name = unique_name()
        with played(second, name, chunk_size, speed=15, annotations_encoding=encoding):
            keep = lambda _, event, chunks=chunks: isinstance(event, Chunk) and chunks.append(event)  # noqa: E731
            with closing(bci_app.decisions(profile, name, on_event=keep)) as stream:
                live = list(islice(stream, 250))
        received = np.concatenate([chunk.samples for chunk in chunks])
        file = microvolts(second)
        start = int(np.abs(file - received[0]).sum(axis=1).argmin())
        same_samples = second.copy().crop(start / 160, (start + len(received) - 1) / 160)
        replayed = bci_app.replay(same_samples, profile).timelines[0].decisions
        np.testing.assert_allclose(
            [[*decision.probabilities.values()] for decision in live], replayed.probabilities[:250], atol=1e-5
        )
        assert {"rest"} < {marker.text for chunk in chunks for marker in chunk.markers} <= {"rest", "T1", "T2"}


def test_simulate_streams_and_control_commands(simulated_profile, later, tmp_path, cli):
    user = "simulated"
    UserStore(user).save(simulated_profile)
    later.save(path := tmp_path / "later_raw.fif")
    names = unique_name(), unique_name()
    senders = [
        subprocess.Popen(
            [sys.executable, "-m", "bci_app", "simulate", *file, "--name", name, "--seconds", "60"],
            stdout=subprocess.PIPE,
            text=True,
        )
        for file, name in zip(([], [path]), names, strict=True)
    ]
    try:
        assert "simulated person" in senders[0].stdout.readline() and "recording" in senders[1].stdout.readline()
        listed = {stream["name"]: stream["channel_count"] for stream in json.loads(cli("streams", "--json"))}
        assert listed.items() >= {names[0]: 16, names[1]: 16, f"{names[0]}-markers": 1}.items()
        lines = [
            *map(
                json.loads,
                cli("control", "--user", user, "--stream", names[0], "--seconds", 3.5, "--json").splitlines(),
            )
        ]
        assert set(lines[0]) >= {"time_s", "probabilities", "command"}
    finally:
        for sender in senders:
            sender.terminate()
            sender.communicate()


@pytest.fixture(scope="module")
def holding():
    raw = performed([Step("rest", 12), Step("left_hand", 100)], 4, skill=1)
    return microvolts(raw), raw.ch_names


class Watched(LiveLoop):
    def __init__(self, amplifier, profile):
        self.told = []
        super().__init__(SourceSpec(amplifier.name), self.told.append)
        self.handle(StartControl(profile))

    @property
    def decisions(self):
        return [message for message in self.told if isinstance(message, Decision)]

    def run_until(self, condition):
        until(condition, step=self.step)

    def run_until_commanding(self):
        count = len(self.decisions)
        self.run_until(lambda: len(self.decisions) > count and self.decisions[-1].command == "left_hand")


def test_a_restarted_sender_is_picked_up_only_with_the_right_channels(holding, profile):
    samples, names = holding
    with Amplifier(samples, names) as amplifier:
        loop = Watched(amplifier, profile)
        loop.run_until_commanding()
    loop.run_until(lambda: loop.status.link is Link.LOST)
    assert loop.decisions[-1].command is None
    count = len(loop.decisions)
    with Amplifier(samples[:, :8], names[:8], name=amplifier.name):
        loop.run_until(lambda: "lacks the channels" in loop.status.reason)
    assert len(loop.decisions) == count
    with Amplifier(samples[:, ::-1], names[::-1], name=amplifier.name):
        loop.run_until_commanding()
    loop.close()
    assert loop.decisions[count].signal == "settling"


@pytest.mark.parametrize("jump_s", [1000, -1000])
def test_clock_jumps_are_survived(holding, profile, jump_s):
    offset = [0]
    with Amplifier(*holding, stamp=lambda stamps: stamps + offset[0]) as amplifier:
        loop = Watched(amplifier, profile)
        loop.run_until_commanding()
        offset[0] = jump_s
        jumped_s = amplifier.sent / 250
        loop.run_until(lambda: loop.decisions[-1].time_s > jumped_s + 3)
        loop.run_until_commanding()
    loop.close()
    assert {decision.command for decision in loop.decisions if decision.time_s > jumped_s} <= {"left_hand", None}


def test_a_streams_own_markers_are_no_cues_while_the_program_gives_its_own(holding, profile, tmp_path):
    name = unique_name()
    outlet = pylsl.StreamOutlet(pylsl.StreamInfo(f"{name}-markers", "Markers", 1, 0, "string", name))
    told = []

    def texts():
        return [marker.text for chunk in told if isinstance(chunk, Chunk) for marker in chunk.markers]

    with Amplifier(*holding, name=name, speed=1) as amplifier:
        loop = LiveLoop(SourceSpec(amplifier.name, markers=f"{name}-markers"), told.append)
        loop.handle(StartCalibration(tmp_path, profile.paradigm))
        loop.mark("left_hand")
        outlet.push_sample(["right_hand"])
        until(lambda: len(texts()) == 2, step=loop.step)
        loop.close()
    assert sorted(texts()) == ["bci-app:stream-marker right_hand", "left_hand"]
