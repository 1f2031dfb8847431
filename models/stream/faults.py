"""Which frames cannot be trusted."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from bci_app.models.shallow.geometry import Geometry
from bci_app.models.stream.filtering import Samples

# A frame's power against the usual, beyond which it is an artefact or no signal. Rest and imagery stay well inside.
_LOUD = 15.0
_QUIET = 0.01
# Stands in for the loudness of a sample that does not come from a scalp.
OFF_SCALP_LOUDNESS = -np.inf


class Signal(IntEnum):
    """The state of the signal behind a frame or a decision. Only `OK` allows a command."""

    OK = 0
    SETTLING = 1
    NOISY = 2
    FLAT = 3
    LATE = 4
    OFF_SCALP = 5

    @property
    def label(self) -> str:
        """The state as `Decision.signal` gives it, such as ``off scalp``."""
        return self.name.lower().replace("_", " ")


def frame_faults(loudness: Samples, geometry: Geometry) -> NDArray[np.int8]:
    """Return a `Signal` for every whole frame of a stretch.

    Parameters
    ----------
    loudness : ndarray, shape (samples,)
        Each sample's power against the usual; NaN where it is dead, or `OFF_SCALP_LOUDNESS`.
    geometry : Geometry
    """
    # Nearly always every sample is sound, and then so is every frame.
    if len(loudness) >= geometry.frame_span and loudness.min() >= _QUIET and loudness.max() <= _LOUD:
        return np.zeros((len(loudness) - geometry.frame_span) // geometry.stride + 1, np.int8)
    starts = np.arange(0, len(loudness) - geometry.frame_span + 1, geometry.stride)
    means = loudness[starts[:, None] + np.arange(geometry.frame_span)].sum(axis=1) / geometry.frame_span
    faults = np.where(means >= _QUIET, (means > _LOUD) * int(Signal.NOISY), int(Signal.FLAT)).astype(np.int8)
    faults[means == OFF_SCALP_LOUDNESS] = Signal.OFF_SCALP
    return faults
