"""Fitting the base model's part of the network to one person, two crops at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from bci_app.acquisition.channels import mirror_order
from bci_app.acquisition.markers import REST
from bci_app.calibration.paradigm import MAX_CLASSES
from bci_app.calibration.training.memory import Checkpoint
from bci_app.calibration.training.recipe import Recipe
from bci_app.calibration.training.torch_network import seeded_torch, thaw
from bci_app.calibration.training.tuned import INTENT, TunedPart, visible_channels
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
_MOMENTS = ("exp_avg", "exp_avg_sq")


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
        self._network = thaw(start.network, recipe.norm).train().requires_grad_(False)
        self._kernel = self._network.conv_time_spat.conv_spat.weight.requires_grad_()
        filter_count = len(self._kernel)
        self._visible = torch.tensor(visible_channels(channels, filter_count, start.intent_filter_count))[:, None, None]

        # Rows are kept free for classes that may join. Adam's steps have a fixed size, so a row that is stored
        # smaller and multiplied on use learns faster.
        weights = start.network.weights[0].T
        rows = np.vstack([weights[:INTENT], np.zeros((MAX_CLASSES, filter_count)), weights[INTENT]])
        pretrained = [name in start.pretrained for name in start.classes] + [False] * MAX_CLASSES
        self._speeds = np.where([*pretrained, bool(start.pretrained)], 1, _UNTRAINED_SPEED)[:, None].astype(np.float32)
        self._classifier = torch.tensor(rows / self._speeds, dtype=torch.float32, requires_grad=True)

        self._averages = [self._kernel.detach().clone(), self._classifier.detach().clone()]
        groups: list[dict[str, Any]] = [{"params": [self._kernel], "lr": _KERNEL_RATE}, {"params": [self._classifier]}]
        self._optimiser = torch.optim.Adam(groups, _CLASSIFIER_RATE, fused=True)

    def add_classes(self, classes: Sequence[str]) -> None:
        """Give an output to each of these classes that has none."""
        self.classes = tuple(dict.fromkeys([*self.classes, *classes]))

    def checkpoint(self) -> Checkpoint | None:
        """Return what `resume` needs, or None before the first step."""
        if not self._optimiser.state:
            return None
        kernel, classifier = (
            torch.stack([weights.detach(), *(self._optimiser.state[weights][name] for name in _MOMENTS)]).numpy()
            for weights in (self._kernel, self._classifier)
        )
        return Checkpoint(kernel, classifier[:, self._rows], dict(self._rng.bit_generator.state))

    @torch.no_grad()
    def resume(self, checkpoint: Checkpoint) -> None:
        """Go on from a checkpoint that was taken together with the start."""
        classifier = np.zeros((len(checkpoint.classifier), *self._classifier.shape), np.float32)
        classifier[:, self._rows] = checkpoint.classifier
        for weights, stored in ((self._kernel, checkpoint.kernel), (self._classifier, classifier)):
            values, *moments = torch.tensor(stored)
            weights.copy_(values)
            steps = torch.tensor(float(self.rounds * _STEPS_PER_TRIAL))
            self._optimiser.state[weights] = {"step": steps, **dict(zip(_MOMENTS, moments, strict=True))}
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
        with seeded_torch(int(self._rng.integers(1 << 31))):
            for _ in range(_STEPS_PER_TRIAL):
                self._step([self._draw_pair(signals, mirrors) for _ in range(self._pairs)])
        self.rounds += 1
        share = min(1.0, (1 + _AVERAGING) / (self.rounds + _AVERAGING))
        for average, parameter in zip(self._averages, (self._kernel, self._classifier), strict=True):
            average.lerp_(parameter.detach(), share)

    def result(self) -> TunedPart:
        """Return the averaged network. Its centres are still those of the start."""
        kernel, classifier = (average.numpy() for average in self._averages)
        weights = (classifier * self._speeds)[self._rows]
        with torch.no_grad():
            scale, shift = self._network.bnorm.frozen()
        network = replace(
            self._start.network,
            kernel=kernel[:, :, 0].transpose(1, 2, 0).copy(),
            scale=scale.numpy().copy(),
            shift=shift.numpy().copy(),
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
        crops = np.stack([signal[rng.integers(len(signal) - length + 1) :][:length] for signal in chosen])
        count = crops.shape[2]
        mixing = np.eye(count) + rng.normal(0, _MIXING / np.sqrt(count), (count, count))
        if self._twins and mirrors and rng.random() < _MIRROR_SHARE:
            mixing = mixing[self._twins]
            labels = [mirrors[label] for label in labels]
        kept = (rng.random(len(self._kernel)) > _DROPOUT) / np.float32(2 * (1 - _DROPOUT))
        contrast = np.zeros_like(self._speeds)
        if labels[1] == REST:
            contrast[INTENT] = 1
            kept[self._start.intent_filter_count or len(kept) :] = 0
        else:
            contrast[[self.classes.index(label) for label in labels], 0] = 1, -1
        return crops @ mixing.astype(np.float32), contrast * self._speeds * kept

    def _step(self, pairs: list[tuple[Samples, Samples]]) -> None:
        length = min(crops.shape[1] for crops, _ in pairs)
        batch = torch.from_numpy(np.concatenate([crops[:, :length] for crops, _ in pairs])).transpose(1, 2)
        features = self._network.log_power(batch, self._kernel.squeeze(2).transpose(1, 2)).mean(2)
        directions = self._classifier * torch.from_numpy(np.stack([mask for _, mask in pairs]))
        shortfalls = (directions * features.view(len(pairs), 2, -1).diff(dim=1)).sum((1, 2))
        self._kernel.grad = None
        self._classifier.grad = None
        functional.softplus(shortfalls).mean().backward()
        assert self._kernel.grad is not None
        self._kernel.grad.mul_(self._visible)
        self._optimiser.step()
