"""Building a base model from many people's recordings, on ever-changing montages."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from bci_app.acquisition.channels import PRESETS, have_positions, mirror_order, over_motor_cortex, positions
from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.files.recording import Recording, person_of
from bci_app.acquisition.markers import CLASSES, REST
from bci_app.calibration.conditioning import Conditioner
from bci_app.calibration.spans import Span, spans_of
from bci_app.calibration.training.base_model import FILTERS, INTENT, BaseModel, build_network, rhythm_filters
from bci_app.calibration.training.fine_tuning import MIRRORED, checked_device, seeded_torch
from bci_app.errors import CalibrationError
from bci_app.models.montage import embedding, interpolation
from bci_app.models.stream.alignment import BLOCK_LENGTH, Aligner, matrix_power, whitening_of

STEPS = 6000
_LEARNING_RATE, _WEIGHT_DECAY, _DROPOUT = 1e-2, 0.05, 0.25
_PEOPLE_PER_STEP, _CROPS_PER_LABEL, _CROP_LENGTH = 4, 5, 250
_INTENT_WEIGHT, _MIXING, _REREFERENCE_SHARE, _OTHER_TASK_SHARE = 0.3, 0.2, 0.3, 0.4
_HEADSETS = ("graz-2a", "graz-2a", "cyton-daisy", "cyton-daisy", "motor-8", "motor-3", "unicorn", "cyton")


@dataclass(frozen=True, eq=False)
class Run:
    """One recording, filtered."""

    person: str
    channels: tuple[str, ...]
    signal: Samples
    covariance: Samples
    spans: dict[str, list[Span]]


def load_run(recording: Recording, person: str | None = None) -> Run:
    channels = recording.good_channels
    if not have_positions(channels):
        raise CalibrationError(
            f"{recording.info.name} has channels at unknown positions, so it cannot pretrain a base."
        )
    condition, aligner = Conditioner(len(channels), recording.info.rate_hz), Aligner(len(channels))
    pieces = [piece for chunk in recording.chunks(channels) for piece in condition(chunk)]
    signal, dead = (np.concatenate(parts) for parts in zip(*pieces, strict=True))
    for start in range(0, len(signal) - BLOCK_LENGTH + 1, BLOCK_LENGTH):
        aligner.follow(signal[start : start + BLOCK_LENGTH], dead[start : start + BLOCK_LENGTH])
    spans = defaultdict(list)
    for span in spans_of(recording.cues, recording.duration_s):
        usable = span.length >= _CROP_LENGTH and not span.rejected and not dead[span.start : span.stop].all(1).any()
        if usable and span.label in (*CLASSES, REST):
            spans[span.label].append(span)
    person = person or person_of(recording.info.name)
    return Run(person, channels, signal.astype(np.float32), aligner.covariance, dict(spans))


class _Batches:
    """Draws a montage, then a few people's crops as that montage would have recorded them."""

    def __init__(self, runs: Sequence[Run], only: Sequence[str] | None, rng: np.random.Generator) -> None:
        self._runs, self._rng, self._only = runs, rng, only
        self.channels = tuple(only or max((run.channels for run in runs), key=len))
        self._mirror = mirror_order(self.channels)
        self._motor = np.array(over_motor_cortex(self.channels))
        self._by_person = defaultdict(list)
        for run in runs:
            self._by_person[run.person].append(run)
        shapes = [self._covariance(run, self.channels) for run in self._having(self.channels)]
        if not shapes:
            raise CalibrationError(f"No recording has all of the channels {', '.join(self.channels)}.")
        covariance = np.mean([shape / np.diag(shape).mean() for shape in shapes], axis=0)
        if self._mirror:
            covariance = (covariance + covariance[np.ix_(self._mirror, self._mirror)]) / 2
        self.covariance = covariance + 0.1 * np.eye(len(covariance))
        self._root = matrix_power(self.covariance, 0.5)
        self._interpolation = interpolation(positions(self.channels), positions(self.channels))

    def _having(self, channels: Iterable[str]) -> list[Run]:
        wanted = set(channels)
        return [run for run in self._runs if wanted.issubset(run.channels)]

    @staticmethod
    def _covariance(run: Run, channels: Sequence[str]) -> Samples:
        columns = [run.channels.index(name) for name in channels]
        return run.covariance[np.ix_(columns, columns)]

    def _montage(self) -> list[int]:
        rng, count = self._rng, len(self.channels)
        if self._only or count <= 3 or rng.random() < 0.08:
            return list(range(count))
        headset = PRESETS[rng.choice(_HEADSETS)]
        if rng.random() < 0.5 and set(headset) <= set(self.channels):
            return [self.channels.index(name) for name in headset]
        chances = np.where(self._motor, 3.0, 1.0)
        size = min(count, int(np.exp(rng.uniform(np.log(2), np.log(32)))))
        chosen = set(rng.choice(count, size, replace=False, p=chances / chances.sum()))
        if "C3" in self.channels and rng.random() < 0.8:
            chosen.add(self.channels.index("C3"))
        return sorted(chosen | {self._mirror[i] for i in chosen} if self._mirror else chosen)

    def draw(self) -> tuple[Samples, list[tuple[Samples, list[int]]]]:
        """Return the montage's embedding, and each person's aligned crops with their output numbers."""
        columns = self._montage()
        names = [self.channels[i] for i in columns]
        twins = [self.channels[self._mirror[i]] for i in columns] if self._mirror else None
        runs = self._having(names + (twins or []))
        people = [self._person(runs[i], names, twins) for i in self._rng.integers(len(runs), size=_PEOPLE_PER_STEP)]
        return embedding(self._interpolation[columns], self._root), people

    def _person(self, run: Run, names: list[str], twins: list[str] | None) -> tuple[Samples, list[int]]:
        rng, count = self._rng, len(names)
        mirrored = twins is not None and rng.random() < 0.5
        names = twins if twins and mirrored else names
        others = [
            other
            for other in self._by_person[run.person]
            if other.channels == run.channels and other.spans.keys() - run.spans.keys()
        ]
        runs = [run, others[rng.integers(len(others))]] if others and rng.random() < _OTHER_TASK_SHARE else [run]
        reference = np.eye(count)
        if rng.random() < _REREFERENCE_SHARE:
            reference -= rng.dirichlet(np.full(count, rng.choice([0.1, 5])))[:, None] * rng.uniform(0.5, 1)
        reference = np.eye(len(run.channels))[:, [run.channels.index(name) for name in names]] @ reference
        covariance = np.mean([each.covariance for each in runs], axis=0)
        mixing = np.eye(count) + rng.normal(0, _MIXING / np.sqrt(count), (count, count))
        transform = (reference @ whitening_of(reference.T @ covariance @ reference) @ mixing).astype(np.float32)
        crops, outputs = [], []
        for label, (source, spans) in {label: (r, s) for r in runs for label, s in r.spans.items()}.items():
            for i in rng.permutation(len(spans))[:_CROPS_PER_LABEL]:
                start = rng.integers(spans[i].start, spans[i].stop - _CROP_LENGTH + 1)
                crops.append(source.signal[start : start + _CROP_LENGTH])
                outputs.append(INTENT if label == REST else CLASSES.index(MIRRORED[label] if mirrored else label))
        return np.stack(crops) @ transform, outputs


