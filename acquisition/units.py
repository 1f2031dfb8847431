"""Finding the unit from the signal itself, since amplifiers misreport it."""

import numpy as np

from bci_app.acquisition.chunks import Samples

_SMALLEST_UV = 0.3  # the 8-30 Hz amplitude of EEG lies between this and a thousand times this


def amplitude_spectrum(samples: Samples, rate_hz: float) -> tuple[Samples, Samples]:
    """Return frequencies and (frequencies, channels) RMS amplitudes, whose squares sum to the variance."""
    time = np.linspace(-1, 1, len(samples))[:, None]
    centred = np.nan_to_num(samples - samples[:1], posinf=0, neginf=0)
    centred = centred - centred.mean(axis=0)
    centred -= time * (time * centred).sum(axis=0) / (time * time).sum()
    window = np.hanning(len(samples))[:, None]
    gain = np.sqrt(2 / (len(samples) * (window * window).sum()))
    return np.fft.rfftfreq(len(samples), 1 / rate_hz), np.abs(np.fft.rfft(centred * window, axis=0)) * gain


def band_amplitude(frequencies: Samples, amplitudes: Samples, low_hz: float, high_hz: float) -> Samples:
    return np.linalg.norm(amplitudes[(frequencies >= low_hz) & (frequencies <= high_hz)], axis=0)


def microvolts_per_unit(samples: Samples, rate_hz: float) -> float | None:
    """Return the power of 1,000 that makes these samples microvolts, or None if they are flat or too few."""
    length = round(rate_hz)
    seconds = [samples[start : start + length] for start in range(0, len(samples) - length + 1, length)]
    sizes = np.array([band_amplitude(*amplitude_spectrum(second, rate_hz), 8, 30) for second in seconds])
    if not sizes.any():
        return None
    return float(1000.0 ** -np.floor(np.log10(np.median(sizes[sizes > 0]) / _SMALLEST_UV) / 3))
