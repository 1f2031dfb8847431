"""The commands that follow a stream: how soon they start, and what they use while they run."""

import os
import subprocess
import time
import uuid
from pathlib import Path

import psutil

from bci_app.acquisition.lsl.library import open_outlet
from bci_app.calibration.profiles.store import UserStore

from .inputs import profile_for, simulated_microvolts
from .latency import FRAME_S
from .timing import PROGRAM

# Channels and rate. Each has about twelve times the samples of the one before.
_STREAMS = ((3, 125.0), (22, 250.0), (64, 1000.0))
_SECONDS = 30
_WARM_UP_S = 3


def live_commands():
    """Yield a Markdown row for each: the wait until it reads the stream, its share of a core, and its memory."""
    folder = Path(os.environ["BCI_APP_HOME"]) / "recordings"
    commands = {
        "`record`": lambda user: ["record", "--out", folder],
        "`practice`": lambda user: ["practice", "--user", user],
        "`ask`, 2 options": lambda user: ["ask", "--user", user, "Well?", "yes", "no"],
        "`ask`, 1,000 options": lambda user: ["ask", "--user", user, "Which?", *range(1000)],
    }
    for work, command in commands.items():
        cells = [_followed(command, *stream) for stream in _STREAMS]
        yield f"| {work}: 3, 22 and 64 channels at 125, 250 and 1,000 Hz | {' | '.join(cells)} |"


def _followed(command, channel_count, rate_hz):
    name = f"bench-{uuid.uuid4().hex[:8]}"
    UserStore(name).save(profile_for(channel_count))
    channels, samples = simulated_microvolts(_WARM_UP_S + _SECONDS, channel_count, rate_hz)
    outlet = open_outlet(name, "EEG", channels, rate_hz)
    warm_count = round(_WARM_UP_S * rate_hz)
    arguments = [str(argument) for argument in (*PROGRAM, *command(name), "--stream", name)]
    launched = time.perf_counter()
    with psutil.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            assert outlet.wait_for_consumers(90), "the command never connected"
            wait_s = time.perf_counter() - launched
            _feed(outlet, samples[:warm_count], rate_hz)
            family = [process, *process.children()]
            for member in family:
                member.cpu_percent()
            _feed(outlet, samples[warm_count:], rate_hz)
            assert process.poll() is None, "the command ended early"
            cpu_percent = sum(member.cpu_percent() for member in family)
            megabytes = sum(member.memory_info().rss for member in family) / 1e6
        finally:
            process.terminate()
    return f"{wait_s:.1f} s, {cpu_percent:.1f}%, {megabytes:.0f} MB"


def _feed(outlet, samples, rate_hz):
    step = round(FRAME_S * rate_hz)
    started = time.perf_counter()
    for first in range(0, len(samples), step):
        time.sleep(max(0, started + first / rate_hz - time.perf_counter()))
        outlet.push_chunk(samples[first : first + step])
