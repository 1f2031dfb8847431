"""From samples to traces that are quick to paint and easy to read. This holds no widget."""

import numpy as np

from bci_app.acquisition.channels import PRESETS, have_positions, positions
from bci_app.acquisition.chunks import Samples

_ROUND_HEIGHTS_UV = np.outer(10.0 ** np.arange(0, 6), (1, 2, 5)).ravel()
# At this many standard deviations a row, neighbouring traces seldom touch.
_DEVIATIONS_PER_ROW = 8
# The scale holds until it is this many times too large or too small, so that it does not flicker.
_SCALE_SLACK = 2.0


def peaks_of(samples: Samples, step: int, end: int = 0) -> Samples:
    """Shorten a signal without losing its peaks, and centre each channel.

    Parameters
    ----------
    samples : ndarray, shape (samples, channels)
        Missing values are drawn on the channel's centre line.
    step : int
        Each `step` samples become their least and their greatest. Steps of 1 and 2 would save nothing.
    end : int
        The number of the last sample. Bins start at multiples of `step`, so a scrolling trace does not shimmer.

    Returns
    -------
    ndarray, shape (channels, points)
    """
    if step > 2:
        samples = samples[: len(samples) - end % step]
        samples = samples[len(samples) % step :]
        bins = samples.reshape(-1, step, samples.shape[1])
        samples = np.stack([bins.min(axis=1), bins.max(axis=1)], axis=1).reshape(-1, samples.shape[1])
    present = np.isfinite(samples)
    means = np.where(present, samples, 0).sum(axis=0, dtype=float) / np.maximum(present.sum(axis=0), 1)
    return np.where(present, samples - means, 0).T


def row_height_uv(traces: Samples, current_uv: float = 0.0) -> float:
    """Return a round distance between rows that suits the typical one of (channels, points) microvolts."""
    wanted_uv = max(_DEVIATIONS_PER_ROW * float(np.median(traces.std(axis=1))), _ROUND_HEIGHTS_UV[0])
    if wanted_uv / _SCALE_SLACK <= current_uv <= wanted_uv * _SCALE_SLACK:
        return current_uv
    return float(_ROUND_HEIGHTS_UV[np.abs(np.log(_ROUND_HEIGHTS_UV / wanted_uv)).argmin()])


def motor_channels(channels: tuple[str, ...]) -> tuple[str, ...]:
    """Return the channels nearest to C3, Cz and C4, or the first three if their places are unknown."""
    if not have_positions(channels):
        return channels[:3]
    distances = np.linalg.norm(positions(PRESETS["motor-3"])[:, None] - positions(channels), axis=2)
    return tuple(dict.fromkeys(channels[nearest] for nearest in distances.argmin(axis=1)))
