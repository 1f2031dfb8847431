"""The signal around each cue, for the figures that need no decoder."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from mne.time_frequency import psd_array_welch, tfr_array_morlet
from scipy import signal

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.files.recording import Recording
from bci_app.acquisition.markers import REST
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.spans import pieces_of, spans_of

BANDS_HZ = {"Mu": (8, 13), "Beta": (14, 30)}
FREQUENCIES_HZ = np.arange(5.0, 36.0)
# Ends before the cue, so that no wavelet in it sees the response.
BASELINE_S = (-1.0, -0.25)
_AFTER_IMAGERY_S = 1.0
# Longer than half a wavelet, so that the ends of a cut are never shown.
_PADDING_S = 0.5
_COMMON_RATE_HZ = 100
_DECIMATION = 5
# Each wavelet has as many cycles as fit in this time.
_WAVELET_S = 0.5


@dataclass(frozen=True, eq=False)
class PowerOverTime:
    """Each class's power over time and frequency, against the time before the cue.

    Attributes
    ----------
    times_s : ndarray, shape (times,)
        From the cue.
    changes : dict of str to ndarray, shape (channels, frequencies, times)
        For each class, at `FREQUENCIES_HZ`, as a share: -0.3 is 30% less power.
    counts : dict of str to int
        The trials of each class.
    """

    times_s: Samples
    changes: dict[str, Samples]
    counts: dict[str, int]


def power_over_time(recordings: Sequence[Recording], channels: Sequence[str], paradigm: Paradigm) -> PowerOverTime:
    """Average Morlet wavelet power over each class's trials. The classes share one baseline, to be comparable."""
    first_s = BASELINE_S[0] - _PADDING_S
    last_s = paradigm.timing.imagery_s + _AFTER_IMAGERY_S + _PADDING_S
    length = round((last_s - first_s) * _COMMON_RATE_HZ)
    trials = defaultdict(list)
    for recording in recordings:
        for cue in recording.cues:
            if cue.label in paradigm.classes and not cue.rejected:
                cut = _cut(recording, channels, cue.onset_s + first_s, cue.onset_s + last_s)
                if cut is not None:
                    trials[cue.label].append(signal.resample(signal.detrend(cut), length, axis=1))

    times_s = first_s + np.arange(0, length, _DECIMATION) / _COMMON_RATE_HZ
    shown = (times_s >= BASELINE_S[0]) & (times_s <= last_s - _PADDING_S)
    counts = {name: len(trials[name]) for name in paradigm.classes if trials[name]}
    if not counts:
        return PowerOverTime(times_s[shown], {}, {})
    powers = {name: _mean_power(np.array(trials[name]))[..., shown] for name in counts}
    overall = np.average(list(powers.values()), axis=0, weights=list(counts.values()))
    baseline = overall[..., times_s[shown] <= BASELINE_S[1]].mean(axis=2, keepdims=True)
    return PowerOverTime(times_s[shown], {name: power / baseline - 1 for name, power in powers.items()}, counts)


def _mean_power(trials: Samples) -> Samples:
    cycles = FREQUENCIES_HZ * _WAVELET_S
    return tfr_array_morlet(
        trials, _COMMON_RATE_HZ, FREQUENCIES_HZ, cycles, decim=_DECIMATION, output="avg_power", verbose="error"
    )


def band_powers(recordings: Sequence[Recording], channels: Sequence[str], paradigm: Paradigm) -> dict[str, Samples]:
    """Return (trials, bands, channels) of log power in `BANDS_HZ`, for rest and each class that has two trials."""
    powers = defaultdict(list)
    for recording in recordings:
        second = round(recording.info.rate_hz)
        for label, cut in _imagery_and_rest(recording, channels, paradigm):
            spectrum, frequencies_hz = psd_array_welch(
                cut, second, n_fft=second, n_overlap=second // 2, verbose="error"
            )
            in_bands = [(frequencies_hz >= low) & (frequencies_hz <= high) for low, high in BANDS_HZ.values()]
            powers[label].append([np.log(spectrum[:, in_band]).mean(axis=1) for in_band in in_bands])
    return {label: np.array(powers[label]) for label in (*paradigm.classes, REST) if len(powers[label]) >= 2}


def signed_r_squared(first: Samples, second: Samples) -> Samples:
    """Return the share of the variance over two groups of trials that the group explains.

    It is negative where the first group is lower. Trials lie along the first axis, which the result lacks.

    Examples
    --------
    >>> float(signed_r_squared(np.array([0, 2]), np.array([2, 4])))
    -0.5
    """
    both = np.concatenate([first, second])
    difference = first.mean(axis=0) - second.mean(axis=0)
    return difference * np.abs(difference) * len(first) * len(second) / len(both) ** 2 / both.var(axis=0)


def _imagery_and_rest(
    recording: Recording, channels: Sequence[str], paradigm: Paradigm
) -> Iterator[tuple[str, Samples]]:
    for span in spans_of(recording.cues, recording.duration_s, paradigm.timing):
        for piece in pieces_of(span, paradigm.timing) if span.label == REST else [span]:
            cut = None if piece.rejected else _cut(recording, channels, piece.start_s, piece.end_s)
            if cut is not None:
                yield piece.label, cut


def _cut(recording: Recording, channels: Sequence[str], start_s: float, stop_s: float) -> Samples | None:
    """Return (channels, samples) in µV, or None unless there is a second or more of unbroken, living signal."""
    rate_hz = recording.info.rate_hz
    start = round(start_s * rate_hz)
    stop = round(stop_s * rate_hz)
    has_gap = any(first < stop and after > start for first, after in recording.gaps)
    if has_gap or start < 0 or stop > recording.raw.n_times or stop - start < round(rate_hz):
        return None
    cut = recording.raw.get_data([recording.raw.ch_names.index(name) for name in channels], start, stop) * 1e6
    return cut if np.isfinite(cut).all() and np.ptp(cut, axis=1).all() else None


def living_channels(recordings: Sequence[Recording], channels: Sequence[str]) -> list[str]:
    """Return those of the channels whose signal changes in every recording."""
    is_alive = np.ones(len(channels), bool)
    for recording in recordings:
        changes = [(np.abs(np.diff(chunk.samples, axis=0)) > 0).any(axis=0) for chunk in recording.chunks(channels)]
        is_alive &= np.any(changes, axis=0)
    return [name for name, alive in zip(channels, is_alive, strict=True) if alive]
