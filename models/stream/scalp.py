"""Telling a scalp's signal from what an amplifier picks up with the cap off."""

from functools import cache

import numpy as np

from bci_app.models.stream.filtering import BAND_HZ, RATE_HZ, Samples

# The check runs every CHECK_STEP samples on the last CHECK_LENGTH, so that it has three tries within 2 s.
CHECK_LENGTH = 128
CHECK_STEP = 32
_SHORTEST = 96
# Resampling leaves a flat channel varying by less than this share of its offset.
_ROUNDING = 1e-12

_FREQUENCIES = np.fft.rfftfreq(CHECK_LENGTH, 1 / RATE_HZ)
# Slow waves, the rhythms, and the highest band that aliased mains hum does not reach.
_BANDS = np.array([(low <= _FREQUENCIES) & (high > _FREQUENCIES) for low, high in ((0.5, 4), (4, 14), (27, 37))])
_BAND_MEANS = (_BANDS / _BANDS.sum(axis=1, keepdims=True)).T
_COMPARED = slice(*np.searchsorted(_FREQUENCIES, (4, 37)))
_RHYTHMS = slice(*np.searchsorted(_FREQUENCIES, BAND_HZ))
_hanning = cache(np.hanning)

# Mean squared correlations between channels. Independent noise stays under the first, plus the second divided
# by the root of the number of pairs, 99 times in 100. Neighbours on a scalp give 0.2 to 0.5, and never the last.
_CHANCE_CORRELATION = 0.035
_CHANCE_SPREAD = 0.08
_SAME_SIGNAL = 0.98
# Usual correlations are too weak to be missed if their mean square is under this, on up to three channels and on more.
_TELLING_ON_FEW = 0.2
_TELLING_ON_MANY = 0.08
# The share of its usual correlations that a signal must keep, and must keep if its spectrum is flat too.
_LIKENESS = 0.2
_LIKENESS_IF_FLAT = 0.35

# Log power of slow waves and of the rhythms over the high band. White noise stays under both 98 times in 100. On a
# scalp the second is about 2.4, and where muscle lowers it the first stays high.
_FLAT_SLOW_TILT = 1.5
_FLAT_RHYTHM_TILT = 1.0
# Muscle can flatten a scalp's spectrum, but it does not keep all three bands this level for this many checks.
_WHITE_RANGE = 0.35
_WHITE_CHECKS = 40
# Checks that must pass in a row before the signal counts as a scalp's again.
_RECOVERY_CHECKS = 3


class ScalpCheck:
    """Judges whether a signal comes from a scalp.

    On a scalp, neighbouring electrodes share much of their signal, and power falls with frequency. Open
    electrodes give noise that is unrelated between channels, or the same on all of them, or white. Averaging
    logarithms over frequency keeps mains hum from swaying any of these tests.

    Attributes
    ----------
    off_scalp : bool
        The latest judgement.
    levels : ndarray, shape (3,), or None
        The mean log power of slow waves, the rhythms and the high band, if the latest update could measure them.
    """

    def __init__(self) -> None:
        self.off_scalp = False
        self.levels: Samples | None = None
        self._passes_needed = 0
        self._history = np.zeros((_WHITE_CHECKS, len(_BANDS)))
        self._check_count = 0

    def update(self, recent: Samples, usual: Samples | None = None) -> bool:
        """Judge the latest signal, and return `off_scalp`.

        Parameters
        ----------
        recent : ndarray, shape (samples, channels)
            Up to `CHECK_LENGTH` samples at `RATE_HZ`, not band-passed.
        usual : ndarray, shape (channels, channels), optional
            The covariance that these electrodes have had on the scalp.
        """
        self.levels = None
        if len(recent) < _SHORTEST:
            return self.off_scalp
        live = (np.abs(recent - recent[0]) > _ROUNDING * np.abs(recent[0])).any(axis=0)
        signal = recent.T[live]
        if not len(signal):
            return self.off_scalp
        signal -= signal.sum(axis=1, keepdims=True) / len(recent)
        signal *= _hanning(len(recent))
        spectrum = np.fft.rfft(signal, CHECK_LENGTH)
        power = (spectrum * spectrum.conj()).real
        log_power = np.log(power + 1e-30)
        self.levels = log_power.sum(axis=0) @ _BAND_MEANS / len(signal)
        self._history[self._check_count % _WHITE_CHECKS] = self.levels
        self._check_count += 1
        failed = self._stays_white()
        slow, rhythms, high = self.levels.tolist()
        flat = slow - high < _FLAT_SLOW_TILT and rhythms - high < _FLAT_RHYTHM_TILT
        if len(spectrum) == 1:
            failed |= flat
        else:
            correlation = _shared_signal(spectrum[:, _COMPARED], power[:, _COMPARED], log_power[:, _COMPARED])
            pair_count = len(spectrum) * (len(spectrum) - 1) / 2
            unrelated = correlation < _CHANCE_CORRELATION + _CHANCE_SPREAD / pair_count**0.5
            # Bipolar channels can be unrelated on a scalp too, so that alone does not decide.
            if unrelated:
                likeness = None if usual is None else _likeness(spectrum[:, _RHYTHMS], usual[np.ix_(live, live)])
                failed |= flat if likeness is None else likeness < (_LIKENESS_IF_FLAT if flat else _LIKENESS)
            failed |= correlation > _SAME_SIGNAL
        self._passes_needed = _RECOVERY_CHECKS if failed else max(0, self._passes_needed - 1)
        self.off_scalp = self._passes_needed > 0
        return self.off_scalp

    def _stays_white(self) -> bool:
        totals = self._history.sum(axis=0).tolist()
        return self._check_count >= _WHITE_CHECKS and (max(totals) - min(totals)) / _WHITE_CHECKS < _WHITE_RANGE


def _shared_signal(spectrum: np.ndarray, power: Samples, log_power: Samples) -> float:
    """Return the channels' mean squared correlation, with every frequency counting alike."""
    count, frequency_count = spectrum.shape
    # Channels are weighed alike first, so that a loud one does not set the frequencies' weights.
    channel_weights = np.exp(log_power.sum(axis=1) / -frequency_count)
    scaled = spectrum / (np.sqrt(channel_weights @ power) + 1e-30)
    parts = scaled.view(scaled.real.dtype)
    squares = np.square(parts @ parts.T)
    inverse_powers = 1 / (np.vecdot(parts, parts) + 1e-30)
    # Each channel's correlation with itself adds one.
    return float(inverse_powers @ squares @ inverse_powers - count) / (count * (count - 1))


def _likeness(spectrum: np.ndarray, usual: Samples) -> float | None:
    """Return how much of their usual correlations the channels show, or None if they usually have little."""
    expected = _correlations(usual)
    if np.mean(expected**2) < (_TELLING_ON_FEW if len(usual) <= 3 else _TELLING_ON_MANY):
        return None
    return float(_correlations((spectrum @ spectrum.conj().T).real) @ expected / (expected @ expected))


def _correlations(covariance: Samples) -> Samples:
    """Return the correlation of every pair of different channels."""
    sizes = np.sqrt(np.diag(covariance)) + 1e-15
    return (covariance / np.outer(sizes, sizes))[~np.eye(len(sizes), dtype=bool)]
