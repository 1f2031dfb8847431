"""The 2-D map of trials. It never sees a label, so it looks separated only if the decoder separates them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from bci_app.calibration.evidence import label_logits
from bci_app.calibration.training.tuned import INTENT
from bci_app.models.hebb import HebbTraining
from bci_app.models.stream.alignment import matrix_power
from bci_app.models.stream.filtering import Samples

# The weights of the features and of intent beside the classes: enough to spread points that tie on the classes.
_FEATURE_WEIGHT = 0.3
_INTENT_WEIGHT = 0.5
# These keep a fit within a few milliseconds, so that it can follow every trial.
FITTED_TRIALS = 300
_TRAINING = HebbTraining(recursions=2, epochs=50, learning_rate=0.5)


def output_directions(numbers: Sequence[int], filter_count: int) -> Samples:
    """Return (numbers, filters): for each output, a direction among the features at right angles to the others."""
    return np.cos(3 * np.pi * np.outer(np.add(numbers, 1), np.arange(filter_count) + 0.5) / filter_count)


def map_input(features: Samples, logits: Samples, directions: Samples) -> Samples:
    """Return the tuned filters' log powers without their overall power, weighted towards the decoder's outputs.

    Parameters
    ----------
    features : ndarray, shape (..., filters)
    logits : ndarray, shape (..., outputs)
    directions : ndarray, shape (labels + 1, tuned filters)
    """
    labels = label_logits(logits)
    features = features[..., : directions.shape[1]]
    # Three classes need both dimensions, and a switch's labels already are intent.
    intent_weight = _INTENT_WEIGHT if logits.shape[-1] == 3 else 0.0
    # Compressed, so that a few very clear trials do not squeeze the others together.
    weighted = np.arcsinh(labels) @ directions[:INTENT]
    weighted += intent_weight * np.arcsinh(logits[..., [INTENT]]) * directions[INTENT]
    return weighted + _FEATURE_WEIGHT * (features - features.mean(axis=-1, keepdims=True))


@dataclass(frozen=True, eq=False)
class TrialMap:
    """GH-N's layers, then a turn and a scale. Each matrix holds its bias in the last row.

    Attributes
    ----------
    directions : ndarray, shape (labels + 1, tuned filters)
        See `map_input`.
    layers : tuple of ndarray
    view : ndarray, shape (3, 2)
    readout : ndarray, shape (3, labels)
        From a point to the decoder's logits, which colours the regions.
    """

    directions: Samples
    layers: tuple[Samples, ...]
    view: Samples
    readout: Samples

    @classmethod
    def fit(cls, features: Samples, logits: Samples) -> TrialMap:
        """Fit it to trials' (trials, tuned filters) features and (trials, outputs) logits."""
        # One point either way along each output keeps the map still while trials are few.
        anchors = 2 * np.concatenate([np.eye(logits.shape[1]), -np.eye(logits.shape[1])])
        typical = features.mean(axis=0) if len(features) else np.zeros(features.shape[1])
        features = np.concatenate([np.tile(typical, (len(anchors), 1)), features[-FITTED_TRIALS:]])
        logits = np.concatenate([anchors, logits[-FITTED_TRIALS:]])
        targets = np.arcsinh(label_logits(logits))
        directions = output_directions(range(targets.shape[1] + 1), features.shape[1])
        inputs = map_input(features, logits, directions)
        # One layer: a second saturates on clear trials and piles them up, which overstates their separation.
        trained = _TRAINING.layers(inputs.astype(float), (2,), np.random.default_rng(0))
        layers = tuple(np.vstack(layer) for layer in trained)
        points = _encode(inputs, layers)
        view = _view(points, targets[:, 0], logits[:, INTENT if targets.shape[1] == 2 else 2])
        placed = np.column_stack([_affine(points, view), np.ones(len(points))])
        return cls(directions, layers, view, np.linalg.lstsq(placed, targets)[0])

    def place(self, features: Samples, logits: Samples) -> Samples:
        """Return the points, (..., 2), of (..., filters) features and their (..., outputs) logits."""
        return _affine(_encode(map_input(features, logits, self.directions), self.layers), self.view)

    def region_logits(self, points: Samples) -> Samples:
        """Return (..., labels): which label the decoder favours at each of (..., 2) points."""
        return _affine(points, self.readout)


def _view(points: Samples, leftward: Samples, upward: Samples) -> Samples:
    """Return the affine map that gives the points an even spread, and turns them to follow these two values."""
    centre = points.mean(axis=0)
    spread = np.cov(points.T)
    stretch = matrix_power(spread + 1e-4 * spread.trace() * np.eye(2), -0.5) / 2
    x, y = np.linalg.lstsq((points - centre) @ stretch, leftward)[0]
    turn = stretch @ np.array([[-x, y], [-y, -x]]) / max(np.hypot(x, y), 1e-12)
    turn[:, 1] *= 1 if (points - centre) @ turn[:, 1] @ upward >= 0 else -1
    return np.vstack([turn, -centre @ turn])


def _affine(x: Samples, matrix: Samples) -> Samples:
    return x @ matrix[:-1] + matrix[-1]


def _encode(x: Samples, layers: Sequence[Samples]) -> Samples:
    """Return the two units' net inputs. Their sigmoid would squeeze the clearest trials into the corners."""
    for layer in layers[:-1]:
        x = expit(_affine(x, layer))
    return _affine(x, layers[-1])