def _loss(features: Tensor, outputs: Tensor, weights: Tensor) -> Tensor:
    """One person's loss. Each person has offsets of their own, so logits are centred on that person."""
    logits = functional.dropout(features - features.mean(0), _DROPOUT) @ weights.T
    imagery = outputs != INTENT
    present, targets = outputs[imagery].unique(return_inverse=True)
    classes = logits[imagery][:, present]
    loss = functional.cross_entropy(classes - classes.mean(0), targets)
    if imagery.all():
        return loss
    intent = logits[:, INTENT]
    intent = intent - (intent[imagery].mean() + intent[~imagery].mean()) / 2
    sides = functional.softplus(-intent[imagery]).mean() + functional.softplus(intent[~imagery]).mean()
    return loss + _INTENT_WEIGHT * sides / 2


def pretrain(
    runs: Sequence[Run],
    *,
    steps: int = STEPS,
    seed: int = 0,
    channels: Sequence[str] | None = None,
    device: str | None = None,
    progress: Callable[[float], None] = lambda done: None,
) -> BaseModel:
    """Train one network for every montage, or for `channels` alone."""
    runs = [run for run in runs if len(run.spans.keys() - {REST}) >= 2]
    if not runs:
        raise CalibrationError("Pretraining needs recordings with cues for two or more classes.")
    device = checked_device(device)
    rng = np.random.default_rng(seed)
    batches = _Batches(runs, channels, rng)
    with seeded_torch(seed):
        network = build_network(len(batches.channels), temporal_filters=FILTERS)
        layers, classifier = network.conv_time_spat, network.final_layer.conv_classifier
        with torch.no_grad():
            layers.conv_time.weight[:, 0, :, 0] = torch.as_tensor(rhythm_filters(rng))
            layers.conv_spat.weight.normal_(0, 0.01)
            classifier.weight.zero_()
        network.to(device)
        # A filter's gain means nothing once logits are centred, so the norm keeps its first scale and shift.
        trained = [layers.conv_time.weight, layers.conv_spat.weight, classifier.weight]
        optimiser = torch.optim.AdamW(trained, _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, _LEARNING_RATE, total_steps=max(steps, 20), pct_start=0.1
        )
        centres = torch.zeros(2, FILTERS, device=device)
        for step in range(steps):
            embed, people = batches.draw()
            kernel = torch.as_tensor(embed.T, dtype=torch.float32, device=device) @ network.merged_convolution()[0]
            crops = torch.as_tensor(np.concatenate([crops for crops, _ in people]), device=device).transpose(1, 2)
            features = network.log_power(crops, kernel / kernel.norm(dim=(1, 2), keepdim=True)).mean(2)
            losses = [
                _loss(part, torch.tensor(outputs, device=device), classifier.weight[:, :, 0, 0])
                for part, (_, outputs) in zip(features.split([len(o) for _, o in people]), people, strict=True)
            ]
            optimiser.zero_grad()
            torch.stack(losses).mean().backward()
            optimiser.step()
            schedule.step()
            resting = torch.tensor([output == INTENT for _, outputs in people for output in outputs], device=device)
            means = [features.detach()[chosen if chosen.any() else ~chosen].mean(0) for chosen in (~resting, resting)]
            centres.lerp_(torch.stack(means), max(1 / (step + 1), 0.005))
            progress((step + 1) / steps)

    head = {name: value.cpu().numpy() for name, value in network.state_dict().items() if not name.startswith("conv")}
    return BaseModel(
        batches.channels,
        tuple(name for name in CLASSES if any(name in run.spans for run in runs)),
        tuple(sorted({run.person for run in runs})),
        network.merged_convolution()[0].detach().cpu().numpy(),
        batches.covariance,
        centres.cpu().numpy(),
        head,
    )
