"""The classical peers on every split, each with a grid of settings that the tables choose from."""

from functools import cache, lru_cache
from itertools import product

import numpy as np

from bci_app.acquisition.channels import have_positions
from bci_app.acquisition.files.recording import Recording
from bci_app.acquisition.markers import MOVEMENTS, REST
from bci_app.offline.evaluation.folds import fold_of, outside_fold
from bci_app.offline.evaluation.peers import SHRINKAGE, PooledTangentSpace, Recentred, csp_lda, tangent_space
from bci_app.offline.evaluation.recentring import RECENT_TRIALS
from bci_app.offline.evaluation.trial_arrays import Trials, cut_trials

from . import data
from .splits import DATA_SETS, result_row

# Raise this when the peers' method changes, so that their kept results are computed again.
VERSION = 2

CSP = "CSP + LDA"
TANGENT_SPACE = "tangent space"
POOLED = "pooled tangent space"

_WINDOWS_S = ((0.5, 4.0), (0.5, 3.0))
_SHRINKAGES = (SHRINKAGE, 2e-2)
# PhysioNet's runs are only 15 trials long, and there a shorter memory can serve a peer better.
_MEMORIES = (RECENT_TRIALS, 10)
_CSP_FILTERS = (2, 4, 6)
_STRENGTHS = (0.1, 1, 10)
_POOLED_STRENGTHS = (0.03, 0.2)
_OWN_WEIGHTS = (5, 30)
# These test a calibration whose starting point misleads, against peers that have none.
_FROM_SCRATCH_ONLY = ("mirrored", "shuffled")


@lru_cache(32)
def _trials(recording, channels, classes):
    return cut_trials(recording, channels, classes)


def calibration_trials(split, count):
    """Return a split's first `count` trials."""
    quotas = split.quotas(count) or [(split.earlier[0], 0)]
    return Trials.joined(_trials(recording, split.channels, split.classes)[:taken] for recording, taken in quotas)


def scored_trials(split):
    """Return a split's test trials. A peer's re-centring runs on from one test recording into the next."""
    return Trials.joined(_trials(recording, split.channels, split.classes) for recording in split.test)


@cache
def _pretraining_run(person, run):
    """The channels, the labels and each window's covariances of a run that our base models learn from."""
    recording = Recording(data.files()[person, run])
    trials = cut_trials(recording, recording.good_channels, MOVEMENTS)
    return recording.good_channels, trials.labels, {window: trials.covariances(*window) for window in _WINDOWS_S}


def _pool(people, channels, classes, window):
    """Yield the trials of each of these people who has the channels, executed movements included."""
    for person in people:
        covariances = []
        labels = []
        for run in sorted(run for owner, run in data.files() if owner == person):
            recorded, run_labels, by_window = _pretraining_run(person, run)
            if set(channels) <= set(recorded):
                picks = [recorded.index(name) for name in channels]
                wanted = np.flatnonzero(np.isin(run_labels, classes))
                covariances.extend(by_window[window][np.ix_(wanted, picks, picks)])
                labels.extend(run_labels[wanted])
        if len(set(labels)) > 1:
            yield np.array(covariances), np.array(labels)


@cache
def _pooled_peer(fold, channels, classes, window, strength):
    """Trained on the people of that fold's base, or with no fold on those of the shipped base."""
    people = data.people() if fold is None else outside_fold(fold, data.people())
    return PooledTangentSpace(_pool(people, channels, classes, window), strength)


def _predictions(split, count, with_pooled):
    """Yield (peer, setting, predictions) for the whole grid."""
    own = calibration_trials(split, count)
    test = scored_trials(split)
    fold = fold_of(split.person, data.people()) if split.in_physionet else None
    for window, shrinkage in product(_WINDOWS_S, _SHRINKAGES):
        rest = None if count else _trials(split.earlier[0], split.channels, (REST,))[:1].covariances(*window)
        trials = Recentred.of(
            own.covariances(*window),
            own.labels,
            test.covariances(*window),
            shrinkage=shrinkage,
            memories=_MEMORIES,
            rest=rest,
        )
        if trials.can_train_alone:
            for filters in _CSP_FILTERS:
                yield CSP, (window, shrinkage, filters), csp_lda(trials, filters)
            for strength in _STRENGTHS:
                yield TANGENT_SPACE, (window, shrinkage, strength), tangent_space(trials, strength)
        if with_pooled and shrinkage == SHRINKAGE:
            for strength, weight in product(_POOLED_STRENGTHS, _OWN_WEIGHTS):
                peer = _pooled_peer(fold, split.channels, split.classes, window, strength)
                yield POOLED, (window, strength, weight), peer.predict(trials, weight)


def score_person(data_set, person, count):
    """Return a row for each split, peer and setting."""
    rows = []
    for split in DATA_SETS[data_set].splits(person):
        truth = scored_trials(split).labels
        with_pooled = have_positions(split.channels) and data_set not in _FROM_SCRATCH_ONLY
        for peer, setting, predicted in _predictions(split, count, with_pooled):
            accuracies = (predicted.reshape(len(_MEMORIES), -1) == truth).mean(axis=1)
            for memory, accuracy in zip(_MEMORIES, accuracies, strict=True):
                text = str((*setting, memory))
                rows.append(result_row(data_set, split, count, peer, accuracy, len(truth), setting=text))
    return rows
