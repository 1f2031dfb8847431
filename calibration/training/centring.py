"""The mean features of imagery and of rest, from which the network's offsets follow."""

from collections.abc import Mapping, Sequence

import numpy as np

from bci_app.acquisition.markers import REST
from bci_app.calibration.training.tuned import TunedPart
from bci_app.models.shallow.frozen import FrozenNetwork
from bci_app.models.stream.filtering import Samples

# What the centres of a base model or an earlier sitting are worth, in trials.
_START_TRIALS = 10.0
# What a stretch of rest says about the centre of imagery, in trials, and how many are counted.
_REST_WEIGHT = 0.5
_MOST_RESTS = 10
# From this many stretches on, rest is centred on its median, which closed eyes do not drag.
_RESTS_FOR_MEDIAN = 5


def centres_of(features: Mapping[str, Sequence[Samples]], network: FrozenNetwork, start: TunedPart) -> Samples:
    """Return (2, filters): the centres of imagery and of rest, shrunk towards the start's where it has any.

    Parameters
    ----------
    features : mapping of str to sequence of ndarray, shape (frames, filters)
        The recent stretches of each class, and of rest.
    network : FrozenNetwork
        It gave the features. Its first filters were tuned from `start`'s.
    start : TunedPart
    """
    known = start.centres.shape[1]
    prior = np.tile(_log_gains(network), (2, 1))
    # What the prior is worth for each filter; next to nothing for new filters.
    worth = np.full(prior.shape[1], 1e-3)
    if start.centres.any():
        prior[:, :known] += start.centres - _log_gains(start.network)
        worth[:known] = _START_TRIALS

    means = {label: [frames.mean(axis=0) for frames in stretches] for label, stretches in features.items()}
    rests = means.pop(REST)
    rest_shift = np.zeros(prior.shape[1])
    if rests:
        typical = np.median(rests, axis=0) if len(rests) >= _RESTS_FOR_MEDIAN else np.mean(rests, axis=0)
        rest_shift = typical - prior[1]
    # Balanced over classes, and worth nothing until each has a trial.
    trials = 0.0
    imagery_shift = np.zeros(prior.shape[1])
    if means and all(means.values()):
        trials = len(means) ** 2 / sum(1 / len(each) for each in means.values())
        imagery_shift = np.mean([np.mean(each, axis=0) for each in means.values()], axis=0) - prior[0]
    # What sets this person apart shifts rest and imagery alike, so where their gap is known each informs the other.
    linked = worth / _START_TRIALS
    common = _REST_WEIGHT * min(len(rests), _MOST_RESTS) * (linked if trials else 1)
    imagery_shift = (trials * imagery_shift + common * rest_shift) / (trials + common + worth)
    rest_shift = (len(rests) * rest_shift + linked * imagery_shift) / (len(rests) + linked)
    return prior + np.array([imagery_shift, rest_shift])


def carried_centres(start: TunedPart, network: FrozenNetwork) -> Samples:
    """Return the start's centres as a network that was tuned from it would see them. Zeros, for none, stay zeros."""
    return start.centres + (_log_gains(network) - _log_gains(start.network)) * start.centres.any()


def _log_gains(network: FrozenNetwork) -> Samples:
    """Return each filter's log gain, which shifts its feature for imagery and rest alike."""
    return np.log(np.square(network.kernel).sum(axis=(0, 1)) * np.square(network.scale) + 1e-12)
