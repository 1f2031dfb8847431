"""When evidence becomes a command, and the fit that makes doing nothing give none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit, logit

from bci_app.acquisition.chunks import Samples
from bci_app.calibration.evidence import FRAME_S, evidence, window_means
from bci_app.errors import BciError

DEFAULT_FALSE_PER_MINUTE = 2.0
FALSE_PER_MINUTE_RANGE = (0.25, 8.0)
DWELL_FRAMES = (2, 5, 9)
_REFRACTORY_S = 0.5
_DWELL_COST = 0.02  # a longer dwell must win this much hit rate, as it delays every command

# The prior, in log-odds of evidence, from other people's rest (see docs/methods.md).
_QUANTILE, _PRIOR_LEVEL, _PRIOR_S = 0.95, 0.3, 15.0
_MARGINS = (1.35, 1.17, 0.9)  # above that quantile, for one false command a minute at each dwell time
_MARGIN_PER_LOG_RATE, _RELEASE_MARGIN = 0.66, 1.0


@dataclass(frozen=True)
class Thresholds:
    """A command starts after `dwell_s` over `start`, and is held until its evidence falls under `release`."""

    start: float
    release: float
    dwell_s: float
    false_per_minute: float


class CommandGate:
    def __init__(self, thresholds: Thresholds) -> None:
        self.thresholds = thresholds
        self._command = self._candidate = -1
        self._frames_over = self._frames_to_wait = 0

    def __call__(self, evidences: Sequence[float] | None) -> int:
        """Take one frame's evidence for each class, or None on a bad signal. Return the commanded class, or -1."""
        if self._command >= 0:
            if evidences is None or evidences[self._command] < self.thresholds.release:
                self._command, self._frames_over, self._frames_to_wait = -1, 0, round(_REFRACTORY_S / FRAME_S)
        elif self._frames_to_wait:
            self._frames_to_wait -= 1
        elif evidences is None or (strongest := max(evidences)) < self.thresholds.start:
            self._frames_over = 0
        else:
            candidate = evidences.index(strongest)
            self._frames_over = self._frames_over + 1 if candidate == self._candidate else 1
            self._candidate = candidate
            if self._frames_over >= round(self.thresholds.dwell_s / FRAME_S):
                self._command = candidate
        return self._command


def _sustained(series: Samples, dwell: int) -> Samples:
    """The level that a series has kept for the last `dwell` frames."""
    return sliding_window_view(series, dwell, axis=0).min(axis=-1) if len(series) >= dwell else series[:0]


def sustained_peaks(logits: Samples, outputs: Sequence[int], target: int) -> list[float]:
    """For each dwell time, the highest start threshold at which a trial would have given its command."""
    series = evidence(window_means(logits), outputs)[:, target]
    return [float(_sustained(series, dwell).max(initial=0)) for dwell in DWELL_FRAMES]


def check_false_rate(false_per_minute: float) -> None:
    low, high = FALSE_PER_MINUTE_RANGE
    if not low <= false_per_minute <= high:
        raise BciError(f"The false-command rate must be {low:g} to {high:g} a minute, not {false_per_minute:g}.")


def fit_thresholds(
    rest_logits: Samples, trial_peaks: Samples, outputs: Sequence[int], false_per_minute: float
) -> Thresholds:
    """Fit to frames of rest that the network had not trained on.

    A minute of rest holds too few false commands to count. So the person's own rest gives the level that
    evidence seldom passes, and other people's gives the margin above it that each rate and dwell time needs.
    """
    check_false_rate(false_per_minute)
    strongest = logit(evidence(window_means(rest_logits), outputs).max(axis=1).clip(1e-4, 1 - 1e-4))
    seconds = len(strongest) * FRAME_S
    own = np.quantile(strongest, _QUANTILE) if seconds else 0.0
    seldom = (seconds * own + _PRIOR_S * _PRIOR_LEVEL) / (seconds + _PRIOR_S)
    candidates = []
    for i, (dwell, margin) in enumerate(zip(DWELL_FRAMES, _MARGINS, strict=True)):
        level = seldom + margin - _MARGIN_PER_LOG_RATE * np.log(false_per_minute)
        start, release = float(expit(level)), float(expit(level - _RELEASE_MARGIN))
        hit_rate = (trial_peaks[:, i] >= start).sum() / (len(trial_peaks) + 10)
        candidates.append((hit_rate - _DWELL_COST * i, Thresholds(start, release, dwell * FRAME_S, false_per_minute)))
    return max(candidates, key=lambda candidate: candidate[0])[1]
