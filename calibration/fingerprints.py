"""Recognising a stretch of signal that was seen before, whatever file or form it comes in."""

import numpy as np

from bci_app.models.stream.filtering import Samples

_BINS = 24
_CHANNELS = 3
FINGERPRINT_LENGTH = _BINS * _CHANNELS
# The filter has forgotten what came before a stretch, or that nothing did, after this many samples.
_SKIPPED = 10
# Copies of a stretch differ by under 0.15 in root-mean-square log power, even if rounded or resampled, and
# different stretches by over 0.45.
_SAME = 0.25


def fingerprint(filtered: Samples) -> Samples:
    """Return how the power of up to three channels rises and falls over a (samples, channels) stretch."""
    columns = np.linspace(0, filtered.shape[1] - 1, _CHANNELS).round().astype(int)
    squares = np.square(filtered[_SKIPPED:, columns])
    starts = np.arange(_BINS) * len(squares) // _BINS
    log_powers = np.log(np.add.reduceat(squares, starts) + 1e-9)
    # Without each channel's own level, so that another gain changes nothing.
    return (log_powers - log_powers.mean(axis=0)).ravel().astype(np.float16)


def log_powers(filtered: Samples) -> Samples:
    """Return each channel's log power over a (samples, channels) stretch."""
    return np.log(np.square(filtered).mean(axis=0) + 1e-6)


def seen_before(new: Samples, known: Samples) -> bool:
    """Return whether a fingerprint is among the (stretches, `FINGERPRINT_LENGTH`) known ones."""
    distances = np.sqrt(np.square(np.subtract(known, new, dtype=np.float32)).mean(axis=1))
    return bool((distances < _SAME * min(1.0, 2 * float(new.std(dtype=np.float32)))).any())
