"""braindecode's networks, trained from scratch as its tutorials train them, re-centred as the other peers are."""

import warnings
from difflib import get_close_matches

import numpy as np
import torch
from numpy.typing import NDArray

from bci_app.acquisition.chunks import Samples
from bci_app.calibration.training.torch_network import seeded_torch
from bci_app.errors import BciError, CalibrationError
from bci_app.offline.evaluation.peers import SHRINKAGE, WINDOW_S, Labels
from bci_app.offline.evaluation.recentring import calibration_whiteners, following_whiteners, shrunk
from bci_app.offline.evaluation.trial_arrays import Trials

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "Montage name", FutureWarning)  # from models that are not used here
    from braindecode import EEGClassifier
    from braindecode.models.util import models_dict
    from skorch.callbacks import EarlyStopping, LRScheduler
    from skorch.dataset import ValidSplit

MAX_EPOCHS = {"EEGNet": 150, "ATCNet": 100}
_USUAL_MAX_EPOCHS = 100
_PATIENCE = 40
_BATCH_SIZE = 32
_LEARNING_RATE = 3e-3
# One trial in five is held out to choose the epoch.
_VALIDATION_FOLDS = 5

# This rate still holds the 8 to 30 Hz band, and makes training on 250 Hz four times cheaper.
_LOW_RATE_HZ = 62.5
# At that rate, these kernels and pools span the same time as braindecode's defaults do at 128 and 250 Hz.
_AT_THE_LOW_RATE: dict[str, dict[str, float]] = {
    # At the default momentum of 0.01, a few trials give too few steps for the norms' statistics to settle.
    "EEGNet": {"kernel_length": 32, "pool1_kernel_size": 2, "batch_norm_momentum": 0.1},
    "ATCNet": {"conv_block_kernel_length_1": 16, "conv_block_pool_size_1": 2},
}


def model_name(text: str) -> str:
    """Return braindecode's own spelling of a model's name, or raise a `BciError` that offers the nearest."""
    names = {name.lower(): name for name in models_dict}
    if text.lower() in names:
        return names[text.lower()]
    nearest = [names[name] for name in get_close_matches(text.lower(), names)] or ["EEGNet"]
    raise BciError(f"'{text}' is not csp, tangent or the name of a braindecode model, such as {' or '.join(nearest)}.")


def deep_predictions(name: str, own: Trials, test: Trials, seed: int = 0, max_epochs: int | None = None) -> Labels:
    """Train a braindecode model on a person's own trials, and predict the test trials.

    Parameters
    ----------
    name : str
        As `model_name` gives it. All but EEGNet and ATCNet keep their defaults, and the trials' own rate.
    own, test : Trials
        The test's labels are not read.
    seed : int
    max_epochs : int, optional

    Returns
    -------
    array of shape (test trials,)
    """
    classes, targets, counts = np.unique(own.labels, return_inverse=True, return_counts=True)
    if len(classes) < 2 or counts.min() < _VALIDATION_FOLDS:
        raise CalibrationError(f"{name} needs {_VALIDATION_FOLDS} or more trials of each class to train on.")
    step = max(1, int(own.rate_hz // _LOW_RATE_HZ)) if name in _AT_THE_LOW_RATE else 1
    own_covariances = shrunk(own.covariances(*WINDOW_S), SHRINKAGE)
    test_covariances = shrunk(test.covariances(*WINDOW_S), SHRINKAGE)
    seen = calibration_whiteners(own_covariances) @ own.between(*WINDOW_S)[:, :, ::step]
    unseen = following_whiteners(own_covariances, test_covariances) @ test.between(*WINDOW_S)[:, :, ::step]
    _, channel_count, length = seen.shape
    options = _AT_THE_LOW_RATE.get(name, {"sfreq": own.rate_hz})
    try:
        with seeded_torch(seed):
            network = models_dict[name](n_chans=channel_count, n_outputs=len(classes), n_times=length, **options)
            classifier = trained(
                network,
                seen,
                targets,
                max_epochs=max_epochs or MAX_EPOCHS.get(name, _USUAL_MAX_EPOCHS),
                patience=_PATIENCE,
                batch_size=_BATCH_SIZE,
                learning_rate=_LEARNING_RATE,
            )
            return classes[classifier.predict(unseen.astype(np.float32))]
    except (AssertionError, ImportError, OSError, RuntimeError, TypeError, ValueError) as error:
        # Some models are made for sleep, or for one montage, and each says so in its own way.
        reason = str(error).partition("\n")[0].rstrip(".")
        shape = f"{channel_count} channels and {length} samples"
        raise CalibrationError(f"braindecode's {name} cannot be trained on {shape}: {reason:.160}.") from error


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
            LRScheduler("CosineAnnealingLR", T_max=max(1, max_epochs - 1)),
            EarlyStopping("valid_loss", patience=patience, load_best=True, sink=lambda message: None),
        ],
        verbose=0,
    )
    return classifier.fit(signals.astype(np.float32), targets)
