"""Records and saves a profile in forked children, kills each at a random moment, and prints what was left.

Usage: killing.py PROFILE COUNT
"""

import json
import multiprocessing
import random
import sys
import time

import mne

from bci_app.acquisition.chunks import Chunk
from bci_app.acquisition.sources import SourceSpec
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore
from bci_app.live.calibrating import StartCalibration
from bci_app.live.loop import LiveLoop


def record_and_save(store, profile, received):
    told = []
    loop = LiveLoop(SourceSpec(speed=100), told.append)
    loop.handle(StartCalibration(store.recordings, profile.paradigm))
    store.save(profile)
    while True:
        loop.mark("left_hand", 0)
        loop.step()
        received.value += sum(len(message.samples) for message in told if isinstance(message, Chunk))
        told.clear()
        for _ in range(3):
            store.save(profile)


if __name__ == "__main__":
    mne.set_log_level("error")
    profile = Profile.load(sys.argv[1])
    LiveLoop(SourceSpec(), lambda message: None).step()  # loads everything once, before forking
    context = multiprocessing.get_context("fork")
    rng = random.Random(0)
    for number in range(int(sys.argv[2])):
        store = UserStore(f"user {number}")
        received = context.Value("q", 0, lock=False)
        child = context.Process(target=record_and_save, args=(store, profile, received))
        child.start()
        while not received.value and child.is_alive():
            time.sleep(0.002)
        time.sleep(rng.uniform(0, 0.05))
        child.kill()
        child.join()
        kept = mne.io.read_raw(store.recorded()[0], preload=True).n_times
        profiles = [Profile.load(path) for path in store.history()]
        store.check_writable()
        print(json.dumps({"exit": child.exitcode, "lost": int(received.value - kept), "profiles": len(profiles)}))
