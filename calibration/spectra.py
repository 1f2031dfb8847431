"""What the spectrum of a trial or of rest says: muscle, and whether there is a rhythm to read."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import stdtr

from bci_app.models.stream.filtering import RATE_HZ, Samples

_SEGMENT_LENGTH = 100
_FREQUENCIES = np.fft.rfftfreq(_SEGMENT_LENGTH, 1 / RATE_HZ)
# Above the rhythms, where muscle is strong. Mains hum at 60 Hz folds onto 40 Hz.
_MUSCLE_BAND = (_FREQUENCIES >= 31) & (_FREQUENCIES <= 45) & (np.abs(_FREQUENCIES - 40) > 1)
_RHYTHM_BAND = (_FREQUENCIES >= 8) & (_FREQUENCIES <= 26)
_BACKGROUND_BAND = ((_FREQUENCIES >= 3) & (_FREQUENCIES <= 7)) | ((_FREQUENCIES >= 28) & (_FREQUENCIES <= 35))
# Muscle tells two labels apart if it differs between them by this much log power and this many standard
# deviations, with this chance of being luck at any electrode.
_MUSCLE_LOG_RATIO = 0.4
_MUSCLE_EFFECT = 1.5
_MUSCLE_RISK = 0.01


def power_spectrum(broadband: Samples) -> Samples:
    """Return (channels, frequencies), in steps of 1 Hz, of a second or more of (samples, channels)."""
    segments = sliding_window_view(broadband, _SEGMENT_LENGTH, axis=0)[:: _SEGMENT_LENGTH // 2]
    segments = (segments - segments.mean(axis=2, keepdims=True)) * np.hanning(_SEGMENT_LENGTH)
    return np.square(np.abs(np.fft.rfft(segments))).mean(axis=0) + 1e-9


def muscle_power(spectrum: Samples) -> Samples:
    """Return each channel's log power above the rhythms."""
    return np.log(spectrum[:, _MUSCLE_BAND]).mean(axis=1)


def rhythm_db(log_spectrum: Samples) -> float:
    """Return how far the strongest mu or beta peak of a (channels, frequencies) log spectrum rises over 1/f."""
    line = np.polynomial.polynomial.polyfit(
        np.log(_FREQUENCIES[_BACKGROUND_BAND]), log_spectrum[:, _BACKGROUND_BAND].T, 1
    )
    background = np.polynomial.polynomial.polyval(np.log(_FREQUENCIES[_RHYTHM_BAND]), line)
    return float((log_spectrum[:, _RHYTHM_BAND] - background).max() * 10 / np.log(10))


def muscle_tells_apart(targets: np.ndarray, muscle: Samples, powers: Samples) -> bool:
    """Return whether some label differs from the others in muscle.

    Imagery changes the rhythms, and leaves the band above them nearly alone. Muscle does the opposite, so it is
    told by its spectrum, wherever the electrodes are.

    Parameters
    ----------
    targets : ndarray of int, shape (trials,)
    muscle, powers : ndarray, shape (trials, channels)
        Log power above the rhythms' band, and in it.
    """
    for target in np.unique(targets):
        own = targets == target
        if min(own.sum(), (~own).sum()) < 2:
            continue
        difference = muscle[own].mean(axis=0) - muscle[~own].mean(axis=0)
        in_rhythms = powers[own].mean(axis=0) - powers[~own].mean(axis=0)
        freedom = len(own) - 2
        squares = muscle[own].var(axis=0) * own.sum() + muscle[~own].var(axis=0) * (~own).sum()
        effect = np.abs(difference) / np.sqrt(squares / freedom + 1e-9)
        luck = 2 * stdtr(freedom, -effect * np.sqrt(own.sum() * (~own).mean())) * muscle.shape[1]
        large = (np.abs(difference) > np.maximum(_MUSCLE_LOG_RATIO, np.abs(in_rhythms))) & (effect > _MUSCLE_EFFECT)
        if (large & (luck < _MUSCLE_RISK)).any():
            return True
    return False
