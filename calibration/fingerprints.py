"""Recognising a stretch of signal that was seen before, whatever file or form it comes in."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bci_app.models.stream.filtering import Samples

# A fingerprint is the log power of three views of the signal in 24 bins of 70 ms.
_BINS = 24
_BIN_LENGTH = 7
FINGERPRINT_LENGTH = 3 * _BINS
# It starts this far into a stretch, so that a copy whose cues are shifted, or whose trials are shorter, still holds it.
_START = 70
# Copies differ by under a quarter of a fingerprint's own size, even if rounded or resampled, and different
# stretches by over a half.
_SAME = 0.35
_GLIMPSE = slice(None, None, 4)


def fingerprints_of(filtered: Samples) -> Samples:
    """Return (starts, `FINGERPRINT_LENGTH`): a (samples, channels) stretch's fingerprint from every possible start."""
    first, middle, last = filtered[:, [0, filtered.shape[1] // 2, -1]].T
    # Differences between channels, because another reference changes none of them.
    views = [first - middle, middle - last, first - last]
    if filtered.shape[1] < 3:
        views = [first - last if filtered.shape[1] == 2 else first] * 3
    if len(filtered) < _BINS * _BIN_LENGTH + 4:
        return np.empty((0, FINGERPRINT_LENGTH), np.float32)
    # Each view keeps another part of the band, so that even one channel gives three.
    bands = np.array([views[0][4:], views[1][4:] + views[1][:-4], views[2][4:] + views[2][2:-2]])
    powers = sliding_window_view(np.square(bands), _BIN_LENGTH, axis=1).sum(axis=2)
    windows = sliding_window_view(np.log(powers + 1e-9), (_BINS - 1) * _BIN_LENGTH + 1, axis=1)[..., ::_BIN_LENGTH]
    # Without each view's own level, so that another gain changes nothing.
    centred = windows - windows.mean(axis=2, keepdims=True)
    return centred.transpose(1, 0, 2).reshape(-1, FINGERPRINT_LENGTH).astype(np.float32)


def one_to_keep(fingerprints: Samples) -> Samples:
    """Return the one of a stretch's fingerprints that a profile keeps. It is NaN if the stretch is too short."""
    if not len(fingerprints):
        return np.full(FINGERPRINT_LENGTH, np.nan, np.float16)
    return fingerprints[min(_START, len(fingerprints) // 2)].astype(np.float16)


class KnownSignal:
    """Fingerprints that were kept, ready to be searched.

    Parameters
    ----------
    *kept : ndarray, shape (stretches, `FINGERPRINT_LENGTH`)
    """

    def __init__(self, *kept: Samples) -> None:
        self._kept = np.concatenate(kept, dtype=np.float32)
        self._reaches = _SAME**2 * np.square(self._kept).sum(axis=1)
        self._glimpses = np.ascontiguousarray(self._kept[:, _GLIMPSE])

    def holds(self, fingerprints: Samples) -> bool:
        """Return whether any of a stretch's fingerprints is among the kept ones."""
        if not len(fingerprints):
            return False
        # A part of two fingerprints is no further apart than the whole, so a glimpse rules out nearly all.
        near = _least_distances(fingerprints[:, _GLIMPSE], self._glimpses) < self._reaches
        return bool((_least_distances(fingerprints, self._kept[near]) < self._reaches[near]).any())


def _least_distances(fingerprints: Samples, kept: Samples) -> Samples:
    """Return each kept one's squared distance from the nearest of the fingerprints."""
    distances = (-2 * fingerprints) @ kept.T
    distances += np.vecdot(fingerprints, fingerprints)[:, None]
    return distances.min(axis=0) + np.vecdot(kept, kept)


def log_powers(filtered: Samples) -> Samples:
    """Return each channel's log power over a (samples, channels) stretch."""
    return np.log(np.square(filtered).mean(axis=0) + 1e-6)
