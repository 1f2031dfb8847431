"""What the decoder's outputs look like while the person rests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from bci_app.acquisition.markers import REST
from bci_app.calibration.evidence import evidence, window_means
from bci_app.calibration.training.tuned import INTENT
from bci_app.models.stream.filtering import Samples

# Enough draws to place the rarest threshold within a few percent of its rate.
_DRAWS = 8192
# Until there are this many stretches of rest, the spread within each class stands in for rest's.
_ENOUGH_RESTS = 6
# The variance of other people's logits over 2 s of rest, and what it is worth in windows.
_USUAL_VARIANCE = 0.5
_USUAL_WINDOWS = 20
# Closed eyes and artefacts lie further out than this many robust deviations, and are pulled in.
_OUTLIER = 3.0
_MEDIAN_DEVIATION = 0.6745
# Intent spreads this much more in later rest than in the rest that it was trained on.
_UNSEEN_WIDENING = 1.25
# The classes' outputs drift too, so one window never speaks for imagery or for rest by more than these log-odds.
_STRONGEST_CLASS_EVIDENCE = 3.0


@dataclass(frozen=True, eq=False)
class RestModel:
    """A normal distribution of the logits of a decision's window, at rest.

    Attributes
    ----------
    mean : ndarray, shape (outputs,)
    covariance : ndarray, shape (outputs, outputs)
    separation : float
        How much higher the intent logit is during imagery.
    class_margin : float
        How much higher the imagined class's logit is than the others'.
    """

    mean: Samples
    covariance: Samples
    separation: float
    class_margin: float

    @classmethod
    def fit(
        cls, logits: Mapping[str, Sequence[Samples]], mean: Samples, separation: float, class_margin: float
    ) -> RestModel:
        """Find the spread from the (frames, outputs) logits of each label's stretches."""
        labels = [REST] if len(logits[REST]) >= _ENOUGH_RESTS else list(logits)
        residuals = [np.empty((0, len(mean)))]
        for label in labels:
            windows = np.concatenate([residuals[0], *map(window_means, logits[label])])
            if len(logits[label]) > 1 and len(windows):
                residuals.append(windows - np.median(windows, axis=0))
        pooled = np.concatenate(residuals)
        if len(pooled):
            limit = _OUTLIER * np.median(np.abs(pooled), axis=0) / _MEDIAN_DEVIATION
            pooled = pooled.clip(-limit, limit)
        usual = _USUAL_VARIANCE * _USUAL_WINDOWS * np.eye(len(mean)) / (1 + len(pooled) / _USUAL_WINDOWS)
        covariance = (pooled.T @ pooled + usual) / (len(pooled) + _USUAL_WINDOWS)
        widening = np.append(np.ones(len(mean) - 1), _UNSEEN_WIDENING)
        return cls(mean, covariance * np.outer(widening, widening), max(separation, 0.0), class_margin)

    @property
    def intent_spread(self) -> float:
        """The standard deviation of the intent logit."""
        return float(np.sqrt(self.covariance[INTENT, INTENT]))

    def class_ratio(self, logits: Samples) -> float:
        """Return how much likelier a window's class logits are during imagery of some class than at rest."""
        count = len(self.mean) - 1
        if count < 2:
            return 1.0
        classes = self.covariance[:INTENT, :INTENT]
        variance = (classes.trace() - classes.sum() / count) / (count - 1)
        leads = (logits - self.mean)[:INTENT]
        leads = leads - leads.mean()
        log_ratios = self.class_margin * (leads - self.class_margin * (1 - 1 / count) / 2) / variance
        return float(np.exp(log_ratios.clip(-_STRONGEST_CLASS_EVIDENCE, _STRONGEST_CLASS_EVIDENCE)).mean())

    def level(self, share: float) -> float:
        """Return the evidence that rest exceeds, for some class, this share of the time."""
        return float(np.quantile(self._strongest, 1 - share))

    def rarity(self, level: float) -> float:
        """Return the share of the time that rest exceeds this evidence, for some class."""
        return 1 - int(np.searchsorted(self._strongest, level)) / _DRAWS

    @cached_property
    def _strongest(self) -> Samples:
        logits = self.mean + _noise(len(self.mean)) @ np.linalg.cholesky(self.covariance).T
        return np.sort(evidence(logits).max(axis=1))


@cache
def _noise(output_count: int) -> Samples:
    return np.random.default_rng(0).standard_normal((_DRAWS, output_count))
