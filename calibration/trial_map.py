"""The 2-D map of trials. It never sees a label, so it looks separated only if the decoder separates them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from bci_app.acquisition.chunks import Samples
from bci_app.calibration.training.base_model import FILTERS, INTENT
from bci_app.models.stream.alignment import matrix_power

_DIRECTIONS = np.cos(np.pi * np.arange(1, INTENT + 2)[:, None] * (np.arange(FILTERS) + 0.5) / FILTERS * 3)
_FEATURE_WEIGHT, _INTENT_WEIGHT = 0.3, 0.5
_FITTED_TRIALS, _EPOCHS, _LEARNING_RATE = 300, 50, 0.5


def map_input(features: Samples, logits: Samples, outputs: Sequence[int]) -> Samples:
    """Log-power features without their overall power, weighted towards what the classifier made of them."""
    classes = logits[..., outputs] - logits[..., outputs].mean(axis=-1, keepdims=True)
    intent_weight = _INTENT_WEIGHT if len(outputs) == 2 else 0.0  # three classes need both dimensions
    # Compressed, so that a few very clear trials do not squeeze the others together.
    weighted = (
        np.arcsinh(classes) @ _DIRECTIONS[outputs]
        + intent_weight * np.arcsinh(logits[..., [INTENT]]) * _DIRECTIONS[INTENT]
    )
    return weighted + _FEATURE_WEIGHT * (features - features.mean(axis=-1, keepdims=True))


@dataclass(frozen=True, eq=False)
class TrialMap:
    """GH-N's layers, then a turn and a scale. Each matrix holds its bias in the last row."""

    layers: tuple[Samples, ...]
    view: Samples
    readout: Samples  # from a point to the decoder's logits, which colours the class regions

    @classmethod
    def fit(cls, features: Samples, logits: Samples, outputs: Sequence[int]) -> "TrialMap":
        from bci_app.models.ghn import GHNAutoAssociator

        # One point either way along each output keeps the map still while trials are few.
        anchors = 2 * np.concatenate([np.eye(INTENT + 1)[[*outputs, INTENT]] * sign for sign in (1, -1)])
        typical = features.mean(axis=0) if len(features) else np.zeros(FILTERS)
        features = np.concatenate([np.tile(typical, (len(anchors), 1)), features[-_FITTED_TRIALS:]])
        logits = np.concatenate([anchors, logits[-_FITTED_TRIALS:]])
        inputs = map_input(features, logits, outputs)
        # One layer: a second saturates on clear trials and piles them up, which overstates their separation.
        network = GHNAutoAssociator((), recursions=2, epochs=_EPOCHS, learning_rate=_LEARNING_RATE).fit(inputs)
        layers = tuple(np.vstack(layer) for layer in network.layers_)
        points = _encode(inputs, layers)
        centre = points.mean(axis=0)
        spread = np.cov(points.T)
        stretch = matrix_power(spread + 1e-4 * spread.trace() * np.eye(2), -0.5) / 2
        targets = np.arcsinh(logits[:, outputs] - logits[:, outputs].mean(axis=1, keepdims=True))
        x, y = np.linalg.lstsq((points - centre) @ stretch, targets[:, 0])[0]
        turn = stretch @ np.array([[-x, y], [-y, -x]]) / max(np.hypot(x, y), 1e-12)  # the first class goes left
        upward = logits[:, INTENT if len(outputs) == 2 else outputs[2]]
        turn[:, 1] *= 1 if (points - centre) @ turn[:, 1] @ upward >= 0 else -1
        view = np.vstack([turn, -centre @ turn])
        placed = np.column_stack([_affine(points, view), np.ones(len(points))])
        return cls(layers, view, np.linalg.lstsq(placed, targets)[0])

    def place(self, features: Samples, logits: Samples, outputs: Sequence[int]) -> Samples:
        return _affine(_encode(map_input(features, logits, outputs), self.layers), self.view)

    def region_logits(self, points: Samples) -> Samples:
        return _affine(points, self.readout)


def _affine(x: Samples, matrix: Samples) -> Samples:
    return x @ matrix[:-1] + matrix[-1]


def _encode(x: Samples, layers: Sequence[Samples]) -> Samples:
    """The two units' net inputs. Their sigmoid would squeeze the clearest trials into the corners."""
    for layer in layers[:-1]:
        x = expit(_affine(x, layer))
    return _affine(x, layers[-1])
