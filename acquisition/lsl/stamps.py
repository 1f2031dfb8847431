"""What time stamps say, in live streams, XDF files and tables: the true rate, and where samples were lost.

Everything here works on the *lag* of a sample: its stamp, less the time that its number and the stated rate give it.
A sound signal keeps its lag. Bursts and jitter raise it for a moment, lost samples raise it for good, and a wrong
rate makes it drift.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.lsl.rate_check import FEWEST_JUDGED_S, RateCheck, rate_fault
from bci_app.errors import RecordingError

# A loss this long breaks the signal in two. Wireless amplifiers jitter by nearly as much.
GAP_S = 0.25
# A straight line through more than a quarter of a mu cycle would look like a weakened rhythm, which is imagery.
_LONGEST_BRIDGE_S = 0.025
# How far from a whole number of sample periods a step may be in stamps that count as exact.
_EXACT_PERIODS = 0.15
# Stamps are exact within a push in any case, so they must have been so for several pushes.
_EXACT_FOR_S = 4
# At the very start, a few stamps can look exact by chance.
_FIRST_TRUSTED_S = 0.2


def _has_step_over(stamps: Samples, known: int, limit_s: float) -> bool:
    """Whether a stamp after the first `known` lies this far after the one before it. Most pushes need no other test."""
    new = stamps[max(0, known - 1) :]
    return bool((new[1:] - new[:-1] > limit_s).any())


class GapFinder:
    """Finds breaks in unsmoothed stamps, without mistaking bursts or a slightly wrong rate for them.

    A gap is a stamp whose lag is `GAP_S` more than that of any stamp in the last second.

    Parameters
    ----------
    rate_hz : float
        The stated rate.
    """

    def __init__(self, rate_hz: float) -> None:
        self._rate_hz = rate_hz
        self._recent_stamps: Samples = np.empty(0)

    def __call__(self, stamps: Samples) -> list[int]:
        """Return the positions, among these next stamps, of the samples that follow a gap."""
        known = len(self._recent_stamps)
        memory = round(self._rate_hz)
        joined = np.concatenate([self._recent_stamps, stamps])
        self._recent_stamps = joined[-memory:]
        if not _has_step_over(joined, known, GAP_S):
            return []
        lags = joined - np.arange(len(joined)) / self._rate_hz
        jumps = np.flatnonzero(np.diff(lags) > GAP_S) + 1
        return [int(i) - known for i in jumps if i >= known and lags[i] - lags[max(0, i - memory) : i].max() > GAP_S]


class Bridge:
    """Fills in a few lost samples with a straight line, where the stamps are exact enough to say how many.

    Parameters
    ----------
    rate_hz : float
        The stated rate.
    """

    def __init__(self, rate_hz: float) -> None:
        self._rate_hz = rate_hz
        self._recent_stamps: Samples = np.empty(0)
        self._last_sample: Samples | None = None

    def __call__(self, samples: Samples, stamps: Samples) -> tuple[Samples, Samples, NDArray[np.intp]]:
        """Bridge the next piece of signal.

        Parameters
        ----------
        samples : ndarray, shape (samples, channels)
        stamps : ndarray, shape (samples,)
            In seconds.

        Returns
        -------
        samples, stamps : ndarray
            The same, with the lost ones put in.
        rows : ndarray of int
            For each sample returned, the row given at or before it. The end of the previous piece is row -1.
        """
        earlier_stamps = self._recent_stamps
        previous = samples[:1] if self._last_sample is None else self._last_sample
        missing = self._count_missing(stamps)
        self._last_sample = samples[-1:].copy()
        if missing is None:
            return samples, stamps, np.arange(len(samples))

        places = np.cumsum(missing + 1) - 1
        wanted = np.arange(places[-1] + 1)
        following = np.searchsorted(places, wanted)
        remaining = (places[following] - wanted) / (missing[following] + 1)
        lost = remaining > 0

        def filled(first: Samples, values: Samples) -> Samples:
            result = values[following].astype(float)
            before = np.concatenate([first, values])[following[lost]]
            result[lost] += ((before - result[lost]).T * remaining[lost]).T
            return result

        previous_stamp = earlier_stamps[-1:] if len(earlier_stamps) else stamps[:1]
        return filled(previous, samples), filled(previous_stamp, stamps), following - lost

    def _count_missing(self, stamps: Samples) -> NDArray[np.intp] | None:
        """Return how many samples to put in before each one, or None if there are none."""
        memory = round(_EXACT_FOR_S * self._rate_hz)
        joined = np.concatenate([self._recent_stamps, stamps])
        known = len(self._recent_stamps)
        self._recent_stamps = joined[-memory - 1 :]
        if not _has_step_over(joined, known, (2 - _EXACT_PERIODS) / self._rate_hz):
            return None
        periods = np.diff(joined, prepend=np.nan) * self._rate_hz
        whole = np.round(periods)
        short_losses = (whole >= 2) & (whole - 1 <= _LONGEST_BRIDGE_S * self._rate_hz)
        if not short_losses[known:].any():
            return None
        inexact_so_far = np.cumsum(~((np.abs(periods - whole) < _EXACT_PERIODS) & (whole >= 1)))
        earlier = np.maximum(np.arange(len(joined)) - memory, 0)
        trusted = inexact_so_far == inexact_so_far[earlier]
        trusted[: round(_FIRST_TRUSTED_S * self._rate_hz)] = False
        missing = np.where(short_losses & trusted, whole - 1, 0).astype(np.intp)[known:]
        return missing if missing.any() else None


@dataclass(frozen=True, eq=False)
class Mended:
    """A whole signal, with its short losses filled in and its breaks found.

    Attributes
    ----------
    samples : ndarray, shape (samples, channels)
    stamps : ndarray, shape (samples,)
        In seconds.
    rows : ndarray of int, shape (samples,)
        For each sample, the original row at or before it.
    gaps : list of int
        The samples that follow a break. A stretch that lost too much has one every second.
    bridged : int
        How many samples were filled in.
    lost_share : float
        The share of the time for which there were no samples, 0 to 1.
    """

    samples: Samples
    stamps: Samples
    rows: NDArray[np.intp]
    gaps: list[int]
    bridged: int
    lost_share: float


def mend(name: str, samples: Samples, stamps: Samples, rate_hz: float) -> Mended:
    """Check a recorded signal against its time stamps, as a live stream is checked.

    Parameters
    ----------
    name : str
        What to call the signal in an error.
    samples : ndarray, shape (samples, channels)
    stamps : ndarray, shape (samples,)
        Unsmoothed, in seconds.
    rate_hz : float
        The stated rate.

    Returns
    -------
    Mended

    Raises
    ------
    RecordingError
        If for most of the time the true rate is far from the stated one, or too many samples are lost.
    """
    unsound = RateCheck(rate_hz)(stamps)
    judged_s = len(stamps) // round(rate_hz) - FEWEST_JUDGED_S
    if unsound and len(unsound) > judged_s / 2:
        raise RecordingError(rate_fault(name, _mean_rate(stamps[np.isfinite(stamps)]) or np.inf, rate_hz))
    filled, filled_stamps, rows = Bridge(rate_hz)(samples, stamps)
    gaps = {*GapFinder(rate_hz)(filled_stamps), *np.searchsorted(rows, unsound).tolist()}
    expected = (np.nanmax(stamps) - np.nanmin(stamps)) * rate_hz + 1
    lost_share = max(0.0, 1 - len(stamps) / float(expected))
    return Mended(filled, filled_stamps, rows, sorted(gaps), len(filled) - len(samples), lost_share)


def _mean_rate(stamps: Samples) -> float | None:
    """Return the samples that came in a second, apart from dropouts."""
    stride = int(np.clip(len(stamps) // 8, 1, 2000))
    spans_s = np.diff(stamps[::stride])
    if not len(spans_s) or np.median(spans_s) <= 0:
        return None
    gaps = GapFinder(max(1.0, stride / float(np.median(spans_s))))(stamps)
    steps = np.delete(np.diff(stamps), np.array(gaps, np.intp) - 1)
    return float(1 / steps.mean()) if steps.sum() > 0 else None


def true_rate(stamps: Samples) -> float | None:
    """Return the sampling rate that these stamps show, or None if they do not advance.

    Stamps are in seconds. They may be rounded, missing, shared by a burst of samples, or skip lost samples.
    """
    stamps = stamps[np.isfinite(stamps)]
    if (mean_rate_hz := _mean_rate(stamps)) is None:
        return None
    steps = np.diff(stamps)
    usual_s = np.median(steps)
    single_steps = steps[steps < 1.5 * usual_s]
    # In bursts, most steps say nothing about the rate.
    is_regular = steps.min() > 0 and len(single_steps) > 0.8 * len(steps) and usual_s * mean_rate_hz > 0.4
    return float(1 / single_steps.mean()) if is_regular else mean_rate_hz


def nearest(stamps: Samples, stamp: float) -> int:
    """Return the position of the stamp that is nearest in time."""
    after = min(int(np.searchsorted(stamps, stamp)), len(stamps) - 1)
    return after - 1 if after and stamp - stamps[after - 1] < stamps[after] - stamp else after
