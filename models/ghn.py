"""The Generalized Hebb rule (Embrechts and Sick) and the stacked auto-associator it trains."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from bci_app.models.arguments import ArgumentError, check_count, check_number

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


class GHNAutoAssociator(TransformerMixin, BaseEstimator):
    """Maps samples to two dimensions through tied sigmoid layers, trained one at a time with no backpropagation.

    Each input column is scaled to [0, 1] first.

    Parameters
    ----------
    hidden_units : sequence of int
        The layers before the last two units.
    recursions : int
        How often a layer's output is fed back to it: the paper's K.
    rule : {"gh", "cd"}
        GH-N, or contrastive divergence (CD-N) for comparison.
    epochs : int
        Passes over all samples, for each layer.
    learning_rate : float
    random_state : int or None
        Seeds the first weights.

    Attributes
    ----------
    layers_ : list of (weights, bias)
        Each layer, with the scaling folded in.

    Examples
    --------
    >>> samples = np.random.default_rng(0).random((50, 8))
    >>> GHNAutoAssociator(hidden_units=(6,)).fit_transform(samples).shape
    (50, 2)
    """

    def __init__(
        self,
        hidden_units: Sequence[int] = (6,),
        *,
        recursions: int = 3,
        rule: Rule = "gh",
        epochs: int = 300,
        learning_rate: float = 3.0,
        random_state: int | None = 0,
    ) -> None:
        self.hidden_units = hidden_units
        self.recursions = recursions
        self.rule = rule
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Train on `X`, of shape (samples, features). `y` is ignored."""
        self._check_parameters()
        x = self._validated(X, reset=True)
        rng = np.random.default_rng(self.random_state)
        self.layers_: list[tuple[Matrix, Matrix]] = []
        for units in (*self.hidden_units, 2):
            low = x.min(axis=0)
            span = np.ptp(x, axis=0)
            # Hidden units share one scale: stretching a quiet unit would promote noise.
            span = np.full_like(span, span.max()) if self.layers_ else span
            span[span < 1e-12] = 1
            weights, bias = self._train_layer((x - low) / span, units, rng)
            self.layers_.append((weights / span[:, None], bias - (low / span) @ weights))
            x = encode(x, self.layers_[-1:])
        return self

    def transform(self, X: ArrayLike) -> Matrix:
        """Return (samples, 2) points for (samples, features)."""
        check_is_fitted(self)
        return encode(self._validated(X, reset=False), self.layers_)

    def _check_parameters(self) -> None:
        if self.rule not in ("gh", "cd"):
            raise ArgumentError(f"Expected rule 'gh' or 'cd', got {self.rule!r:.60}.")
        if not np.iterable(self.hidden_units):
            raise ArgumentError(f"Expected hidden_units as layer sizes, such as (6,), got {self.hidden_units!r:.60}.")
        for units in self.hidden_units:
            check_count("each of hidden_units", units, 1)
        check_count("recursions", self.recursions, 1)
        check_count("epochs", self.epochs, 0)
        check_number("learning_rate", self.learning_rate, 0)
        if not isinstance(self.random_state, np.random.Generator | np.random.RandomState | None):
            check_count("random_state", self.random_state, 0)

    def _validated(self, X: ArrayLike, *, reset: bool) -> Matrix:
        try:
            return validate_data(self, X, dtype=np.float64, reset=reset)
        except (TypeError, ValueError) as error:
            raise ArgumentError(str(error).splitlines()[0].rstrip(".:") + ".") from error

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
