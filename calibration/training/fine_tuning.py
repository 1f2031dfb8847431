"""Fitting the network to one person, two crops at a time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional

from bci_app.acquisition.channels import mirror_order
from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.markers import CLASSES, REST
from bci_app.calibration.training.base_model import (
    FILTERS,
    INTENT,
    KERNEL,
    TAPS,
    BaseModel,
    build_network,
    rhythm_filters,
    unit_filters,
)
from bci_app.calibration.training.recipe import Recipe
from bci_app.errors import CalibrationError
from bci_app.models.norms.habituation import HabituationNorm
from bci_app.models.shallow.frozen import FrozenNetwork

MIRRORED = {name: name for name in (*CLASSES, REST)} | {"left_hand": "right_hand", "right_hand": "left_hand"}
_STEPS_PER_TRIAL, _REST_SHARE = 14, 0.4
_KERNEL_RATE, _HEAD_RATE, _UNTRAINED_HEAD_RATE = 8e-4, 4e-4, 1e-2
_CROP_LENGTH, _DROPOUT, _MIXING, _MIRROR_SHARE, _AVERAGING = 300, 0.4, 0.3, 0.25, 2.0
_CLASSIFIER = "final_layer.conv_classifier.weight"


@contextmanager
def seeded_torch(seed: int) -> Iterator[None]:
    """Run torch repeatably on one thread, which is fastest for tiny batches, then put its state back."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]), torch.enable_grad():
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def checked_device(name: str | None) -> str:
    """With no name, a GPU if there is one."""
    if name is None:
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError) as error:
        raise CalibrationError(f"The device '{name}' is not available; use --device cpu.") from error
    return name


def starting_state(channels: Sequence[str], base: BaseModel | None, seed: int) -> dict[str, Samples]:
    """Return the base model's weights on these channels, or untrained ones."""
    if base is not None:
        kernel, head = base.kernel_for(channels), base.head
    else:
        rng = np.random.default_rng(seed)
        spatial = rng.normal(0, 0.3 / np.sqrt(len(channels)), (FILTERS, len(channels)))
        spatial[np.arange(FILTERS), np.sort(np.resize(rng.permutation(len(channels)), FILTERS))] += 1
        kernel = unit_filters(spatial[:, :, None] * rhythm_filters(rng)[:, None])
        head = {_CLASSIFIER: np.zeros((INTENT + 1, FILTERS, 1, 1))}
    # With the temporal layer fixed to pass each tap through, the spatial layer is the whole kernel.
    taps = np.eye(TAPS)[:, None, :, None]
    return head | {"conv_time_spat.conv_time.weight": taps, KERNEL: kernel.transpose(0, 2, 1)[:, :, None]}


