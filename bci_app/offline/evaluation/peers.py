"""The classical decoders that ours is compared with. They read re-centred covariances, and need pyRiemann."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

from bci_app.acquisition.chunks import Samples
from bci_app.errors import BciError
from bci_app.offline.evaluation.recentring import (
    RECENT_TRIALS,
    calibration_whiteners,
    following_whiteners,
    shrunk,
    whitened,
)

try:
    from pyriemann.spatialfilters import CSP
    from pyriemann.tangentspace import tangent_space as _tangent_vectors
except ImportError as error:
    raise BciError('The peers need pyRiemann; in the project\'s folder, run pip install ".[peers]".') from error

Labels = NDArray[np.str_]

# Seconds after the cue. The first half second holds the brain's response to the picture.
WINDOW_S = (0.5, 4.0)
# Just enough to make the covariance of a re-referenced montage invertible.
SHRINKAGE = 1e-3


@dataclass(frozen=True, eq=False)
class Recentred:
    """One person's calibration and test trials, re-centred causally.

    Attributes
    ----------
    calibration, test : array of shape (trials, channels, channels)
    labels : array of shape (trials,)
        The calibration's classes. The test's are kept out of a peer's reach.
    """

    calibration: Samples
    labels: Labels
    test: Samples

    @classmethod
    def of(
        cls,
        calibration: Samples,
        labels: Labels,
        test: Samples,
        *,
        shrinkage: float = SHRINKAGE,
        memories: Sequence[int] = (RECENT_TRIALS,),
        rest: Samples | None = None,
    ) -> Recentred:
        """Shrink and re-centre covariances, which are in the order of recording.

        Parameters
        ----------
        calibration, labels, test
            As in the attributes, before re-centring.
        shrinkage : float
            The share of the mean variance to add to each diagonal.
        memories : sequence of int
            How many recent trials the test's centre follows. The test trials come once for each.
        rest : array of shape (trials, channels, channels), optional
            With no calibration trials, the test's centre starts from these.
        """
        calibration = shrunk(calibration, shrinkage)
        test = shrunk(test, shrinkage)
        earlier = calibration if len(calibration) or rest is None else shrunk(rest, shrinkage)
        tests = [whitened(test, following_whiteners(earlier, test, memory)) for memory in memories]
        return cls(whitened(calibration, calibration_whiteners(calibration)), labels, np.concatenate(tests))

    @property
    def can_train_alone(self) -> bool:
        """Whether the calibration has two classes, and more trials than classes."""
        return 2 <= len(set(self.labels)) < len(self.labels)


def tangent_vectors(covariances: Samples) -> Samples:
    """Map re-centred (trials, channels, channels) to (trials, features), in the tangent space at the identity."""
    return _tangent_vectors(covariances, np.eye(covariances.shape[1]))


def csp_lda(trials: Recentred, filters: int = 4) -> Labels:
    """Predict the test trials with this many common spatial patterns, and shrinkage LDA on their log power."""
    patterns = CSP(min(filters, trials.test.shape[1]))
    classifier = LinearDiscriminantAnalysis("lsqr", "auto")
    classifier.fit(patterns.fit_transform(trials.calibration, trials.labels), trials.labels)
    return classifier.predict(patterns.transform(trials.test))


def tangent_space(trials: Recentred, strength: float = 1.0) -> Labels:
    """Predict the test trials by logistic regression on tangent vectors. `strength` is scikit-learn's C."""
    # Weighting every trial by C is the same model, and needs no parameter that scikit-learn 1.10 renames.
    classifier = LogisticRegression(class_weight="balanced", max_iter=1000)
    classifier.fit(tangent_vectors(trials.calibration), trials.labels, np.full(len(trials.labels), strength))
    return classifier.predict(tangent_vectors(trials.test))


class PooledTangentSpace:
    """Logistic regression on other people's tangent vectors, refitted with the person's own.

    Parameters
    ----------
    people : iterable of (covariances, labels)
        Each other person's trials, in the order of recording.
    strength : float
        scikit-learn's C.
    """

    def __init__(self, people: Iterable[tuple[Samples, Labels]], strength: float) -> None:
        vectors = []
        labels = []
        for covariances, their_labels in people:
            regular = shrunk(covariances, SHRINKAGE)
            vectors.append(tangent_vectors(whitened(regular, calibration_whiteners(regular))))
            labels.append(their_labels)
        self._vectors = np.concatenate(vectors)
        self._labels = np.concatenate(labels)
        self._strength = strength
        # Each person's fit starts from this one, and then takes only a few steps.
        self._start = LogisticRegression(class_weight="balanced", warm_start=True, tol=1e-3)
        self._start.fit(self._vectors, self._labels, np.full(len(self._labels), strength))

    def predict(self, trials: Recentred, own_weight: float) -> Labels:
        """Predict the test trials. One calibration trial counts as much as `own_weight` of other people's."""
        classifier = deepcopy(self._start)
        if len(trials.labels):
            vectors = np.concatenate([self._vectors, tangent_vectors(trials.calibration)])
            weights = self._strength * np.repeat([1, own_weight], [len(self._labels), len(trials.labels)])
            classifier.fit(vectors, np.concatenate([self._labels, trials.labels]), weights)
        return classifier.predict(tangent_vectors(trials.test))
