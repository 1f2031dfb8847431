"""From a sample pushed to its decision received, over real LSL."""

import json
import subprocess
import sys
import time
import uuid
from dataclasses import dataclass

import numpy as np
import psutil
import pylsl

from bci_app.acquisition.lsl.library import open_outlet
from bci_app.calibration.profiles.store import UserStore
from bci_app.models.shallow.geometry import Geometry
from bci_app.models.stream.filtering import RATE_HZ

from .inputs import profile_for, simulated_microvolts
from .timing import PROGRAM, Row

# Decisions before the timing starts: enough to fill the first window and to find the output stream.
_WARM_UP = 80
# The signal repeats after this long. Practice would not learn from a repeat.
_LOOP_S = 120


@dataclass
class Measured:
    """Each decision's delay, the decoder's share of a core, the samples sent, and what the window reported."""

    delays_ms: np.ndarray
    cpu_percent: float
    sent: int
    report: dict


FRAME_S = Geometry().stride / RATE_HZ


def _cpu_s(process):
    times = psutil.Process(process.pid).cpu_times()
    return times.user + times.system


def measure(command, channel_count, rate_hz, seconds):
    """Feed a decoder in real time, one decision's worth of samples a push, and time each answer.

    `command` turns a name, which is both the stream's and the user's, into the decoder's command line.
    """
    name = f"bench-{uuid.uuid4().hex[:8]}"
    UserStore(name).save(profile_for(channel_count))
    channels, samples = simulated_microvolts(_LOOP_S, channel_count, rate_hz)
    step = round(FRAME_S * rate_hz)
    outlet = open_outlet(name, "EEG", channels, rate_hz)
    finder = pylsl.ContinuousResolver("name", "bci-app-probabilities")
    inlet = None
    delays_ms = []
    pushes = 0
    arguments = [str(argument) for argument in command(name)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            assert outlet.wait_for_consumers(90), "the decoder never connected"
            time.sleep(0.2)
            started = time.perf_counter()
            while len(delays_ms) < seconds / FRAME_S:
                assert process.poll() is None, "the decoder ended early"
                time.sleep(max(0, started + pushes * FRAME_S - time.perf_counter()))
                if inlet is None and finder.results():
                    inlet = pylsl.StreamInlet(finder.results()[0])
                    inlet.open_stream(5)
                if inlet:
                    inlet.flush()
                piece = samples.take(np.arange(pushes * step, (pushes + 1) * step), axis=0, mode="wrap")
                pushed = time.perf_counter()
                outlet.push_chunk(piece)
                pushes += 1
                if pushes == _WARM_UP:
                    warm_cpu_s = _cpu_s(process)
                    warm_since = pushed
                if inlet and pushes > _WARM_UP:
                    inlet.pull_sample(1)
                    delays_ms.append(1000 * (time.perf_counter() - pushed))
            cpu_percent = 100 * (_cpu_s(process) - warm_cpu_s) / (time.perf_counter() - warm_since)
            report = json.loads(process.stdout.readline()) if "benchmarks.speed.window" in arguments else {}
        finally:
            process.terminate()
    return Measured(np.array(delays_ms), cpu_percent, pushes * step, report)


def control(name):
    """Return the command line of our live control."""
    return [*PROGRAM, "control", "--user", name, "--stream", name, "--lsl"]


def in_window(seconds, *options):
    """Return a `command` for `measure` that decodes with the window open."""
    return lambda name: [sys.executable, "-m", "benchmarks.speed.window", "live", name, name, seconds, *options]


def _peer(kind):
    return lambda name: [sys.executable, "-m", "benchmarks.speed.peer_loop", name, kind]


def live(seconds=25):
    """Yield the delay and the CPU use of live control on 22 channels at 250 Hz."""
    relay = measure(_peer("relay"), 22, 250.0, seconds)
    theirs = measure(_peer("braindecode"), 22, 250.0, seconds)
    ours = measure(control, 22, 250.0, seconds)
    peer = "mne-lsl and braindecode"
    for name, percentile in {"median": 50, "99th percentile": 99}.items():
        floor, their_delay, our_delay = (np.percentile(each.delays_ms, percentile) for each in (relay, theirs, ours))
        yield Row(
            f"Delay beyond a bare relay's {floor:.2f} ms, {name}", peer, their_delay - floor, our_delay - floor, "ms"
        )
    work = f"CPU at 17 decisions a second (the relay takes {relay.cpu_percent:.1f}%)"
    yield Row(work, peer, theirs.cpu_percent, ours.cpu_percent, "%")


def under_load(seconds=90):
    """Yield the delay and the frame time on 64 channels at 1,000 Hz, while fine-tuning runs and the window paints."""
    idle = measure(control, 64, 1000.0, seconds)
    busy = measure(in_window(seconds, "train"), 64, 1000.0, seconds)
    practice = measure(in_window(seconds, "practice"), 64, 1000.0, seconds)
    assert practice.report["trials"], "practice learned from no trial"
    loads = {
        f"Delay during practice in the window, which learned from {practice.report['trials']} trials": practice,
        "Delay while fine-tuning without pause and painting 64 channels": busy,
    }
    for work, loaded in loads.items():
        delays_ms = (np.percentile(each.delays_ms, 99) for each in (idle, loaded))
        yield Row(f"{work}, 99th percentile", "control when idle", *delays_ms, "ms")
    yield Row("Time per frame meanwhile", "30 frames a second", 1000 / 30, 1000 / busy.report["frames_per_s"], "ms")
