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
from bci_app.calibration.evidence import FRAME_S
from bci_app.calibration.profiles.store import UserStore

from .inputs import profile_for, simulated
from .timing import PROGRAM, Row

_WARM_UP = 80


@dataclass
class Measured:
    delays_ms: np.ndarray
    cpu_percent: float
    sent: int
    report: dict


def measure(command, channel_count, rate_hz, seconds):
    """Each push holds one decision's worth of samples. `command` takes the stream's and the user's names."""
    name, raw, step = f"bench-{uuid.uuid4().hex[:8]}", simulated(8, channel_count, rate_hz), round(FRAME_S * rate_hz)
    UserStore(name).save(profile_for(channel_count))
    samples = np.ascontiguousarray(raw.get_data(units="uV").T, np.float32)
    outlet, inlet = open_outlet(name, "EEG", raw.ch_names, rate_hz), None
    finder, delays, count = pylsl.ContinuousResolver("name", "bci-app-probabilities"), [], 0
    with subprocess.Popen(
        [*map(str, command(name))], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        assert outlet.wait_for_consumers(90)
        time.sleep(0.2)
        started = time.perf_counter()
        while len(delays) < seconds / FRAME_S:
            assert process.poll() is None
            time.sleep(max(0, started + count * FRAME_S - time.perf_counter()))
            if inlet is None and finder.results():
                inlet = pylsl.StreamInlet(finder.results()[0])
                inlet.open_stream(5)
            if inlet:
                inlet.flush()
            piece = samples.take(np.arange(count * step, (count + 1) * step), axis=0, mode="wrap")
            pushed, count = time.perf_counter(), count + 1
            outlet.push_chunk(piece)
            if count == _WARM_UP:
                cpu_s, cpu_from = sum(psutil.Process(process.pid).cpu_times()[:2]), pushed
            if inlet and count > _WARM_UP:
                inlet.pull_sample(1)
                delays.append(1000 * (time.perf_counter() - pushed))
        cpu = 100 * (sum(psutil.Process(process.pid).cpu_times()[:2]) - cpu_s) / (time.perf_counter() - cpu_from)
        report = json.loads(process.stdout.readline()) if "benchmarks.speed.window" in process.args else {}
        process.terminate()
    return Measured(np.array(delays), cpu, count * step, report)


def control(name):
    return [*PROGRAM, "control", "--user", name, "--stream", name, "--lsl"]


def in_window(seconds, *options):
    return lambda name: [sys.executable, "-m", "benchmarks.speed.window", "live", name, name, seconds, *options]


def live(seconds=25):
    def peer(kind):
        return measure(
            lambda name: [sys.executable, "-m", "benchmarks.speed.peer_loop", name, kind], 22, 250.0, seconds
        )

    relay, theirs, ours = peer("relay"), peer("braindecode"), measure(control, 22, 250.0, seconds)
    against = "mne-lsl and braindecode"
    for name, share in (("median", 50), ("99th percentile", 99)):
        floor, *delays = (np.percentile(each.delays_ms, share) for each in (relay, theirs, ours))
        yield Row(f"Delay beyond a bare relay's {floor:.2f} ms, {name}", against, *(d - floor for d in delays), "ms", 3)
    yield Row(
        f"CPU at 17 decisions a second (the relay takes {relay.cpu_percent:.1f}%)",
        against,
        theirs.cpu_percent,
        ours.cpu_percent,
        "%",
        5,
    )


def under_load(seconds=25):
    idle, busy = measure(control, 64, 1000.0, seconds), measure(in_window(seconds, "train"), 64, 1000.0, seconds)
    calm, loaded = (np.percentile(each.delays_ms, 99) for each in (idle, busy))
    work = "Delay while fine-tuning and painting 64 channels"
    yield Row(f"{work}, 99th percentile", "itself when idle", calm, loaded, "ms", calm / max(2 * calm, 5))
    yield Row("Time per frame meanwhile", "30 frames a second", 1000 / 30, 1000 / busy.report["frames_per_s"], "ms", 1)
