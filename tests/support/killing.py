"""Calibrates and saves in forked children, kills each at a random moment, and prints what was left."""

import json
import multiprocessing
import random
import time

import mne

from bci_app.acquisition.chunks import Chunk
from bci_app.acquisition.files.recording import Cue
from bci_app.acquisition.sources import SourceSpec
from bci_app.calibration.calibrator import Calibrator
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.training.base_model import shipped_base
from bci_app.live.calibrating import StartCalibration
from bci_app.live.loop import LiveLoop


def calibrate(store, received):
    events = []
    loop = LiveLoop(SourceSpec(speed=100), events.append)
    calibrator = Calibrator(loop.status.info.channels, ["left_hand", "right_hand"], shipped_base())
    calibrator.begin(loop.status.info)
    calibrator.add_cues(Cue(1 + 1.6 * i, ("left_hand", "right_hand")[i % 2]) for i in range(99))
    loop.handle(StartCalibration(store.recordings, Paradigm.of(["left_hand", "right_hand"])))
    while True:
        loop.mark("left_hand", 0)
        loop.step()
        while events:
            if isinstance(event := events.pop(0), Chunk):
                received.value += len(event.samples)
                calibrator.push(event)
        if not calibrator.missing():
            profile = calibrator.profile()
            for _ in range(5):
                store.save(profile)


if __name__ == "__main__":
    mne.set_log_level("error")
    Calibrator(["C3", "C4"], ["left_hand", "right_hand"], shipped_base())  # loads everything once, before forking
    import torch

    import bci_app.models.ghn  # noqa: F401

    torch.optim.Adam([torch.zeros(1, requires_grad=True)]).step()
    context, rng = multiprocessing.get_context("fork"), random.Random(0)
    for number in range(100):
        store, received = UserStore(f"user {number}"), context.Value("q", 0, lock=False)
        child = context.Process(target=calibrate, args=(store, received))
        child.start()
        while not received.value and child.is_alive():
            time.sleep(0.002)
        time.sleep(rng.uniform(0, 0.3))
        child.kill()
        child.join()
        kept = mne.io.read_raw(next(store.recordings.glob("*.vhdr")), preload=True).n_times
        profiles = [Profile.load(path) for path in store.history()]
        store.check_writable()
        print(
            json.dumps({"exit": child.exitcode, "lost": int(received.value - kept), "profiles": len(profiles)}),
            flush=True,
        )
