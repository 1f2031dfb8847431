"""The recordings, the folds, and the base models that never saw the person being scored."""

import os
import re
from functools import cache, lru_cache
from pathlib import Path

import mne
import numpy as np

from bci_app.acquisition.channels import PRESETS
from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.training.base_model import BaseModel

CACHE = Path(os.environ.get("BCI_APP_BENCHMARK_CACHE", Path(__file__).parent / "cache"))
FOLDS = 4
MONTAGES = {"22": PRESETS["graz-2a"], "16": PRESETS["cyton-daisy"], "8": PRESETS["motor-8"], "3": PRESETS["motor-3"]}
HANDS = ("left_hand", "right_hand")
TASKS = {
    "left against right": (HANDS, ((4,), (8,), (12,))),
    "both hands against feet": (("both_hands", "feet"), ((6,), (10,), (14,))),
    "left, right and feet": ((*HANDS, "feet"), ((4, 6), (8, 10), (12, 14))),
}


def root():
    return Path(os.environ["BCI_APP_TEST_DATA"])


@cache
def files():
    found = ((re.fullmatch(r"S(\d{3})R(\d\d)", path.stem), path) for path in sorted(root().rglob("*.edf")))
    return {(int(match[1]), int(match[2])): path for match, path in found if match}


def people():
    return sorted({person for person, _ in files()})


@lru_cache(16)
def recording(person, run):
    opened = Recording(files()[person, run])
    opened.raw.load_data(verbose="error")
    return opened


def cases(person, task):
    """Yield each montage that the person has, with calibration runs and test runs. Each run is tested in turn."""
    groups = TASKS[task][1]
    if all((person, run) in files() for group in groups for run in group):
        for montage, channels in MONTAGES.items():
            if set(channels) <= set(recording(person, groups[0][0]).info.channels):
                for test in groups:
                    yield montage, [run for group in groups if group != test for run in group], test


def first_cues(person, runs, classes, count):
    """How many cues to take from each run. PhysioNet cues feet in other runs than left and right."""
    feet = count // 3 if len(classes) == 3 else 0
    left, taken = {True: feet, False: count - feet}, {}
    for run in runs:
        separate = len(classes) == 3 and run % 4 == 2
        taken[run] = min(left[separate], sum(cue.label in classes for cue in recording(person, run).cues))
        left[separate] -= taken[run]
    return {run: count for run, count in taken.items() if count}


def base_path(name):
    return CACHE / f"base-{name}.safetensors"


def base_for(person, montage=None):
    return BaseModel.load(base_path(f"{person % FOLDS}" + (f"-{montage}" if montage else "")))


def graz_day(person, day, order=(0, 1, 2)):
    """One day of BCI Competition IV 2b as Epochs. Another `order` puts the signals under the wrong names."""
    with np.load(next((root() / "bciciv2b").glob(f"B0{person}0{day}*.npz"))) as arrays:
        volts, labels = arrays["tenths_uv"][:, list(order)] * 1e-7, arrays["label"].astype(int)
    events = np.column_stack([np.arange(len(labels)) * volts.shape[2], 0 * labels, labels])
    info = mne.create_info(list(MONTAGES["3"]), 250, "eeg")
    return mne.EpochsArray(volts, info, events, event_id={"left_hand": 1, "right_hand": 2}, verbose="error")
