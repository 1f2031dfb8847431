"""Fitting the practice game to the person.

The cursor's speed is measured against the person's own evidence, so that it moves for everyone. A higher level is
faster and allows less time, which leaves less room to outvote a wrong start.
"""

import numpy as np

from bci_app.calibration.evidence import probabilities
from bci_app.calibration.profiles.profile import Profile

# At each level, how long the person's typical evidence takes to carry the cursor to a target.
_CROSSINGS_S = (4.0, 3.2, 2.5, 2.0, 1.5)
TOP_LEVEL = len(_CROSSINGS_S)
# Between these hit rates a level stays: hard enough to learn from, and mostly a success.
_STEP_DOWN_BELOW = 0.6
_STEP_UP_FROM = 0.8
# Someone whose decoder is always unsure would otherwise get a cursor that jumps at every flicker.
_SMALLEST_LEAD = 0.1
# For a profile without trials.
_USUAL_LEAD = 0.4


def crossing_s(level: int) -> float:
    """Return how long typical evidence takes to reach a target at this level, from 1 to `TOP_LEVEL`."""
    return _CROSSINGS_S[level - 1]


def typical_lead(profile: Profile) -> float:
    """Return by how much the likeliest label's probability has usually led the next one's."""
    if not profile.log.labels:
        return _USUAL_LEAD
    ranked = np.sort(probabilities(profile.log.logits), axis=1)
    return max(_SMALLEST_LEAD, float(np.mean(ranked[:, -1] - ranked[:, -2])))


def first_level(profile: Profile) -> int:
    """Return the level for someone who has never practised."""
    return next_level(2, profile.accuracy or 0.0)


def next_level(level: int, hit_rate: float) -> int:
    """Return the level that follows a round."""
    if hit_rate >= _STEP_UP_FROM:
        return min(TOP_LEVEL, level + 1)
    return max(1, level - 1) if hit_rate < _STEP_DOWN_BELOW else level
