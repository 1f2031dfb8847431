"""Whether each electrode carries a usable signal, and what to do if not."""

from enum import Enum

import numpy as np

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.units import amplitude_spectrum, band_amplitude

# The narrowest range that amplifiers have is 100 µV either way.
_RAIL_UV = 90.0
# A working electrode spends far less of its time at its two extreme values.
_RAILED_SHARE = 0.25
_HUM_UV = 40.0
_MAINS_BANDS_HZ = ((48, 52), (58, 62))
# Within this band, EEG lies between the two sizes below.
_MOTOR_BAND_HZ = (8, 30)
_FLAT_UV = 0.1
_NOISE_UV = 60.0


class Quality(Enum):
    """An electrode's state. Each value is the advice to show."""

    GOOD = "Nothing to do."
    FLAT = "Check that it is plugged in and switched on."
    RAILED = "It has lost contact: part the hair, add gel and press it down."
    HUM = "Add gel, check the ground electrode, and move away from chargers."
    NOISY = "Sit still, relax the jaw and steady the cable."

    @property
    def label(self) -> str:
        """The state in a word or two."""
        return "mains hum" if self is Quality.HUM else self.name.lower()


def assess(samples: Samples, rate_hz: float) -> list[Quality]:
    """Judge each electrode by itself.

    Parameters
    ----------
    samples : ndarray, shape (samples, channels)
        A second or two of unfiltered microvolts.
    rate_hz : float

    Returns
    -------
    list of Quality
        One for each channel.
    """
    spectrum = amplitude_spectrum(samples, rate_hz)
    band_uv = band_amplitude(*spectrum, *_MOTOR_BAND_HZ)
    hum_uv = np.max([band_amplitude(*spectrum, *band_hz) for band_hz in _MAINS_BANDS_HZ], axis=0)
    at_extreme = (samples == samples.max(axis=0)) | (samples == samples.min(axis=0))
    # The first that applies is the one reported.
    faults = {
        Quality.RAILED: (at_extreme.mean(axis=0) > _RAILED_SHARE) & (np.abs(samples).max(axis=0) > _RAIL_UV),
        Quality.FLAT: band_uv < _FLAT_UV,
        Quality.HUM: hum_uv > np.maximum(_HUM_UV, band_uv),
        Quality.NOISY: band_uv > _NOISE_UV,
    }
    return [
        next((fault for fault, applies in faults.items() if applies[channel]), Quality.GOOD)
        for channel in range(samples.shape[1])
    ]
