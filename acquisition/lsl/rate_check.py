"""Telling from time stamps that a signal's true rate is far from its stated one, or that many samples are lost.

Both make the lag of the stamps drift; see `stamps`.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np

from bci_app.acquisition.chunks import Samples

# A rate that is a tenth off moves a 10 Hz rhythm by 1 Hz. Real amplifiers stay within a few hundredths.
RATE_TOLERANCE = 0.1
# The lag of an OpenBCI's stamps wanders by this much with nothing lost.
JITTER_S = 0.5
# Long enough for a loss of a seventh to stand out from that jitter.
_JUDGED_S = 12
FEWEST_JUDGED_S = 4
# A single change of lag this far from the usual one is a dropout, which says nothing about the rate.
_DROPOUT_S = 1.0


class RateCheck:
    """Compares the rate that the stamps show with the stated one, once for each second's worth of samples.

    Parameters
    ----------
    rate_hz : float
        The stated rate.

    Attributes
    ----------
    true_rate_hz : float or None
        The samples that really came in a second, lately, if that is too far from the stated rate.
    """

    def __init__(self, rate_hz: float) -> None:
        self._rate_hz = rate_hz
        self._block = round(rate_hz)
        self._pending: Samples = np.empty(0)
        self._lowest_lag_s: float | None = None
        self._rises_s: deque[float] = deque(maxlen=_JUDGED_S)
        self._falls_s: deque[float] = deque(maxlen=_JUDGED_S)
        self._backlog_s = 0.0
        self.true_rate_hz: float | None = None

    def __call__(self, stamps: Samples) -> list[int]:
        """Return positions among these next stamps, one a second, at which the signal is unsound."""
        known = len(self._pending)
        joined = np.concatenate([self._pending, stamps])
        unsound = []
        for end in range(self._block, len(joined) + 1, self._block):
            self._judge(joined[end - self._block : end])
            if self.true_rate_hz is not None:
                unsound.append(end - 1 - known)
        self._pending = joined[len(joined) // self._block * self._block :]
        return unsound

    def _judge(self, stamps: Samples) -> None:
        block_s = self._block / self._rate_hz
        # The lowest lag of a second belongs to the sample that was held up least.
        lowest_lag_s = float(np.fmin.reduce(stamps - np.arange(self._block) / self._rate_hz))
        if not np.isfinite(lowest_lag_s):
            self._lowest_lag_s = None
            return
        if self._lowest_lag_s is not None:
            self._note(lowest_lag_s - self._lowest_lag_s - block_s)
        self._lowest_lag_s = lowest_lag_s
        if len(self._rises_s) < FEWEST_JUDGED_S:
            return
        drift = max(_drift(self._rises_s), 0) or min(_drift(self._falls_s), 0)
        self.true_rate_hz = self._block / max(block_s + drift, 1e-3) if drift else None

    def _note(self, change_s: float) -> None:
        """A sender that catches up after a stall is not too fast, so falls first pay back earlier rises."""
        self._rises_s.append(change_s)
        if self.true_rate_hz is not None and self.true_rate_hz > self._rate_hz:
            self._backlog_s = 0.0
            self._falls_s.append(change_s)
            return
        self._backlog_s += change_s
        self._falls_s.append(min(self._backlog_s, 0.0))
        self._backlog_s = max(self._backlog_s, 0.0)


def _drift(changes_s: Sequence[float]) -> float:
    """Return the lag's mean change a second, or 0 if jitter or a slightly wrong rate explains it."""
    changes = np.array(changes_s)
    usual = np.sort(changes)[len(changes) // 2]
    changes = changes[np.abs(changes - usual) < _DROPOUT_S]
    explained_s = RATE_TOLERANCE * len(changes) + JITTER_S
    return float(changes.mean()) if abs(changes.sum()) > explained_s else 0.0


def rate_fault(subject: str, true_rate_hz: float, rate_hz: float) -> str:
    """Return the sentence for a signal whose true rate is far from its stated one."""
    if true_rate_hz > rate_hz:
        return (
            f"{subject} states {rate_hz:g} Hz but has about {true_rate_hz:.0f} samples a second; "
            "correct the rate in the program that it comes from."
        )
    return (
        f"{subject} states {rate_hz:g} Hz but has only about {true_rate_hz:.0f} samples a second, so "
        f"{1 - true_rate_hz / rate_hz:.0%} of its samples are lost or the rate is wrong; "
        "bring the headset nearer to its receiver, or correct the rate in the program that it comes from."
    )