class FineTuner:
    """Trains on pairs of crops with different labels.

    The loss sees only the difference within a pair, so offsets play no part; the calibrator sets
    them from the person's mean features. Pairs of imagery and rest train the intent output, and
    through it tune the filters to the person's own rhythms. The weights that are used are a
    running average, which removes most of the noise of such small batches.
    """

    def __init__(
        self, channels: Sequence[str], state: Mapping[str, Samples], *, untrained: bool, recipe: Recipe
    ) -> None:
        norm, seed, self._pairs = recipe.norm, recipe.seed, recipe.batch_size // 2
        self._rng = np.random.default_rng(seed)
        self._mirror = mirror_order(channels)
        with seeded_torch(seed):
            self._network = network = build_network(len(channels), norm=norm)
        tensors = {name: torch.tensor(value) for name, value in state.items()}
        network.load_state_dict(tensors, strict=False)
        if norm != "hn" and "bnorm.habituation" in state:
            habituation = HabituationNorm(FILTERS)
            habituation.load_state_dict({name: tensors[f"bnorm.{name}"] for name in habituation.state_dict()})
            network.bnorm.match(*habituation.frozen())
        self._kernel, self._classifier = network.get_parameter(KERNEL), network.get_parameter(_CLASSIFIER)
        network.requires_grad_(False)
        self._trained = [self._kernel.requires_grad_(), self._classifier.requires_grad_()]
        self._averages = [parameter.detach().clone() for parameter in self._trained]
        rates = _KERNEL_RATE, _UNTRAINED_HEAD_RATE if untrained else _HEAD_RATE
        groups = [{"params": [parameter], "lr": rate} for parameter, rate in zip(self._trained, rates, strict=True)]
        self._optimiser = torch.optim.Adam(groups, fused=True)
        self._rounds = 0

    def train(self, signals: Mapping[str, Sequence[Samples]]) -> None:
        """Take one trial's worth of steps. `signals` holds the aligned stretches of each label."""
        classes = [label for label in signals if label != REST]
        if not classes or len(signals) < 2:
            return
        with seeded_torch(int(self._rng.integers(1 << 31))):
            for _ in range(_STEPS_PER_TRIAL):
                self._step([self._draw_pair(signals, classes) for _ in range(self._pairs)])
        self._rounds += 1
        for average, parameter in zip(self._averages, self._trained, strict=True):
            average.lerp_(parameter.detach(), min(1.0, (1 + _AVERAGING) / (self._rounds + _AVERAGING)))

    def _draw_pair(self, signals: Mapping[str, Sequence[Samples]], classes: list[str]) -> tuple[Samples, Samples]:
        """Return two crops, and the mask that picks from the classifier the direction that should part them."""
        rng = self._rng
        labels = [classes[i] for i in rng.permutation(len(classes))[:2]]
        if REST in signals and (len(classes) == 1 or rng.random() < _REST_SHARE):
            labels = [labels[0], REST]
        chosen = [signals[label][int(rng.integers(len(signals[label])))] for label in labels]
        length, count = min(_CROP_LENGTH, *map(len, chosen)), chosen[0].shape[1]
        crops = np.stack([signal[rng.integers(len(signal) - length + 1) :][:length] for signal in chosen])
        mixing = np.eye(count) + rng.normal(0, _MIXING / np.sqrt(count), (count, count))
        if self._mirror and rng.random() < _MIRROR_SHARE and all(MIRRORED[name] in classes for name in classes):
            mixing, labels = mixing[self._mirror], [MIRRORED[label] for label in labels]
        contrast = np.zeros((INTENT + 1, 1), np.float32)
        if labels[1] == REST:
            contrast[INTENT] = 1
        else:
            contrast[[CLASSES.index(label) for label in labels], 0] = 1, -1
        kept = (rng.random(FILTERS) > _DROPOUT) / np.float32(2 * (1 - _DROPOUT))
        return crops @ mixing.astype(np.float32), contrast * kept

    def _step(self, pairs: list[tuple[Samples, Samples]]) -> None:
        length = min(crops.shape[1] for crops, _ in pairs)
        batch = torch.from_numpy(np.concatenate([crops[:, :length] for crops, _ in pairs])).transpose(1, 2)
        features = self._network.log_power(batch, self._kernel.squeeze(2).transpose(1, 2)).mean(2)
        directions = self._classifier.flatten(1) * torch.from_numpy(np.stack([mask for _, mask in pairs]))
        shortfalls = (directions * features.view(len(pairs), 2, -1).diff(dim=1)).sum((1, 2))
        self._kernel.grad = self._classifier.grad = None
        functional.softplus(shortfalls).mean().backward()
        self._optimiser.step()

    def frozen(self) -> FrozenNetwork:
        """The averaged network, with offsets of zero."""
        kernel, classifier = (average.numpy() for average in self._averages)
        return replace(
            self._network.freeze(),
            kernel=kernel[:, :, 0].transpose(1, 2, 0).copy(),
            weights=classifier[:, :, :, 0].transpose(2, 1, 0).copy(),
        )

    def state(self) -> dict[str, Samples]:
        """The averaged network's state dictionary."""
        tensors = self._network.state_dict() | dict(zip((KERNEL, _CLASSIFIER), self._averages, strict=True))
        return {name: tensor.numpy().copy() for name, tensor in tensors.items()}
