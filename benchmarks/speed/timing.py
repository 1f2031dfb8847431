"""Fair timing, and the shared form of a result."""

import subprocess
import sys
import time
from dataclasses import dataclass
from statistics import median

PROGRAM = [sys.executable, "-m", "bci_app"]
HEADER = "| Work | Peer | Peer's | Ours | Ratio |\n| --- | --- | --- | --- | --- |"


@dataclass(frozen=True)
class Row:
    """One measurement beside its peer's, in the same unit. Less is better."""

    work: str
    peer: str
    theirs: float
    ours: float
    unit: str

    def __str__(self):
        figures = " | ".join(f"{float(f'{value:.3g}'):g} {self.unit}" for value in (self.theirs, self.ours))
        return f"| {self.work} | {self.peer} | {figures} | {self.theirs / self.ours:.2f}× |"


def seconds(work):
    """Return how long one call of `work` takes."""
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def side_by_side(*works, rounds=5, round_s=0.15):
    """Return each one's median milliseconds, in alternating rounds so that all meet the same machine."""
    repeats = [max(1, int(round_s / min(seconds(work), seconds(work)))) for work in works]
    times = [[] for _ in works]
    for _ in range(rounds):
        for work, count, kept in zip(works, repeats, times, strict=True):
            kept += [seconds(work) for _ in range(count)]
    return [1000 * median(kept) for kept in times]


def output(*command):
    """Run a command, and return what it prints."""
    return subprocess.run([*map(str, command)], capture_output=True, text=True, check=True).stdout


def in_window(*arguments):
    """Return the seconds that the window takes for something; see `window` for the arguments."""
    return float(output(sys.executable, "-m", "benchmarks.speed.window", *arguments))
