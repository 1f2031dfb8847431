"""What the spectrum of a trial or of rest says: muscle, and whether there is a rhythm to read."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import stdtr

from bci_app.models.stream.filtering import RATE_HZ, Samples

_SEGMENT_LENGTH = 100
_FREQUENCIES = np.fft.rfftfreq(_SEGMENT_LENGTH, 1 / RATE_HZ)
# Above the rhythms, where muscle is strong. Mains hum at 60 Hz folds onto 40 Hz.
_MUSCLE_BAND = (_FREQUENCIES >= 31) & (_FREQUENCIES <= 45) & (np.abs(_FREQUENCIES - 40) > 1)
_LOW_BAND = (_FREQUENCIES >= 8) & (_FREQUENCIES <= 18)
_RHYTHM_BAND = (_FREQUENCIES >= 8) & (_FREQUENCIES <= 26)
_BACKGROUND_BAND = ((_FREQUENCIES >= 3) & (_FREQUENCIES <= 7)) | ((_FREQUENCIES >= 28) & (_FREQUENCIES <= 35))
# Muscle tells two labels apart if it differs between them by this much log power and this many standard
# deviations, with this chance of being luck at any electrode.
_MUSCLE_LOG_RATIO = 0.25
_MUSCLE_EFFECT = 1.3
_MUSCLE_RISK = 0.01
# Or if, over all electrodes, it typically correlates this much with the label.
_MUSCLE_CORRELATION = 0.27
# Enough orders of the labels to tell that risk.
_PERMUTATIONS = 1000


def power_spectrum(broadband: Samples) -> Samples:
    """Return (channels, frequencies), in steps of 1 Hz, of a second or more of (samples, channels)."""
    segments = sliding_window_view(broadband, _SEGMENT_LENGTH, axis=0)[:: _SEGMENT_LENGTH // 2]
    segments = (segments - segments.mean(axis=2, keepdims=True)) * np.hanning(_SEGMENT_LENGTH)
    return np.square(np.abs(np.fft.rfft(segments))).mean(axis=0) + 1e-9


def band_powers(broadband: Samples) -> Samples:
    """Return (2, channels): the log power of mu and low beta, and of the band above the rhythms.

    Give it aligned channels. Alignment magnifies what one electrode does not share with its neighbours, as muscle
    does not, and the decoder reads it so magnified.
    """
    log_spectrum = np.log(power_spectrum(broadband))
    return np.array([log_spectrum[:, band].mean(axis=1) for band in (_LOW_BAND, _MUSCLE_BAND)])


def rhythm_db(log_spectrum: Samples) -> float:
    """Return how far the strongest mu or beta peak of a (channels, frequencies) log spectrum rises over 1/f."""
    line = np.polynomial.polynomial.polyfit(
        np.log(_FREQUENCIES[_BACKGROUND_BAND]), log_spectrum[:, _BACKGROUND_BAND].T, 1
    )
    background = np.polynomial.polynomial.polyval(np.log(_FREQUENCIES[_RHYTHM_BAND]), line)
    return float((log_spectrum[:, _RHYTHM_BAND] - background).max() * 10 / np.log(10))


def muscle_tells_apart(targets: np.ndarray, bands: Samples) -> bool:
    """Return whether some label differs from the others in muscle.

    Imagery changes the rhythms, and leaves the band above them nearly alone. Muscle does the opposite, so it is
    told by its spectrum, wherever the electrodes are.

    Parameters
    ----------
    targets : ndarray of int, shape (trials,)
    bands : ndarray, shape (trials, 2, channels)
        Each trial's `band_powers`.
    """
    # Tension comes and goes on the whole head at once, which hides a one-sided difference unless it is taken out.
    bands = np.concatenate([bands, bands - bands.mean(axis=2, keepdims=True)], axis=2)
    for target in np.unique(targets):
        own = targets == target
        if min(own.sum(), (~own).sum()) < 2:
            continue
        low, high = np.abs(bands[own].mean(axis=0) - bands[~own].mean(axis=0))
        large = high > np.maximum(_MUSCLE_LOG_RATIO, low)
        if not large.any():
            continue
        if _clear_at_one_place(bands[:, 1, large], own, bands.shape[2]):
            return True
        if np.linalg.norm(high) > np.linalg.norm(low) and _clear_over_all(bands[:, 1], own):
            return True
    return False


def _clear_at_one_place(powers: Samples, own: np.ndarray, place_count: int) -> bool:
    """Return whether a column of (trials, places) differs by more than luck would at any of `place_count` places."""
    freedom = len(own) - 2
    squares = powers[own].var(axis=0) * own.sum() + powers[~own].var(axis=0) * (~own).sum()
    effect = np.abs(powers[own].mean(axis=0) - powers[~own].mean(axis=0)) / np.sqrt(squares / freedom + 1e-9)
    luck = 2 * stdtr(freedom, -effect * np.sqrt(own.sum() * (~own).mean())) * place_count
    return bool(((effect > _MUSCLE_EFFECT) & (luck < _MUSCLE_RISK)).any())


def _clear_over_all(powers: Samples, own: np.ndarray) -> bool:
    """Return whether the places' differences together exceed those of nearly all other orders of the labels."""
    standard = (powers - powers.mean(axis=0)) / (powers.std(axis=0) + 1e-9)
    orders = np.random.default_rng(0).permuted(np.tile(own, (_PERMUTATIONS, 1)), axis=1)
    sizes = np.square(np.vstack([own, orders]) @ standard).sum(axis=1)
    # With hundreds of trials, even a trace of muscle that could not drive the decoder is no longer luck.
    typical_correlation = np.sqrt(sizes[0] / (powers.shape[1] * own.sum() * (~own).sum()))
    return bool(np.mean(sizes >= sizes[0]) < _MUSCLE_RISK / 2 and typical_correlation > _MUSCLE_CORRELATION)
