"""EEGNet and ATCNet from braindecode, from scratch, with the same re-centring as the other peers."""

import time
import warnings

import numpy as np
import torch

from bci_app.offline.evaluation.peers import SHRINKAGE, WINDOW_S
from bci_app.offline.evaluation.recentring import calibration_whiteners, following_whiteners, shrunk

from .peers import calibration_trials, scored_trials
from .splits import DATA_SETS, result_row

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "Montage name", FutureWarning)  # from models that are not used here
    from braindecode.models import ATCNet, EEGNet

    from bci_app.offline.evaluation.deep_peers import trained

# Raise this when the method changes, so that the kept results are computed again.
VERSION = 2

# Ten trials leave two to choose the epoch on, which is too few.
TRIAL_COUNTS = (30, 80, 360)
# Every fourth sample of 250 Hz still holds the 8 to 30 Hz band, and makes training four times cheaper.
_DECIMATION = 4
MAX_EPOCHS = {"EEGNet": 150, "ATCNet": 100}
_PATIENCE = 40
_BATCH_SIZE = 32
_LEARNING_RATE = 3e-3

BUDGET = (
    f"EEGNet trains for at most {MAX_EPOCHS['EEGNet']} epochs and ATCNet for {MAX_EPOCHS['ATCNet']}, at 62.5 Hz, "
    "with one seed and no tuning, and each keeps its best epoch on a fifth of the calibration. "
    "That is a small budget, and longer training may score higher."
)


def _network(name, channels, length):
    """Kernels and pools span the same time as braindecode's defaults do at 128 and 250 Hz."""
    if name == "EEGNet":
        # At the default momentum of 0.01, a few trials give too few steps for the norms' statistics to settle.
        return EEGNet(channels, 2, length, kernel_length=32, pool1_kernel_size=2, batch_norm_momentum=0.1)
    return ATCNet(channels, 2, n_times=length, conv_block_kernel_length_1=16, conv_block_pool_size_1=2)


def score_person(data_set, person, count):
    """Return a row for each split and network, with the CPU time that it took."""
    rows = []
    for split in DATA_SETS[data_set].splits(person):
        own = calibration_trials(split, count)
        test = scored_trials(split)
        own_covariances = shrunk(own.covariances(*WINDOW_S), SHRINKAGE)
        test_covariances = shrunk(test.covariances(*WINDOW_S), SHRINKAGE)
        seen = calibration_whiteners(own_covariances) @ own.between(*WINDOW_S)[:, :, ::_DECIMATION]
        unseen = following_whiteners(own_covariances, test_covariances) @ test.between(*WINDOW_S)[:, :, ::_DECIMATION]
        classes, targets = np.unique(own.labels, return_inverse=True)
        for name, max_epochs in MAX_EPOCHS.items():
            started_s = time.process_time()
            torch.manual_seed(0)
            classifier = trained(
                _network(name, *seen.shape[1:]),
                seen,
                targets,
                max_epochs=max_epochs,
                patience=_PATIENCE,
                batch_size=_BATCH_SIZE,
                learning_rate=_LEARNING_RATE,
            )
            accuracy = np.mean(classes[classifier.predict(unseen.astype(np.float32))] == test.labels)
            cpu_s = time.process_time() - started_s
            rows.append(result_row(data_set, split, count, name, accuracy, len(test), cpu_s=cpu_s))
    return rows
