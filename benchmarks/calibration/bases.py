"""Pretraining the benchmark's base models."""

from functools import cache

from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.training.pretraining import STEPS, load_run, pretrain

from .data import FOLDS, MONTAGES, base_path, files, graz_day


@cache
def physionet_runs():
    return [(person, run, load_run(Recording(path))) for (person, run), path in files().items()]


def train_fold(fold, montage=None):
    """With one montage to learn, a base needs fewer steps: it still sees that montage more often than ours does."""
    path = base_path(f"{fold}" + (f"-{montage}" if montage else ""))
    if not path.exists():
        runs = [run for person, _, run in physionet_runs() if person % FOLDS != fold]
        pretrain(runs, steps=STEPS // 4 if montage else STEPS, channels=MONTAGES.get(montage)).save(path)


@cache
def graz_runs():
    return [load_run(Recording(graz_day(person, day)), str(person)) for person in range(1, 10) for day in range(1, 6)]


def train_graz(person):
    if not (path := base_path(f"2b-{person}")).exists():
        runs = [run for run in graz_runs() if run.person != str(person)]
        pretrain(runs, steps=STEPS // 3, channels=MONTAGES["3"]).save(path)
