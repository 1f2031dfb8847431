"""EEGNet and ATCNet from braindecode, from scratch, with the same re-centring as the other peers."""

import time

import numpy as np

from bci_app.offline.evaluation.deep_peers import MAX_EPOCHS, deep_predictions

from .peers import calibration_trials, scored_trials
from .splits import DATA_SETS, result_row

# Raise this when the method changes, so that the kept results are computed again.
VERSION = 2

# Ten trials leave two to choose the epoch on, which is too few.
TRIAL_COUNTS = (30, 80, 360)

BUDGET = (
    f"EEGNet trains for at most {MAX_EPOCHS['EEGNet']} epochs and ATCNet for {MAX_EPOCHS['ATCNet']}, at 62.5 Hz, "
    "with one seed and no tuning, and each keeps its best epoch on a fifth of the calibration. "
    "That is a small budget, and longer training may score higher."
)


def score_person(data_set, person, count):
    """Return a row for each split and network, with the CPU time that it took."""
    rows = []
    for split in DATA_SETS[data_set].splits(person):
        own = calibration_trials(split, count)
        test = scored_trials(split)
        for name in MAX_EPOCHS:
            started_s = time.process_time()
            accuracy = np.mean(deep_predictions(name, own, test) == test.labels)
            cpu_s = time.process_time() - started_s
            rows.append(result_row(data_set, split, count, name, accuracy, len(test), cpu_s=cpu_s))
    return rows
