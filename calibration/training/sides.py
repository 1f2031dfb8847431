"""Noticing that left and right are the other way round."""

from dataclasses import replace

import numpy as np

from bci_app.acquisition.markers import REST
from bci_app.calibration.paradigm import MOVEMENT_TASKS, Paradigm
from bci_app.calibration.training.memory import Stretch
from bci_app.calibration.training.tuned import TunedPart
from bci_app.calibration.training.weighing import swap_probability
from bci_app.models.stream.filtering import Samples

_MIRRORS = {task.name: task.mirror for task in MOVEMENT_TASKS if task.mirror}


def mirrors_of(paradigm: Paradigm) -> dict[str, str]:
    """Return what each label becomes when left and right are swapped, or nothing if one becomes no label."""
    mirrors = {task.name: task.mirror for task in paradigm.tasks if task.mirror and task.mirror in paradigm.classes}
    return mirrors | {REST: REST} if len(mirrors) == len(paradigm.tasks) else {}


class SideCheck:
    """Keeps asking the network that a sitting started with about its trials.

    Fine-tuning soon unlearns a pattern that is the wrong way round, so only the untouched network can show it.

    Parameters
    ----------
    start : TunedPart
    """

    def __init__(self, start: TunedPart) -> None:
        self._start = start
        self._trials: list[Stretch] = []
        self._logits: list[Samples] = []

    def add(self, trial: Stretch) -> None:
        """Take a trial of imagery."""
        network = self._start.network
        self._trials.append(trial)
        self._logits.append(network.log_power(trial.aligned).mean(axis=0) @ network.weights[0])

    def probability(self, paradigm: Paradigm) -> float:
        """Return the probability that the sides are swapped. It is 0 for a paradigm without both hands."""
        sides = [name for name in paradigm.classes if _MIRRORS.get(name, name) != name and name in self._start.classes]
        chosen = [i for i, trial in enumerate(self._trials) if trial.label in sides]
        if len(sides) < 2 or not chosen:
            return 0.0
        logits = np.array(self._logits)[np.ix_(chosen, [self._start.classes.index(name) for name in sides])]
        groups = [sides.index(self._trials[i].label) for i in chosen]
        return swap_probability(logits - logits.mean(axis=0), groups, [1 - group for group in groups])

    def start_again(self, swapped: bool) -> TunedPart:
        """Return the starting network with its sides as given, and make its logits the trials' records."""
        classes = tuple(_MIRRORS.get(name, name) if swapped else name for name in self._start.classes)
        centre = np.mean(self._logits, axis=0)
        for trial, logits in zip(self._trials, self._logits, strict=True):
            trial.record |= dict(zip(classes, (logits - centre).tolist(), strict=False))
        return replace(self._start, classes=classes)
