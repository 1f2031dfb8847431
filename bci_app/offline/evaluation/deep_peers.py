"""braindecode's networks, trained from scratch as its tutorials train them."""

import numpy as np
import torch
from braindecode import EEGClassifier
from numpy.typing import NDArray
from skorch.callbacks import EarlyStopping, LRScheduler
from skorch.dataset import ValidSplit

from bci_app.acquisition.chunks import Samples

# One trial in five is held out to choose the epoch.
_VALIDATION_FOLDS = 5


def trained(
    network: torch.nn.Module,
    signals: Samples,
    targets: NDArray[np.int_],
    *,
    max_epochs: int,
    patience: int,
    batch_size: int,
    learning_rate: float,
) -> EEGClassifier:
    """Train with AdamW on a cosine schedule, and restore the weights of the epoch with the lowest validation loss.

    Parameters
    ----------
    network : torch.nn.Module
    signals : array of shape (trials, channels, samples)
    targets : array of shape (trials,)
        Class numbers from 0.
    max_epochs, patience : int
        Training ends after `max_epochs`, or after `patience` epochs with no new best.
    batch_size : int
    learning_rate : float
    """
    classifier = EEGClassifier(
        network,
        criterion=torch.nn.CrossEntropyLoss,
        optimizer=torch.optim.AdamW,
        lr=learning_rate,
        optimizer__weight_decay=0,
        batch_size=batch_size,
        max_epochs=max_epochs,
        train_split=ValidSplit(_VALIDATION_FOLDS, stratified=True),
        iterator_train__drop_last=False,
        callbacks=[
            LRScheduler("CosineAnnealingLR", T_max=max_epochs - 1),
            EarlyStopping("valid_loss", patience=patience, load_best=True, sink=lambda message: None),
        ],
        verbose=0,
    )
    return classifier.fit(signals.astype(np.float32), targets)
