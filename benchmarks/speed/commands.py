"""Whole commands, as a user waits for them."""

import json
import os
import sys
from pathlib import Path

import numpy as np

import bci_app
from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.profiles.store import UserStore

from ..calibration.data import graz_day
from .inputs import GRAZ_CLASSES, profile_for, saved, simulated
from .timing import PROGRAM, Row, output, seconds, side_by_side

_RECIPE = [sys.executable, Path(__file__).with_name("stock_recipe.py")]
_FIRST_PAINT = """
import os
from bci_app.cli import main
from bci_app.gui.main_window import MainWindow
MainWindow._start_up = lambda self: None
MainWindow.paintEvent = lambda self, event: os._exit(0)
main([])
"""
_MEASURED = """
import sys
from bci_app.cli import main
assert not main(sys.argv[1:])
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def _folder():
    return Path(os.environ["BCI_APP_HOME"])


def start_up():
    works = {
        "`--help`": [*PROGRAM, "--help"],
        "`streams`": [*PROGRAM, "streams"],
        "The window's first paint": [sys.executable, "-c", _FIRST_PAINT],
    }
    commands = [[sys.executable, "-c", "import braindecode"], *works.values()]
    theirs, *ours = side_by_side(*(lambda command=command: output(*command) for command in commands), rounds=3)
    for work, time_ms in zip(works, ours, strict=True):
        yield Row(work, "`import braindecode`", theirs / 1000, time_ms / 1000, "s", 3)


def whole_command():
    files = [
        saved(simulated(288, classes=GRAZ_CLASSES, seed=seed, skill=0.3), _folder() / f"day{seed}_raw.fif")
        for seed in (1, 2)
    ]
    theirs, ours = (
        seconds(lambda: output(*_RECIPE, *files)),
        seconds(lambda: output(*PROGRAM, "replay", *files, "--split")),
    )
    yield Row(
        "Calibrate on 288 trials and score another file, whole command",
        "braindecode's tutorial recipe",
        theirs,
        ours,
        "s",
        10,
    )


def accuracy():
    """The same two commands on real EEG: 2b, days 1 to 3 against days 4 and 5. Needs BCI_APP_TEST_DATA."""
    scores = []
    for person in range(1, 10) if "BCI_APP_TEST_DATA" in os.environ else ():
        days = [
            str(saved(Recording(graz_day(person, day)).raw, _folder() / f"B0{person}0{day}_raw.fif"))
            for day in range(1, 6)
        ]
        ours = bci_app.replay(days[3:], bci_app.calibrate(days[:3])).accuracy
        scores.append((float(output(*_RECIPE, ",".join(days[:3]), ",".join(days[3:]))), ours))
    if scores:
        yield Row(
            "Errors of those two on 2b", "braindecode's tutorial recipe", *100 * (1 - np.mean(scores, axis=0)), "%", 1
        )


def scaling():
    """Yield a Markdown row for each command: tiny, usual and ten times the usual input."""
    UserStore("22").save(profile_for(22))

    def cell(*arguments):
        lines = []
        time_s = seconds(lambda: lines.extend(output(sys.executable, "-c", _MEASURED, *arguments).splitlines()))
        return f"{time_s:.1f} s, {int(lines[-1]) / 1024:.0f} MB"

    def row(work, cells):
        return f"| {work} | {' | '.join(cells)} |"

    files = [saved(simulated(count), _folder() / f"{count}_raw.fif") for count in (4, 300, 3000, 3360)]
    yield row("`calibrate`: 4, 300 and 3,000 trials", [cell("calibrate", "--user", f.stem, f) for f in files[:3]])
    lengths = files[0], files[1], files[3]
    yield row("`replay`: 40 s, 38 minutes and 7 hours", [cell("replay", "--user", "22", f) for f in lengths])
    yield row(
        "The same with `--report` and `--csv`",
        [cell("replay", "--user", "22", f, "--report", f"{f}.html", "--csv", f"{f}.csv") for f in lengths],
    )
    yield row("The same in the window, until drawn", [_in_window("replay", f) for f in lengths])
    wide = {count: saved(simulated(40, count), _folder() / f"{count}-channels_raw.fif") for count in (3, 22, 256)}
    yield row(
        "`calibrate` on 40 trials: 3, 22 and 256 channels",
        [cell("calibrate", "--user", f.stem, f) for f in wide.values()],
    )
    yield row("`replay` of those 5 minutes", [cell("replay", "--user", f.stem, f) for f in wide.values()])
    yield row("`export` of those profiles", [cell("export", "--user", f.stem, f"{f}.onnx") for f in wide.values()])
    listed, shown = [], []
    for count in (8, 20, 200):
        for number in range(len(json.loads(output(*PROGRAM, "profiles", "--json"))), count):
            UserStore(f"person {number}").save(profile_for(22))
        listed.append(cell("profiles"))
        shown.append(_in_window("people"))
    yield row("`profiles`: 8, 20 and 200 people", listed)
    yield row("Visiting all five screens with those", shown)


def _in_window(*arguments):
    return f"{float(output(sys.executable, '-m', 'benchmarks.speed.window', *arguments)):.2f} s"
