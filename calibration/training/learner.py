"""The learning side of a calibration: predict each trial, then train on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.markers import REST
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.training.base_model import INTENT, BaseModel
from bci_app.calibration.training.fine_tuning import FineTuner, starting_state
from bci_app.calibration.training.recipe import Recipe
from bci_app.models.shallow.frozen import FrozenNetwork

_BASE_TRIALS, _PROFILE_TRIALS = 10.0, 10.0  # what the starting model's offsets are worth
_REST_WEIGHT = 0.5
_MOST_PER_LABEL = 400


@dataclass(eq=False)
class Stretch:
    """A trial or a pause. It is aligned again while later signal improves the alignment."""

    filtered: Samples
    aligned: Samples
    end: int


class Learner:
    def __init__(
        self, channels: Sequence[str], start: BaseModel | Profile | None, *, untrained: bool, recipe: Recipe
    ) -> None:
        """`untrained` says that the start knows nothing of some class, so the classifier must learn faster."""
        state = start.state if isinstance(start, Profile) else starting_state(channels, start, recipe.seed)
        self._tuner = FineTuner(channels, state, untrained=untrained, recipe=recipe)
        self.stretches: dict[str, list[Stretch]] = {}
        self._start_level = self._level(self._tuner.frozen())
        if isinstance(start, Profile):
            self._start_centres, self._start_trials = start.centres, _PROFILE_TRIALS
        elif start is not None:
            self._start_centres, self._start_trials = start.centres, _BASE_TRIALS
        else:
            self._start_centres, self._start_trials = np.tile(self._start_level, (2, 1)), 1e-3

    @staticmethod
    def _level(network: FrozenNetwork) -> Samples:
        """Each filter's log gain, which shifts its feature for imagery and rest alike."""
        return np.log(np.square(network.kernel).sum(axis=(0, 1)) * np.square(network.scale) + 1e-12)

    def add(self, label: str, stretch: Stretch) -> None:
        kept = self.stretches.setdefault(label, [])
        kept.append(stretch)
        del kept[:-_MOST_PER_LABEL]

    def train(self) -> None:
        self._tuner.train({label: [s.aligned for s in kept] for label, kept in self.stretches.items()})

    def network(self, classes: Sequence[str], per_label: int) -> tuple[FrozenNetwork, Samples]:
        """Return the network, centred on the last `per_label` stretches of each label, and those centres."""
        network = self._tuner.frozen()
        recent = {label: kept[-per_label:] for label, kept in self.stretches.items()}
        means = {
            label: np.mean([network.log_power(s.aligned).mean(axis=0) for s in kept], axis=0)
            for label, kept in recent.items()
        }
        start = self._start_centres + self._level(network) - self._start_level
        no_shift = np.zeros(start.shape[1])
        counts = [len(recent.get(name, ())) for name in classes]
        # Balanced over classes, and worth nothing until each has a trial.
        trials = len(classes) ** 2 / sum(1 / count for count in counts) if all(counts) else 0.0
        imagery_shift = np.mean([means[name] for name in classes], axis=0) - start[0] if trials else no_shift
        rests = len(recent.get(REST, ()))
        rest_shift = means[REST] - start[1] if rests else no_shift
        # What sets this person apart shifts rest and imagery alike, so each informs the other.
        common = _REST_WEIGHT * min(rests, 10)
        imagery_shift = (trials * imagery_shift + common * rest_shift) / (trials + common + self._start_trials)
        centres = start + np.array([imagery_shift, (rests * rest_shift + imagery_shift) / (rests + 1)])
        offsets = -centres[0] @ network.weights[0]
        offsets[INTENT] = -centres.mean(axis=0) @ network.weights[0][:, INTENT]
        return replace(network, offsets=offsets.astype(np.float32)), centres

    def state(self, network: FrozenNetwork) -> dict[str, Samples]:
        return self._tuner.state() | {"final_layer.conv_classifier.bias": network.offsets}
