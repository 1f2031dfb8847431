"""How each class changes the power at each electrode. This holds no widget."""

from dataclasses import dataclass

import numpy as np

from bci_app.acquisition.chunks import Samples
from bci_app.calibration.paradigm import Task
from bci_app.calibration.profiles.profile import Profile

# A smaller fall is not worth naming an electrode for.
_NOTABLE_FALL = 0.05


@dataclass(frozen=True, eq=False)
class PowerChange:
    """One class's trials against all the others.

    Attributes
    ----------
    task : Task
    channels : tuple of str
    shares : ndarray, shape (channels,)
        The change in the decoder's band, as a share: -0.3 is 30% less power.
    """

    task: Task
    channels: tuple[str, ...]
    shares: Samples

    def __str__(self) -> str:
        lowest = int(self.shares.argmin())
        if self.shares[lowest] > -_NOTABLE_FALL:
            return f"{self.task.title}: no fall in power"
        return f"{self.task.title}: {-self.shares[lowest]:.0%} less at {self.channels[lowest]}"


def power_changes(profile: Profile) -> list[PowerChange]:
    """Return a change for each class, or none if the calibration is no better than chance.

    The trials are those that the verdict rests on, grouped by their cue. Grouping them by the decoder's output would
    only show what the decoder looks for, which is a textbook picture for anybody.
    """
    if not profile.above_chance:
        return []
    scored = slice(-profile.assessment.score.count, None)
    labels = np.array(profile.log.labels[scored])
    log_powers = profile.log.powers[scored]
    changes = []
    for task in profile.paradigm.tasks:
        own = labels == task.name
        if own.any() and not own.all():
            # Medians, so that one trial with a blink does not paint the map.
            difference = np.median(log_powers[own], axis=0) - np.median(log_powers[~own], axis=0)
            changes.append(PowerChange(task, profile.channels, np.expm1(difference)))
    return changes
