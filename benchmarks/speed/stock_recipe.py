"""braindecode's trial-wise tutorial recipe as a whole command: train on files, score others, print the accuracy.

It stops once the validation loss has not fallen for ten epochs, and restores its best weights.
Usage: stock_recipe TRAIN[,…] TEST[,…]
"""

import sys

import mne
import numpy as np
import torch
from braindecode.models import ShallowFBCSPNet
from braindecode.preprocessing import exponential_moving_standardize

from bci_app.offline.evaluation.deep_peers import trained

CLASSES = ["left_hand", "right_hand", "feet", "tongue"]


def trials(paths):
    """Return the standardised 4 s after each cue, and the class numbers, of files at 250 Hz between commas."""
    signals = []
    labels = []
    for path in paths.split(","):
        raw = mne.io.read_raw(path, preload=True).filter(4, 38, skip_by_annotation=())
        data = exponential_moving_standardize(raw.get_data(units="uV"), factor_new=1e-3, init_block_size=1000)
        for cue in raw.annotations:
            if cue["description"] in CLASSES:
                start = round(cue["onset"] * 250)
                signals.append(data[:, start : start + 1000])
                labels.append(CLASSES.index(cue["description"]))
    return np.array(signals, np.float32), np.array(labels)


if __name__ == "__main__":
    mne.set_log_level("error")
    torch.manual_seed(0)
    signals, labels = trials(sys.argv[1])
    network = ShallowFBCSPNet(signals.shape[1], len(set(labels)), signals.shape[2])
    classifier = trained(network, signals, labels, max_epochs=100, patience=10, batch_size=64, learning_rate=6.25e-4)
    print(classifier.score(*trials(sys.argv[2])))
