"""What every source hands on, and the limits that all of them share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bci_app.errors import BciError

Samples = NDArray[np.floating]

# Names the simulated person wherever a source or a recording is named.
SIMULATED = "Simulated person"
MAX_CHANNELS = 512
# The decoder reads frequencies up to nearly half of this.
MIN_RATE_HZ = 80.0
MAX_RATE_HZ = 20_000.0
MAX_HOURS = 48


@dataclass(frozen=True)
class Marker:
    """A marker's text, and the number of its sample, counted from the source's first."""

    sample: int
    text: str


@dataclass(frozen=True, eq=False)
class Chunk:
    """Successive samples.

    Attributes
    ----------
    samples : ndarray, shape (samples, channels)
        In microvolts. NaN is a missing value.
    markers : tuple of Marker
        Those that have arrived since the last chunk; they may belong to earlier samples.
    after_gap : bool
        Whether samples were lost just before these, so that filters must start again.
    """

    samples: Samples
    markers: tuple[Marker, ...] = ()
    after_gap: bool = False


@dataclass(frozen=True)
class SourceInfo:
    """What a stream, a board or a recording says of itself.

    Attributes
    ----------
    name : str
    channels : tuple of str
        The EEG channels, by their standard names where they have any.
    rate_hz : float
    simulated : bool
        Whether it is the simulated person, and not real EEG.
    has_markers : bool
    marker_choices : tuple of str
        The marker streams and trigger channels that could give a live source's cues.
    """

    name: str
    channels: tuple[str, ...]
    rate_hz: float
    simulated: bool = False
    has_markers: bool = False
    marker_choices: tuple[str, ...] = ()


def check_limits(name: str, channel_count: int, rate_hz: float, sample_count: int = 0) -> None:
    """Raise `BciError` if the signal called `name` has too many channels, an unusable rate or too many samples."""
    if channel_count > MAX_CHANNELS:
        raise BciError(f"{name} has {channel_count} channels, and the limit is {MAX_CHANNELS}.")
    if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        raise BciError(f"{name} is sampled at {rate_hz:g} Hz, but EEG needs {MIN_RATE_HZ:g} to {MAX_RATE_HZ:g} Hz.")
    if sample_count / rate_hz > MAX_HOURS * 3600:
        raise BciError(f"{name} lasts {sample_count / rate_hz / 3600:.0f} hours, and the limit is {MAX_HOURS}.")
