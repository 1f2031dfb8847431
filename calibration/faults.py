"""Which frames cannot be trusted."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from bci_app.acquisition.chunks import Samples
from bci_app.calibration.training.base_model import POOL_LENGTH, STRIDE, TAPS
from bci_app.models.stream.alignment import Aligner, Mask

FRAME_SPAN = TAPS - 1 + POOL_LENGTH
_LOUD, _QUIET = 15.0, 0.01  # times the usual aligned power


class Signal(IntEnum):
    """The state of the signal behind a decision. Only `OK` allows a command."""

    OK = 0
    SETTLING = 1
    NOISY = 2
    FLAT = 3
    LATE = 4

    @property
    def label(self) -> str:
        return self.name.lower()


def loudness(aligned: Samples, dead: Mask, aligner: Aligner) -> Samples:
    """Return each sample's power against the usual, or NaN where a channel in use is dead."""
    power = np.einsum("tc,tc->t", aligned, aligned) / aligner.usual_power
    if dead.any():
        power[(dead & ~aligner.lost).any(axis=1)] = np.nan
    return power


def frame_faults(powers: Samples) -> NDArray[np.int8]:
    """Judge every whole frame of a stretch from its samples' `loudness`."""
    starts = np.arange(0, len(powers) - FRAME_SPAN + 1, STRIDE)
    means = powers[starts[:, None] + np.arange(FRAME_SPAN)].sum(axis=1) / FRAME_SPAN
    return np.where(means >= _QUIET, (means > _LOUD) * int(Signal.NOISY), int(Signal.FLAT)).astype(np.int8)
