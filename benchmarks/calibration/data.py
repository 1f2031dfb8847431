"""Finding and opening the real recordings, and the base models that never saw the person being scored."""

import os
import re
from functools import cache, lru_cache
from pathlib import Path

import mne
import numpy as np

from bci_app.acquisition.channels import PRESETS
from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.training.base_model import BaseModel
from bci_app.offline.evaluation.folds import fold_of

CACHE = Path(os.environ.get("BCI_APP_BENCHMARK_CACHE", Path(__file__).parent / "cache"))
MONTAGES = {"22": PRESETS["graz-2a"], "16": PRESETS["cyton-daisy"], "8": PRESETS["motor-8"], "3": PRESETS["motor-3"]}
HANDS = ("left_hand", "right_hand")

# openbci-team's files have 16 unlabelled columns, of which the first 11 were wired.
TEAM_CHANNELS = ("C3", "C4", "Cz", "FC1", "FC2", "FC5", "FC6", "CP1", "CP2", "CP5", "CP6")
_TEAM_COLUMNS = 16
_TEAM_EVENTS = {"1": "rest", "2": "left_hand", "3": "right_hand"}

GRAZ_PEOPLE = tuple(range(1, 10))


def root():
    """Return the folder of real recordings."""
    if not os.environ.get("BCI_APP_TEST_DATA"):
        raise SystemExit("Set BCI_APP_TEST_DATA to the folder of recordings; docs/contributing.md describes it.")
    return Path(os.environ["BCI_APP_TEST_DATA"])


@cache
def files():
    """Return PhysioNet's files, keyed by (person, run)."""
    found = {}
    for path in sorted(root().rglob("S*.edf")):
        if match := re.fullmatch(r"S(\d{3})R(\d\d)", path.stem):
            found[int(match[1]), int(match[2])] = path
    return found


def people():
    """Return the numbers of PhysioNet's people."""
    return sorted({person for person, _ in files()})


@lru_cache(16)
def recording(person, run):
    """Return one PhysioNet run, in memory."""
    opened = Recording(files()[person, run])
    opened.raw.load_data(verbose="error")
    return opened


@lru_cache(32)
def team_recording(person, name):
    """Return one of openbci-team's runs, such as ``("A", "day2-run1")``. Its cued idle trials are ``rest``."""
    columns = [*TEAM_CHANNELS, *"-" * (_TEAM_COLUMNS - len(TEAM_CHANNELS))]
    return Recording(root() / "openbci-team" / person / f"{name}.xdf", events=_TEAM_EVENTS, rename_channels=columns)


def team_runs(person, pattern="*"):
    """Return the names of a person's runs in openbci-team that match `pattern`, in the order of recording."""
    return [path.stem for path in sorted((root() / "openbci-team" / person).glob(f"{pattern}.xdf"))]


def graz_sample():
    """Return BioSig's sample recording: 40 trials of left and right on four unnamed channels."""
    return Recording(root() / "user-files" / "graz.gdf")


def graz_day(person, day, order=(0, 1, 2)):
    """Return one day of BCI Competition IV 2b as Epochs. Another `order` puts the signals under the wrong names."""
    with np.load(next((root() / "bciciv2b").glob(f"B0{person}0{day}*.npz"))) as arrays:
        volts = arrays["tenths_uv"][:, list(order)] * 1e-7
        labels = arrays["label"].astype(int)
    events = np.column_stack([np.arange(len(labels)) * volts.shape[2], np.zeros_like(labels), labels])
    info = mne.create_info(list(MONTAGES["3"]), 250, "eeg")
    return mne.EpochsArray(volts, info, events, event_id={"left_hand": 1, "right_hand": 2}, verbose="error")


def base_path(name):
    """Return where the benchmark keeps the base model of this name."""
    return CACHE / f"base-{name}.safetensors"


def base_for(person, montage=None):
    """Return the base that was pretrained without this PhysioNet person's fold, for every montage or for one."""
    fold = fold_of(person, people())
    return BaseModel.load(base_path(f"{fold}-{montage}" if montage else fold))
