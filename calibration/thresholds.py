"""When evidence becomes a command."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

from numpy.lib.stride_tricks import sliding_window_view

from bci_app.calibration.evidence import evidence, window_means
from bci_app.calibration.rest_model import RestModel
from bci_app.errors import BciError, check_type
from bci_app.models.stream.filtering import RATE_HZ
from bci_app.models.stream.frames import Frames

DEFAULT_FALSE_PER_MINUTE = 2.0
FALSE_PER_MINUTE_RANGE = (0.25, 8.0)
# Shorter and longer dwells hit no more often at the same false rate.
_DWELL_S = 0.3
_REFRACTORY_S = 0.5
# Rest may spend this share of its time over the start threshold for one false command a minute. The share grows
# with this power of the rate. Both were fitted on the rest of PhysioNet's odd-numbered people.
_SHARE_AT_ONE_A_MINUTE = 0.0105
_SHARE_EXPONENT = 1.25
# A command is released at the level that rest exceeds this much more of the time.
_RELEASE_SHARE = 0.1


@dataclass(frozen=True)
class Thresholds:
    """When a command starts and ends.

    Attributes
    ----------
    start : float
        A command starts once its evidence has stayed over this
    dwell_s : float
        for this long.
    release : float
        It is held until its evidence falls under this.
    false_per_minute : float
        The commands that these allow in a minute of rest.
    """

    start: float
    release: float
    dwell_s: float
    false_per_minute: float

    @classmethod
    def fit(cls, rest: RestModel, false_per_minute: float) -> Thresholds:
        """Place them so that rest gives about this many commands a minute."""
        check_false_rate(false_per_minute)
        share = share_of_rest(false_per_minute)
        return cls(rest.level(share), rest.level(share + _RELEASE_SHARE), _DWELL_S, float(false_per_minute))


def share_of_rest(false_per_minute: float) -> float:
    """Return the share of its time that rest may spend over the start threshold."""
    return _SHARE_AT_ONE_A_MINUTE * false_per_minute**_SHARE_EXPONENT


def check_false_rate(false_per_minute: float) -> None:
    """Refuse a rate that the thresholds were not fitted for."""
    check_type("false_per_minute", false_per_minute, Real, "a number")
    low, high = FALSE_PER_MINUTE_RANGE
    if not low <= false_per_minute <= high:
        raise BciError(f"The false-command rate must be {low:g} to {high:g} a minute, not {false_per_minute:g}.")


def sustained_peak(frames: Frames, target: int) -> float:
    """Return the highest start threshold at which these frames would have given the command numbered `target`."""
    series = evidence(window_means(frames.logits))[:, target]
    dwell = round(_DWELL_S * RATE_HZ / frames.geometry.stride)
    return float(sliding_window_view(series, dwell).min(axis=1).max()) if len(series) >= dwell else 0.0


class CommandGate:
    """Turns evidence into commands, one frame at a time.

    Parameters
    ----------
    thresholds : Thresholds
        May be replaced at any time.
    frame_s : float
        The time from one frame to the next.
    """

    def __init__(self, thresholds: Thresholds, frame_s: float) -> None:
        self.thresholds = thresholds
        self._frame_s = frame_s
        self._command = -1
        self._candidate = -1
        self._frames_over = 0
        self._frames_to_wait = 0

    def __call__(self, evidences: Sequence[float] | None) -> int:
        """Take one frame's evidence for each class, or None on a bad signal. Return the commanded class, or -1."""
        if self._command >= 0:
            if evidences is None or evidences[self._command] < self.thresholds.release:
                self._command = -1
                self._frames_over = 0
                self._frames_to_wait = round(_REFRACTORY_S / self._frame_s)
        elif self._frames_to_wait:
            self._frames_to_wait -= 1
        elif evidences is None or max(evidences) < self.thresholds.start:
            self._frames_over = 0
        else:
            candidate = evidences.index(max(evidences))
            self._frames_over = self._frames_over + 1 if candidate == self._candidate else 1
            self._candidate = candidate
            if self._frames_over >= round(self.thresholds.dwell_s / self._frame_s):
                self._command = candidate
        return self._command
