"""Pretraining the benchmark's base models. Delete a base's file in the cache to have it trained again."""

from functools import cache

from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.training.population import load_run
from bci_app.calibration.training.pretraining import STEPS, pretrain
from bci_app.offline.evaluation.folds import outside_fold

from .data import GRAZ_PEOPLE, MONTAGES, base_path, files, graz_day, people


@cache
def physionet_runs():
    """Return (person, run, what pretraining reads) for all of PhysioNet."""
    return [(person, run, load_run(Recording(path))) for (person, run), path in files().items()]


def train_fold(fold, montage=None):
    """Train a base on the people outside a fold, for every montage or for one."""
    path = base_path(f"{fold}-{montage}" if montage else fold)
    if path.exists():
        return
    teachers = outside_fold(fold, people())
    runs = [run for person, _, run in physionet_runs() if person in teachers]
    # With a quarter of the steps, a base for one montage still sees it more often than ours does.
    steps = STEPS // 4 if montage else STEPS
    pretrain(runs, steps=steps, channels=MONTAGES.get(montage)).save(path)


@cache
def graz_runs():
    """Return what pretraining reads of every day of 2b."""
    return [load_run(Recording(graz_day(person, day)), str(person)) for person in GRAZ_PEOPLE for day in range(1, 6)]


def train_graz(person):
    """Train a base on the other eight people of 2b."""
    path = base_path(f"2b-{person}")
    if not path.exists():
        runs = [run for run in graz_runs() if run.person != str(person)]
        pretrain(runs, steps=STEPS // 3, channels=MONTAGES["3"]).save(path)
