"""Whole commands, as a user waits for them."""

import json
import os
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

import bci_app
from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.profiles.store import UserStore

from ..calibration.data import GRAZ_PEOPLE, graz_day
from .inputs import GRAZ_CLASSES, profile_for, saved, simulated
from .timing import PROGRAM, Row, in_window, output, seconds, side_by_side

SCALING_HEADER = "| Work | Tiny | Usual | Ten times |\n| --- | --- | --- | --- |"
_RECIPE = [sys.executable, Path(__file__).with_name("stock_recipe.py")]
_RECIPE_NAME = "braindecode's tutorial recipe"
_FIRST_PAINT = """
import os
from bci_app.cli import main
from bci_app.gui.main_window import MainWindow
MainWindow._start_up = lambda self: None
MainWindow.paintEvent = lambda self, event: os._exit(0)
main([])
"""
_COMMAND = """
import sys
from bci_app.cli import main
assert not main(sys.argv[1:])
"""
_FIGURES = """
import sys
import bci_app
file = sys.argv[1]
from bci_app.calibration.profiles.store import UserStore
result = bci_app.replay(file, UserStore("22").load())
bci_app.Figures(result, file).save(f"{file}-figures")
"""
_PRINT_PEAK = 'print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])'


def start_up():
    """Yield how long the program takes to answer, beside importing braindecode alone."""
    works = {
        "`--help`": [*PROGRAM, "--help"],
        "`streams`": [*PROGRAM, "streams"],
        "The window's first paint": [sys.executable, "-c", _FIRST_PAINT],
    }
    commands = [[sys.executable, "-c", "import braindecode"], *works.values()]
    theirs_ms, *ours_ms = side_by_side(*(partial(output, *command) for command in commands), rounds=3)
    for work, time_ms in zip(works, ours_ms, strict=True):
        yield Row(work, "`import braindecode`", theirs_ms / 1000, time_ms / 1000, "s")


def whole_command():
    """Yield the time to calibrate on a file of 2a's size and score another, and the same for short files."""
    for count, classes in {288: GRAZ_CLASSES, 30: GRAZ_CLASSES[:2]}.items():
        days = [simulated(count, classes=classes, seed=seed, skill=0.3) for seed in (1, 2)]
        files = [saved(day, f"{count}-day{number}") for number, day in enumerate(days, 1)]
        theirs = seconds(partial(output, *_RECIPE, *files))
        ours = median(seconds(partial(output, *PROGRAM, "replay", *files, "--split")) for _ in range(3))
        yield Row(f"Calibrate on {count} trials and score another file, whole command", _RECIPE_NAME, theirs, ours, "s")


def accuracy():
    """Yield the errors of the same two on real EEG: 2b, days 1 to 3 against 4 and 5. Needs BCI_APP_TEST_DATA."""
    if "BCI_APP_TEST_DATA" not in os.environ:
        return
    theirs = []
    ours = []
    for person in GRAZ_PEOPLE:
        days = [str(saved(Recording(graz_day(person, day)).raw, f"B0{person}0{day}")) for day in range(1, 6)]
        theirs.append(float(output(*_RECIPE, ",".join(days[:3]), ",".join(days[3:]))))
        ours.append(bci_app.replay(days[3:], bci_app.calibrate(days[:3])).accuracy)
    yield Row("Errors of those two on 2b", _RECIPE_NAME, 100 * (1 - np.mean(theirs)), 100 * (1 - np.mean(ours)), "%")


def scaling():
    """Yield a Markdown row for each command: tiny, usual and ten times the usual input."""
    UserStore("22").save(profile_for(22))
    files = {count: saved(simulated(count), count) for count in (4, 300, 3000, 3360)}
    cells = [_measured("calibrate", "--user", files[count].stem, files[count]) for count in (4, 300, 3000)]
    yield _row("`calibrate`: 4, 300 and 3,000 trials", cells)

    lengths = [files[count] for count in (4, 300, 3360)]
    replay = partial(_measured, "replay", "--user", "22")
    yield _row("`replay`: 40 s, 38 minutes and 7 hours", [replay(file) for file in lengths])
    cells = [replay(file, "--report", f"{file}.html", "--csv", f"{file}.csv") for file in lengths]
    yield _row("The same with `--report` and `--csv`", cells)
    yield _row("The same in the window, until drawn", [_in_window("replay", file) for file in lengths])

    yield _row("`info` on those", [_measured("info", file) for file in lengths])
    yield _row("`Figures.save` of those", [_measured_code(_FIGURES, file) for file in lengths])
    against = ("--against", "csp,tangent", "--jobs", 1, "--out")
    files[40] = saved(simulated(40), 40)
    cells = [_measured("evaluate", files[count], *against, f"{files[count]}-scores") for count in (40, 300, 3000)]
    yield _row("`evaluate --against csp,tangent`: 40, 300 and 3,000 trials", cells)

    widths = [saved(simulated(40, count), f"{count}-channels") for count in (3, 22, 256)]
    cells = [_measured("calibrate", "--user", file.stem, file) for file in widths]
    yield _row("`calibrate` on 40 trials: 3, 22 and 256 channels", cells)
    yield _row("`replay` of those 5 minutes", [_measured("replay", "--user", file.stem, file) for file in widths])
    cells = [_measured("export", "--user", file.stem, f"{file}.onnx") for file in widths]
    yield _row("`export` of those profiles", cells)

    listed = []
    shown = []
    for count in (8, 20, 200):
        stored = len(json.loads(output(*PROGRAM, "profiles", "--json")))
        for number in range(stored, count):
            UserStore(f"person {number}").save(profile_for(22))
        listed.append(_measured("profiles"))
        shown.append(_in_window("people"))
    yield _row("`profiles`: 8, 20 and 200 people", listed)
    yield _row("Visiting every screen with those", shown)


def _row(work, cells):
    return f"| {work} | {' | '.join(cells)} |"


def _measured(*arguments):
    """Run a command, and return its time and peak memory."""
    return _measured_code(_COMMAND, *arguments)


def _measured_code(code, *arguments):
    started = time.perf_counter()
    kilobytes = int(output(sys.executable, "-c", code + _PRINT_PEAK, *arguments).splitlines()[-1])
    return f"{time.perf_counter() - started:.1f} s, {kilobytes / 1024:.0f} MB"


def _in_window(*arguments):
    return f"{in_window(*arguments):.2f} s"
