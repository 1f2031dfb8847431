"""64 channels at 1,000 Hz: over real LSL with the window open, and for hours at full speed.

Usage: python -m benchmarks.soak [--minutes 20] [--hours 8]
"""

import argparse
import os
import tempfile
import time

import numpy as np
import psutil

from bci_app.acquisition.chunks import Chunk, SourceInfo
from bci_app.live.live_decoder import LiveDecoder

from .speed.inputs import profile_for, simulated
from .speed.latency import in_window, measure

# A loop holds a whole number of alignment blocks, so every loop should decode alike.
_LOOP_S = 240
_CHUNK_S = 0.48


def over_lsl(minutes):
    """Print whether samples are lost, and whether delay or memory grows, with the window open."""
    result = measure(in_window(60 * minutes), 64, 1000.0, 60 * minutes)
    fifths = np.array_split(result.delays_ms, 5)
    first = np.percentile(fifths[0], [50, 99])
    last = np.percentile(fifths[-1], [50, 99])
    print(f"Over LSL for {minutes:g} minutes: {result.sent} samples sent, {result.report['samples']} received.")
    print(
        f"  Delay, median and 99th percentile: {first.round(2)} ms in the first fifth, {last.round(2)} ms in the last."
    )
    print(f"  Memory at a tenth, half and the end: {np.round(result.report['megabytes'])} MB.")
    print(f"  {result.report['frames_per_s']:.1f} frames a second.", flush=True)


def at_full_speed(hours):
    """Print whether the same signal costs and decodes the same after hours as at the start."""
    raw = simulated(34, 64, 1000.0)
    loop = np.ascontiguousarray(raw.get_data(units="uV").T[: _LOOP_S * 1000] + 50_000, np.float32)
    control = LiveDecoder(profile_for(64), SourceInfo("soak", tuple(raw.ch_names), 1000.0))
    loops = round(hours * 3600 / _LOOP_S)
    kept = []
    count = 0
    for number in range(loops):
        started = time.process_time()
        decisions = [d for piece in np.split(loop, round(_LOOP_S / _CHUNK_S)) for d in control.push(Chunk(piece))[1]]
        count += len(decisions)
        if number in (min(9, loops // 2), loops - 1):
            shares = np.array([decision.probabilities["left_hand"] for decision in decisions])
            kept.append((shares, time.process_time() - started, psutil.Process().memory_info().rss / 1e6))
    (early, early_s, early_mb), (late, late_s, late_mb) = kept
    print(f"{hours:g} hours at full speed: {count} decisions, the last at {decisions[-1].time_s:.2f} s.")
    print(f"  Early and last loop: {early_s:.2f} and {late_s:.2f} s of CPU, {early_mb:.0f} and {late_mb:.0f} MB.")
    print(f"  Their probabilities differ by at most {np.abs(early - late).max():.1e}.", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--hours", type=float, default=8)
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as os.environ["BCI_APP_HOME"]:
        for work, amount in ((at_full_speed, options.hours), (over_lsl, options.minutes)):
            if amount:
                work(amount)
