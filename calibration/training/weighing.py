"""How far to trust the tuned part and the person's own filters, from their record on trials they had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, softmax

from bci_app.calibration.evidence import log_sum_exp
from bci_app.models.stream.filtering import Samples

# Slopes that the tuned part's logits may need, and how likely each is beforehand. Mostly the base either fits a
# person or says nothing about them, and betting heavily on the second lifts the worst cases at little cost.
_TUNED_SLOPES = np.array([0.0, 0.25, 0.5, 0.75, 1.0, 1.4, 2.0])
_TUNED_PRIOR = np.array([0.45, 0.02, 0.07, 0.17, 0.18, 0.08, 0.03])
# The same for the own filters' scores, which the ridge keeps small.
_OWN_SLOPES = np.array([0.0, 1.0, 2.0, 3.0, 4.5, 6.5])
_OWN_PRIOR = np.array([0.08, 0.27, 0.33, 0.2, 0.09, 0.03])
# How often left and right are the other way round: swapped wires, or a reversed pattern.
_SWAPPED_PRIOR = 0.06
# The tuned part improves as it trains, so a trial this many trials ago counts about a third as much.
_MEMORY_TRIALS = 100
# Later trials are a little harder than the record suggests.
_CAUTION = 0.85


@dataclass(frozen=True)
class Trust:
    """The posterior means of the slopes.

    Attributes
    ----------
    tuned : float
        Multiplies the tuned part's logits.
    own : float
        Multiplies the own filters' scores.
    margin : float
        The mean lead, in log-odds, of the right group over the others on the record.
    count : int
        The number of trials in the record.
    """

    tuned: float = 0.0
    own: float = 0.0
    margin: float = 0.0
    count: int = 0


def weigh(tuned: Samples, own: Samples, groups: Sequence[int]) -> Trust:
    """Fit both slopes together, by Bayes' rule on a grid.

    Parameters
    ----------
    tuned, own : ndarray, shape (trials, groups)
        The two parts' outputs on trials that they had not seen, oldest first.
    groups : sequence of int
        Each trial's true group.
    """
    count = len(groups)
    recency = np.exp((np.arange(count) - count) / _MEMORY_TRIALS)
    # Shaped (tuned slopes, own slopes, trials, groups).
    logits = tuned * _TUNED_SLOPES[:, None, None, None] + own * _OWN_SLOPES[:, None, None]
    posterior = softmax(np.log(np.outer(_TUNED_PRIOR, _OWN_PRIOR)) + _log_likelihoods(logits, groups) @ recency)
    tuned_slope = _CAUTION * float(posterior.sum(axis=1) @ _TUNED_SLOPES)
    own_slope = _CAUTION * float(posterior.sum(axis=0) @ _OWN_SLOPES)
    leads = leads_of(tuned_slope * tuned + own_slope * own, groups)
    margin = float(leads @ recency / (recency.sum() + 1))
    return Trust(tuned_slope, own_slope, max(margin, 0.0), count)


def leads_of(logits: Samples, groups: Sequence[int]) -> Samples:
    """Return how far each trial's true group lies above the others' mean, from (trials, groups) logits."""
    count, group_count = logits.shape
    return (logits[np.arange(count), groups] - logits.mean(axis=1)) * group_count / (group_count - 1)


def swap_probability(logits: Samples, groups: Sequence[int], swapped_groups: Sequence[int]) -> float:
    """Return the probability that a network's (trials, groups) logits predict the second labelling, not the first."""
    sloped = logits * _TUNED_SLOPES[:, None, None]
    as_cued = np.logaddexp.reduce(np.log(_TUNED_PRIOR) + _log_likelihoods(sloped, groups).sum(axis=1))
    # A slope of zero says nothing about sides, so it does not count as a swap.
    swapped = np.logaddexp.reduce((np.log(_TUNED_PRIOR) + _log_likelihoods(sloped, swapped_groups).sum(axis=1))[1:])
    return float(expit(logit(_SWAPPED_PRIOR) + swapped - as_cued))


def _log_likelihoods(logits: Samples, groups: Sequence[int]) -> Samples:
    """Return (..., trials) from (..., trials, groups)."""
    if not len(groups):
        return logits[..., 0]
    return logits[..., np.arange(len(groups)), groups] - log_sum_exp(logits)
