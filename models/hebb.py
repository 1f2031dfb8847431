"""The Generalized Hebb rule (Embrechts and Sick), and the tied sigmoid layers that it trains."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

Matrix = NDArray[np.float64]
Rule = Literal["gh", "cd"]
# The share of the last change that carries over; the usual value.
_MOMENTUM = 0.9


def layer_update(
    x: Matrix, weights: Matrix, hidden_bias: Matrix, visible_bias: Matrix, recursions: int, rule: Rule
) -> tuple[Matrix, Matrix]:
    """Return one layer's change of weights and of visible bias, for a learning rate of 1.

    With ``h = σ(xW + b)``, ``y = σ(hWᵀ + c)`` and ``y`` fed back K times, GH-N is
    ``Σₖ⟨(xᵏ − yᵏ)ᵀhᵏ⟩ / K``. CD-N keeps its end terms alone: ``(⟨x¹ᵀh¹⟩ − ⟨yᴷᵀhᴷ⟩) / K``.

    Parameters
    ----------
    x : array of shape (samples, inputs)
    weights : array of shape (inputs, units)
    hidden_bias : array of shape (units,)
    visible_bias : array of shape (inputs,)
    recursions : int
        K.
    rule : {"gh", "cd"}
    """
    visible = [x]
    hidden = []
    for _ in range(recursions):
        hidden.append(expit(visible[-1] @ weights + hidden_bias))
        visible.append(expit(hidden[-1] @ weights.T + visible_bias))
    if rule == "gh":
        change = np.add.reduce([(visible[k] - visible[k + 1]).T @ hidden[k] for k in range(recursions)])
    else:
        change = x.T @ hidden[0] - visible[-1].T @ hidden[-1]
    count = len(x) * recursions
    return change / count, (x - visible[-1]).sum(axis=0) / count


@dataclass(frozen=True)
class HebbTraining:
    """How each layer is trained. `GHNAutoAssociator` describes these attributes."""

    recursions: int
    epochs: int
    learning_rate: float
    rule: Rule = "gh"

    def layers(self, x: Matrix, sizes: Sequence[int], rng: np.random.Generator) -> list[tuple[Matrix, Matrix]]:
        """Train layers of these sizes on (samples, features), one at a time, and return their weights and biases.

        Each layer's input is scaled to [0, 1], and that scaling is folded into the layer.
        """
        layers: list[tuple[Matrix, Matrix]] = []
        for units in sizes:
            low = x.min(axis=0)
            span = np.ptp(x, axis=0)
            # Hidden units share one scale: stretching a quiet unit would promote noise.
            span = np.full_like(span, span.max()) if layers else span
            span[span < 1e-12] = 1
            weights, bias = self._train_layer((x - low) / span, units, rng)
            layers.append((weights / span[:, None], bias - (low / span) @ weights))
            x = encode(x, layers[-1:])
        return layers

    def _train_layer(self, x: Matrix, units: int, rng: np.random.Generator) -> tuple[Matrix, Matrix]:
        mean = x.mean(axis=0)
        weights = rng.normal(0, 0.3, (x.shape[1], units))
        offset = logit(np.clip(mean, 0.01, 0.99))
        velocity = np.zeros_like(weights)
        rate = self.learning_rate / np.sqrt(x.shape[1] / 8)
        for _ in range(self.epochs):
            # The paper has no rule for biases. These put the mean input at h = 0.5 and keep it there.
            change, error = layer_update(
                x, weights, -mean @ weights, offset - weights.sum(axis=1) / 2, self.recursions, self.rule
            )
            velocity = _MOMENTUM * velocity + change - error[:, None] / 2
            weights += rate * velocity
            offset += error
        return weights, -mean @ weights


def encode(x: Matrix, layers: Sequence[tuple[Matrix, Matrix]]) -> Matrix:
    """Pass (samples, features) through trained layers, each a pair of weights and bias."""
    for weights, bias in layers:
        x = expit(x @ weights + bias)
    return x
