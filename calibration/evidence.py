"""From the network's frames to probabilities, and to the evidence that starts a command."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, softmax

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.markers import CLASSES
from bci_app.calibration.training.base_model import INTENT, STRIDE
from bci_app.models.stream.filtering import RATE_HZ

FRAME_S = STRIDE / RATE_HZ
WINDOW_FRAMES = 28  # 2 s of signal


def outputs_of(classes: Sequence[str]) -> list[int]:
    return [CLASSES.index(name) for name in classes]


def window_means(frames: Samples, length: int = WINDOW_FRAMES) -> Samples:
    """Average every `length` successive frames."""
    if len(frames) == length:
        return frames.sum(axis=0, dtype=float, keepdims=True) / length
    totals = np.cumsum(np.concatenate([np.zeros((1, *frames.shape[1:])), frames]), axis=0)
    return (totals[length:] - totals[: max(0, len(totals) - length)]) / length


def probabilities(logits: Samples, outputs: Sequence[int]) -> Samples:
    """Which class, given that the person is imagining one."""
    return softmax(logits[..., outputs].astype(float), axis=-1)


def intent(logits: Samples) -> Samples:
    """How likely it is that the person is imagining anything."""
    return expit(logits[..., INTENT])


def evidence(logits: Samples, outputs: Sequence[int]) -> Samples:
    return probabilities(logits, outputs) * intent(logits)[..., None]
