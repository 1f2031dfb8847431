"""Keeping intent at the same level during rest, however much of the time is spent imagining.

Alignment centres the signal on whatever the person has been doing. After minutes of rest, rest therefore looks
like the calibration's mix of rest and imagery. Closed eyes and drifting contacts move it too. So the recent intent
logits are explained as two humps, rest and imagery a known distance above it, and the lower hump is moved back to
where calibration found it. Windows that clearly favour a class count towards the upper hump.
"""

import numpy as np

from bci_app.calibration.rest_model import RestModel
from bci_app.calibration.training.tuned import INTENT
from bci_app.models.stream.filtering import Samples

# The hypotheses, in units of rest's spread: where rest now lies, how much wider it is, and the share of imagery.
_SHIFTS = np.linspace(-6, 6, 97)
_WIDTHS = np.array([0.8, 1.0, 1.25, 1.6, 2.0])[:, None]
_SHARES = np.array([0.02, 0.3, 0.55])[:, None, None]
# The rest were tuned on PhysioNet's odd-numbered people and the two people of the OpenBCI recordings.
_WIDTH_PRIOR = np.array([0.2, 0.55, 0.19, 0.05, 0.01])[:, None]
_SHARE_PRIOR = np.array([0.5, 0.15, 0.35])[:, None, None]
_SHIFT_PRIOR = 0.5
# About this share of a calibration is imagery.
_CALIBRATION_SHARE = 0.45
# A long memory places rest precisely. A short one catches a sudden rise, as when the eyes open, and is believed
# where it lies more than the slack above the other.
_MEMORY_BLOCKS = np.array([40, 8])[:, None, None, None]
_SLACK = 0.1
# Windows overlap and rest wanders, so in each memory a block counts as this much of an independent observation.
_BLOCK_WORTH = np.array([0.4, 0.7])[:, None, None, None]
# The density that any value has, so that one artefact rules out nothing.
_OUTLIER_DENSITY = 1e-3


class RestLevel:
    """Follows where rest lies on the intent output, without labels.

    Parameters
    ----------
    rest : RestModel
        Where calibration found it.
    """

    def __init__(self, rest: RestModel) -> None:
        self._rest = rest
        self._mean = float(rest.mean[INTENT])
        self._spread = rest.intent_spread
        self._distance = rest.separation / self._spread
        # Beyond a few spreads the humps are plain to see, and only the grid's reach needs to grow.
        self._shifts = _SHIFTS * max(1.0, self._distance / 6)
        expected = (_CALIBRATION_SHARE - _SHARES) * self._distance
        uncertainty = np.hypot(_SHIFT_PRIOR, expected)
        surprise = np.log1p(((self._shifts - expected) / uncertainty) ** 2 / 4)
        self._prior = np.log(_WIDTH_PRIOR * _SHARE_PRIOR / uncertainty) - 2.5 * surprise
        self._likelihood = np.zeros((len(_MEMORY_BLOCKS), *self._prior.shape))
        # For each hypothesis: one, its shift and its width. Weighted sums of these give the posterior means.
        self._moments = np.column_stack(
            [np.broadcast_to(each, self._prior.shape).ravel() for each in (1, self._shifts, _WIDTHS)]
        )
        self._shift = 0.0
        self._width = 1.0

    def observe(self, logits: Samples) -> None:
        """Take the mean logits of the last two seconds, as the network gave them. Call it once a block."""
        above_rest = ((logits[INTENT] - self._mean) / self._spread - self._shifts) / _WIDTHS
        resting = np.exp(-(above_rest**2) / 2)
        imagining = np.exp(-((above_rest - self._distance / _WIDTHS) ** 2) / 2) * self._rest.class_ratio(logits)
        density = ((1 - _SHARES) * resting + _SHARES * imagining) / _WIDTHS + _OUTLIER_DENSITY
        self._likelihood *= 1 - 1 / _MEMORY_BLOCKS
        self._likelihood += _BLOCK_WORTH * np.log(density)
        log_posterior = self._prior + self._likelihood
        weights = np.exp(log_posterior - log_posterior.max(axis=(1, 2, 3), keepdims=True))
        long, short = weights.reshape(len(weights), -1) @ self._moments
        self._shift = float(max(long[1] / long[0], short[1] / short[0] - _SLACK))
        self._width = float(long[2] / long[0])

    def corrected(self, logits: Samples) -> Samples:
        """Return (frames, outputs) logits with intent moved so that rest lies where calibration found it."""
        corrected = logits.copy()
        corrected[:, INTENT] = self._mean + (logits[:, INTENT] - self._mean - self._shift * self._spread) / self._width
        return corrected
