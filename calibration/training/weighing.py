"""How far to trust the tuned part and the person's own filters, from their record on trials they had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from bci_app.models.stream.filtering import Samples

# Slopes that the tuned part's logits may need, and how likely each is beforehand. For most people the base fits,
# but for about one in three it says little or nothing.
_TUNED_SLOPES = np.array([0.0, 0.25, 0.5, 0.75, 1.0, 1.4, 2.0])
_TUNED_PRIOR = np.array([0.33, 0.03, 0.09, 0.2, 0.22, 0.1, 0.03])
# The same for the own filters' scores, which the ridge keeps small.
_OWN_SLOPES = np.array([0.0, 1.0, 2.0, 3.0, 4.5, 6.5])
_OWN_PRIOR = np.array([0.08, 0.27, 0.33, 0.2, 0.09, 0.03])
# How often left and right are the other way round: swapped wires, or a reversed pattern.
_SWAPPED_PRIOR = 0.04
# The tuned part improves as it trains, so a trial this many trials ago counts about a third as much.
_MEMORY_TRIALS = 100
# Later trials are a little harder than the record suggests.
_CAUTION = 0.85


@dataclass(frozen=True, eq=False)
class Trust:
    """The posterior means of the slopes.

    Attributes
    ----------
    tuned : ndarray, shape (groups, groups)
        Multiplies the tuned part's logits. It is diagonal unless left and right seem swapped.
    own : float
        Multiplies the own filters' scores.
    swapped : float
        The probability that left and right are swapped.
    margin : float
        The mean lead, in log-odds, of the right group over the others on the record.
    """

    tuned: Samples
    own: float
    swapped: float
    margin: float


def weigh(tuned: Samples, own: Samples, groups: Sequence[int], swap: Sequence[int] | None = None) -> Trust:
    """Fit both slopes together, by Bayes' rule on a grid.

    Parameters
    ----------
    tuned, own : ndarray, shape (trials, groups)
        The two parts' outputs on trials that they had not seen, oldest first.
    groups : sequence of int
        Each trial's true group.
    swap : sequence of int, optional
        The group that each becomes if left and right are swapped.
    """
    same = np.eye(tuned.shape[1])
    orders = np.array([same] if swap is None else [same, same[list(swap)]])
    prior = np.array([1 - _SWAPPED_PRIOR, _SWAPPED_PRIOR])[: len(orders), None, None]
    prior = prior * np.outer(_TUNED_PRIOR, _OWN_PRIOR)

    # Shaped (orders, tuned slopes, own slopes, trials, groups).
    logits = (tuned @ orders)[:, None, None] * _TUNED_SLOPES[:, None, None, None] + own * _OWN_SLOPES[:, None, None]
    trials = np.arange(len(groups))
    recency = np.exp((trials - len(groups)) / _MEMORY_TRIALS)
    likelihood = log_softmax(logits, axis=-1)[..., trials, groups] @ recency if len(groups) else 0.0
    posterior = softmax(np.log(prior) + likelihood)

    mixing = _CAUTION * np.tensordot(posterior.sum(axis=2) @ _TUNED_SLOPES, orders, axes=1)
    own_slope = _CAUTION * float(posterior.sum(axis=(0, 1)) @ _OWN_SLOPES)
    combined = tuned @ mixing + own_slope * own
    leads = (combined[trials, groups] - combined.mean(axis=1)) * len(same) / (len(same) - 1)
    margin = float(leads @ recency / (recency.sum() + 1))
    return Trust(mixing, own_slope, float(posterior[1:, 1:].sum()), max(margin, 0.0))
