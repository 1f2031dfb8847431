"""Finding the unit from the signal itself, since amplifiers misreport it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from bci_app.acquisition.chunks import Samples

# The 8-30 Hz amplitude of EEG lies between this and a thousand times this, so only one unit fits it.
_SMALLEST_UV = 0.3
# Nearly all EEG lies well inside that range. A second outside this one says little about the unit.
_USUAL_UV = (0.7, 100.0)
# EEG is at least this much stronger at 4-13 Hz than at 25-38 Hz, hertz for hertz. White noise gives 1.
_LEAST_FALL = 1.5
# In a file, this share of the EEG-like seconds is enough for their unit to beat that of louder ones.
_LEAST_SHARE = 0.1
# Live, this many seconds in a row must agree before the unit changes.
_AGREEING_S = 2
# After this many EEG-like seconds the unit stays, so that a signal which fades away reads as flat.
_SETTLED_S = 20


def amplitude_spectrum(samples: Samples, rate_hz: float) -> tuple[Samples, Samples]:
    """Return the spectrum of a stretch of signal, without its offset and drift.

    Parameters
    ----------
    samples : ndarray, shape (samples, channels)
    rate_hz : float

    Returns
    -------
    frequencies : ndarray, shape (frequencies,)
        In Hz.
    amplitudes : ndarray, shape (frequencies, channels)
        RMS amplitudes, whose squares sum to the variance.
    """
    time = np.linspace(-1, 1, len(samples))[:, None]
    centred = np.nan_to_num(samples - samples[:1], posinf=0, neginf=0)
    centred = centred - centred.mean(axis=0)
    centred -= time * (time * centred).sum(axis=0) / (time * time).sum()
    window = np.hanning(len(samples))[:, None]
    gain = np.sqrt(2 / (len(samples) * (window * window).sum()))
    return np.fft.rfftfreq(len(samples), 1 / rate_hz), np.abs(np.fft.rfft(centred * window, axis=0)) * gain


def band_amplitude(frequencies: Samples, amplitudes: Samples, low_hz: float, high_hz: float) -> Samples:
    """Return each channel's RMS amplitude within a band, from what `amplitude_spectrum` gave."""
    return np.linalg.norm(amplitudes[(frequencies >= low_hz) & (frequencies <= high_hz)], axis=0)


@dataclass(frozen=True)
class _Vote:
    """What one second of signal says about its unit."""

    factor: float
    usual_size: bool
    falls: bool

    @property
    def is_eeg_like(self) -> bool:
        return self.usual_size and self.falls


def _vote(second: Samples, rate_hz: float) -> _Vote | None:
    spectrum = amplitude_spectrum(second, rate_hz)
    sizes = band_amplitude(*spectrum, 8, 30)
    alive = np.isfinite(sizes) & (sizes > 0)
    if not alive.any():
        return None
    size = np.median(sizes[alive])
    factor = float(1000.0 ** -np.floor(np.log10(size / _SMALLEST_UV) / 3))
    # The bands hold 10 and 14 frequencies.
    low = np.median(band_amplitude(*spectrum, 4, 13)[alive]) / np.sqrt(10)
    high = np.median(band_amplitude(*spectrum, 25, 38)[alive]) / np.sqrt(14)
    return _Vote(factor, bool(_USUAL_UV[0] < size * factor < _USUAL_UV[1]), bool(low > _LEAST_FALL * high))


def microvolts_per_unit(samples: Samples, rate_hz: float) -> float | None:
    """Return the power of 1,000 that makes a recording microvolts, or None if it is flat or shorter than a second.

    Noise only makes a signal louder, so the quieter seconds decide, if they look like EEG.

    Parameters
    ----------
    samples : ndarray, shape (samples, channels)
        Judged second by second, so whole seconds from all over a recording can be joined.
    rate_hz : float
    """
    length = round(rate_hz)
    seconds = (samples[start : start + length] for start in range(0, len(samples) - length + 1, length))
    votes = [vote for second in seconds if (vote := _vote(second, rate_hz))]
    if not votes:
        return None
    counts = Counter(vote.factor for vote in votes if vote.is_eeg_like)
    enough = max(_AGREEING_S, _LEAST_SHARE * counts.total())
    supported = [factor for factor, count in counts.items() if count >= enough]
    return max(supported) if supported else sorted(vote.factor for vote in votes)[len(votes) // 2]


class UnitFinder:
    """Finds a live signal's unit from its first second, and corrects it if that second proves to have been noise.

    Parameters
    ----------
    rate_hz : float

    Attributes
    ----------
    factor : float or None
        The power of 1,000 that makes the samples microvolts, or None until a second that is not flat has come.
        When it changes, the signal before and after do not join.
    """

    def __init__(self, rate_hz: float) -> None:
        self.factor: float | None = None
        self._rate_hz = rate_hz
        self._waiting: list[Samples] = []
        self._eeg_like_s = 0
        self._dissent: list[_Vote] = []

    @property
    def is_confirmed(self) -> bool:
        """Whether some second has looked like EEG in this unit."""
        return self._eeg_like_s > 0

    def push(self, samples: Samples) -> float | None:
        """Take the next (samples, channels) in the source's own unit, and return `factor`."""
        if self._eeg_like_s >= _SETTLED_S:
            return self.factor
        self._waiting.append(np.array(samples, float))
        length = round(self._rate_hz)
        if sum(map(len, self._waiting)) >= length:
            waiting = np.concatenate(self._waiting)
            while len(waiting) >= length and self._eeg_like_s < _SETTLED_S:
                self._count(_vote(waiting[:length], self._rate_hz))
                waiting = waiting[length:]
            self._waiting = [waiting]
        return self.factor

    def _count(self, vote: _Vote | None) -> None:
        if vote is None:
            return
        if self.factor is None or vote.factor == self.factor:
            self.factor = vote.factor
            self._eeg_like_s += vote.is_eeg_like
            self._dissent = []
            return
        is_quieter = vote.factor > self.factor
        if self._eeg_like_s:
            convinces = is_quieter and vote.is_eeg_like
        else:
            convinces = vote.is_eeg_like or (is_quieter and vote.usual_size)
        agreeing = [earlier for earlier in self._dissent if earlier.factor == vote.factor]
        self._dissent = [*agreeing, vote] if convinces else []
        if len(self._dissent) >= _AGREEING_S:
            self.factor = vote.factor
            self._eeg_like_s = sum(each.is_eeg_like for each in self._dissent)
            self._dissent = []
