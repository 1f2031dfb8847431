"""The stacked GH-N auto-associator as a scikit-learn transformer."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from bci_app.models.arguments import ArgumentError, check_count, check_number
from bci_app.models.hebb import HebbTraining, Matrix, Rule, encode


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
        training = HebbTraining(self.recursions, self.epochs, self.learning_rate, self.rule)
        self.layers_ = training.layers(x, (*self.hidden_units, 2), rng)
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
