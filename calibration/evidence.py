"""From the network's logits to probabilities, and to the evidence that starts a command.

Logits are shaped (..., outputs): one for each class, then intent. With one class, a switch, intent decides alone.
"""

from typing import cast

import numpy as np
from scipy.special import expit

from bci_app.calibration.training.tuned import INTENT
from bci_app.models.stream.filtering import Samples

# A decision averages this many frames, which is 2 s of signal. Longer and shorter windows hit no more often.
WINDOW_FRAMES = 28
# Up to this many logits, one NumPy call sums them sooner than several faster ones.
_FEW_LOGITS = 200


def window_means(frames: Samples, length: int = WINDOW_FRAMES) -> Samples:
    """Average every `length` successive rows."""
    if len(frames) == length:
        return frames.sum(axis=0, dtype=float, keepdims=True) / length
    totals = np.cumsum(np.concatenate([np.zeros((1, *frames.shape[1:])), frames]), axis=0)
    return (totals[length:] - totals[: max(0, len(totals) - length)]) / length


def label_logits(logits: Samples) -> Samples:
    """Return a logit for each of `Paradigm.labels`, with a mean of zero."""
    if logits.shape[-1] == 2:
        return logits[..., [INTENT]] * np.array([0.5, -0.5])
    classes = logits[..., :INTENT].astype(float)
    return classes - classes.mean(axis=-1, keepdims=True)


def probabilities(logits: Samples) -> Samples:
    """Return the probability of each of `Paradigm.labels`, given that it is one of them."""
    if logits.shape[-1] == 2:
        return _softmax(label_logits(logits))
    return _softmax(logits[..., :INTENT])


def intent(logits: Samples) -> Samples:
    """Return how likely it is that the person is imagining anything."""
    return expit(logits[..., INTENT])


def evidence(logits: Samples) -> Samples:
    """Return, for each class, how likely it is that the person is imagining it rather than another or nothing."""
    if logits.shape[-1] == 1:  # a calibration that has met no class yet
        return logits[..., :INTENT]
    return _softmax(logits[..., :INTENT]) * intent(logits)[..., None]


def log_sum_exp(logits: Samples) -> Samples:
    """Return (...) from (..., outputs): the logarithm of the sum of their exponentials. SciPy's is far slower."""
    if logits.size <= _FEW_LOGITS:
        return cast(Samples, np.logaddexp.reduce(logits, axis=-1, dtype=float))
    # NumPy sums a short axis much faster when it comes first.
    by_output = np.ascontiguousarray(np.moveaxis(logits, -1, 0), dtype=float)
    largest = by_output.max(axis=0)
    return largest + np.log(np.exp(by_output - largest).sum(axis=0))


def _softmax(logits: Samples) -> Samples:
    return np.exp(logits - log_sum_exp(logits)[..., None])
