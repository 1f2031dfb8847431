"""Fitting the base model's part of the network to one person, two crops at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from bci_app.acquisition.channels import mirror_order
from bci_app.acquisition.markers import REST
from bci_app.calibration.paradigm import MAX_CLASSES
from bci_app.calibration.training.adam import Adam
from bci_app.calibration.training.memory import Checkpoint
from bci_app.calibration.training.recipe import Recipe
from bci_app.calibration.training.tuned import INTENT, TunedPart, visible_channels
from bci_app.models.norms.running import RunningNorm
from bci_app.models.shallow.crop_features import crop_features
from bci_app.models.stream.filtering import Samples

# Fits in the pause between two cues on one slow core.
_STEPS_PER_TRIAL = 14
# The rest were tuned on PhysioNet's odd-numbered people.
# Pairs of imagery and rest train intent, and tune the filters to the person's own rhythms.
_REST_SHARE = 0.4
_KERNEL_RATE = 8e-4
_CLASSIFIER_RATE = 4e-4
# An output that the base model lacks starts from nothing, so it learns this much faster.
_UNTRAINED_SPEED = 25.0
_CROP_LENGTH = 300
_DROPOUT = 0.4
# The size of the random mixing of channels, and the share of pairs that have left and right swapped.
_MIXING = 0.3
_MIRROR_SHARE = 0.25
# The weights in use average all trials' weights, the nth counting as n to this power.
_AVERAGING = 2.0


class FineTuner:
    """Trains on pairs of crops with different labels.

    The loss sees only the difference within a pair, so offsets play no part; the learner sets them from the
    person's mean features. The weights in use are a running average, which removes most of the noise of such
    small batches.

    Parameters
    ----------
    channels : sequence of str
    start : TunedPart
    recipe : Recipe
    rounds : int
        How many trials `start` has already been tuned on.

    Attributes
    ----------
    classes : tuple of str
        The classes that have an output so far.
    rounds : int
    """

    def __init__(self, channels: Sequence[str], start: TunedPart, recipe: Recipe, rounds: int = 0) -> None:
        self.classes = start.classes
        self.rounds = rounds
        self._start = start
        self._pairs = recipe.batch_size // 2
        self._rng = np.random.default_rng([recipe.seed, rounds])
        self._twins = mirror_order(channels)
        self._geometry = start.network.geometry
        self._norm = RunningNorm(recipe.norm, start.network.scale, start.network.shift)
        taps, channel_count, filter_count = start.network.kernel.shape
        self._kernel = Adam(start.network.kernel.reshape(-1, filter_count).T, _KERNEL_RATE)
        self._stored_shape = (filter_count, taps, 1, channel_count)
        visible = visible_channels(channels, filter_count, start.intent_filter_count)
        self._visible = np.tile(visible, taps).astype(np.float32)

        # Rows are kept free for classes that may join. Adam's steps have a fixed size, so a row that is stored
        # smaller and multiplied on use learns faster.
        weights = start.network.weights[0].T
        rows = np.vstack([weights[:INTENT], np.zeros((MAX_CLASSES, filter_count)), weights[INTENT]])
        pretrained = [name in start.pretrained for name in start.classes] + [False] * MAX_CLASSES
        self._speeds = np.where([*pretrained, bool(start.pretrained)], 1, _UNTRAINED_SPEED)[:, None].astype(np.float32)
        self._classifier = Adam(rows / self._speeds, _CLASSIFIER_RATE)
        self._averages = [self._kernel.weights.copy(), self._classifier.weights.copy()]

    def add_classes(self, classes: Sequence[str]) -> None:
        """Give an output to each of these classes that has none."""
        self.classes = tuple(dict.fromkeys([*self.classes, *classes]))

    def checkpoint(self) -> Checkpoint | None:
        """Return what `resume` needs, or None before the first step."""
        if not self._kernel.steps:
            return None
        kernel = self._kernel.state.reshape(-1, *self._stored_shape).copy()
        return Checkpoint(kernel, self._classifier.state[:, self._rows], dict(self._rng.bit_generator.state))

    def resume(self, checkpoint: Checkpoint) -> None:
        """Go on from a checkpoint that was taken together with the start."""
        self._kernel.state[:] = checkpoint.kernel.reshape(self._kernel.state.shape)
        self._classifier.state[:, self._rows] = checkpoint.classifier
        self._kernel.steps = self._classifier.steps = self.rounds * _STEPS_PER_TRIAL
        self._rng.bit_generator.state = checkpoint.random_state

    @property
    def _rows(self) -> list[int]:
        """The classifier's rows that are in use."""
        return [*range(len(self.classes)), INTENT]

    def train(self, signals: Mapping[str, Sequence[Samples]], mirrors: Mapping[str, str]) -> None:
        """Take one trial's worth of steps.

        Parameters
        ----------
        signals : mapping of str to sequence of ndarray, shape (samples, channels)
            The aligned stretches of each label.
        mirrors : mapping of str to str
            What each label becomes when left and right are swapped. Empty if that is not known for all.
        """
        if len(signals) < 2:
            return
        # Without this unused draw, a seed would no longer give the profile that it always has.
        self._rng.integers(1 << 31)
        for _ in range(_STEPS_PER_TRIAL):
            self._step([self._draw_pair(signals, mirrors) for _ in range(self._pairs)])
        self.rounds += 1
        share = min(1.0, (1 + _AVERAGING) / (self.rounds + _AVERAGING))
        for average, trained in zip(self._averages, (self._kernel, self._classifier), strict=True):
            average += share * (trained.weights - average)

    def result(self) -> TunedPart:
        """Return the averaged network. Its centres are still those of the start."""
        kernel, classifier = self._averages
        weights = (classifier * self._speeds)[self._rows]
        scale, shift = self._norm.frozen()
        network = replace(
            self._start.network,
            kernel=kernel.T.reshape(self._start.network.kernel.shape).copy(),
            scale=scale,
            shift=shift,
            weights=weights.T[None].copy(),
            offsets=np.zeros(len(weights), np.float32),
        )
        return replace(self._start, network=network, classes=self.classes)

    def _draw_pair(
        self, signals: Mapping[str, Sequence[Samples]], mirrors: Mapping[str, str]
    ) -> tuple[Samples, Samples]:
        """Return two crops, and the mask that picks from the classifier the direction that should part them."""
        rng = self._rng
        classes = [label for label in signals if label != REST]
        labels = [classes[i] for i in rng.permutation(len(classes))[:2]]
        if REST in signals and (len(classes) == 1 or rng.random() < _REST_SHARE):
            labels = [labels[0], REST]
        chosen = [signals[label][int(rng.integers(len(signals[label])))] for label in labels]
        length = min(_CROP_LENGTH, *map(len, chosen))
        crops = np.array([signal[rng.integers(len(signal) - length + 1) :][:length] for signal in chosen])
        count = crops.shape[2]
        mixing = np.eye(count) + rng.normal(0, _MIXING / np.sqrt(count), (count, count))
        if self._twins and mirrors and rng.random() < _MIRROR_SHARE:
            mixing = mixing[self._twins]
            labels = [mirrors[label] for label in labels]
        kept = (rng.random(len(self._visible)) > _DROPOUT) / np.float32(2 * (1 - _DROPOUT))
        contrast = np.zeros_like(self._speeds)
        if labels[1] == REST:
            contrast[INTENT] = 1
            kept[self._start.intent_filter_count or len(kept) :] = 0
        else:
            contrast[[self.classes.index(label) for label in labels], 0] = 1, -1
        return crops @ mixing.astype(np.float32), contrast * self._speeds * kept

    def _step(self, pairs: list[tuple[Samples, Samples]]) -> None:
        length = min(crops.shape[1] for crops, _ in pairs)
        batch = np.concatenate([crops[:, :length] for crops, _ in pairs])
        masks = np.array([mask for _, mask in pairs])
        features, backward = crop_features(batch, self._kernel.weights, self._norm, self._geometry)
        differences = features[1::2] - features[::2]
        directions = (self._classifier.weights * masks).sum(axis=1)
        # The loss is the pairs' mean softplus of how far the second crop leads along its direction.
        of_leads = expit(np.vecdot(directions, differences))[:, None] / len(pairs)
        of_features = np.empty_like(features)
        of_features[1::2] = of_leads * directions
        of_features[::2] = -of_features[1::2]
        self._kernel.step(backward(of_features) * self._visible)
        self._classifier.step((masks * (of_leads * differences)[:, None]).sum(axis=0))
