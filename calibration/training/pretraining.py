"""Building a base model from many people's recordings."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from bci_app.acquisition.markers import REST
from bci_app.calibration.training.base_model import BaseModel
from bci_app.calibration.training.population import Batch, Population, Run
from bci_app.calibration.training.torch_network import build_network, checked_device, seeded_torch
from bci_app.calibration.training.tuned import (
    FILTER_COUNT,
    INTENT,
    INTENT_FILTER_COUNT,
    rhythm_filters,
    visible_channels,
)
from bci_app.errors import CalibrationError
from bci_app.models.shallow.geometry import Geometry
from bci_app.models.shallow.network import HNShallowFBCSPNet

STEPS = 6000
# These were tuned on PhysioNet's odd-numbered people.
_LEARNING_RATE = 1e-2
_WEIGHT_DECAY = 0.05
_DROPOUT = 0.25
# Intent is the easier task, and would otherwise take over the filters.
_INTENT_WEIGHT = 0.3
# The weight of the person's own class means beside the shared classifier.
_PERSONAL_WEIGHT = 0.15
# The centres average the last few hundred steps.
_CENTRE_RATE = 0.005


def pretrain(
    runs: Sequence[Run],
    *,
    steps: int = STEPS,
    seed: int = 0,
    channels: Sequence[str] | None = None,
    device: str | None = None,
    progress: Callable[[float], None] = lambda done: None,
) -> BaseModel:
    """Train one network for every montage.

    Parameters
    ----------
    runs : sequence of Run
        From `load_run`. Those with fewer than two classes are not used.
    steps, seed : int
    channels : sequence of str, optional
        Train for this one montage instead.
    device : str, optional
        A torch device; by default a GPU if there is one.
    progress : callable
        Called with the share done.

    Returns
    -------
    BaseModel
    """
    runs = [run for run in runs if len(run.spans.keys() - {REST}) >= 2]
    if not runs:
        raise CalibrationError("Pretraining needs recordings with cues for two or more classes.")
    device = checked_device(device)
    rng = np.random.default_rng(seed)
    population = Population(runs, channels, rng)
    geometry = Geometry()
    with seeded_torch(seed, device):
        network = _starting_network(population, geometry, rng).to(device)
        layers = network.conv_time_spat
        classifier = network.final_layer.conv_classifier.weight
        # A filter's gain means nothing once logits are centred, so the norm keeps its first weights.
        trained = [layers.conv_time.weight, layers.conv_spat.weight, classifier]
        optimiser = torch.optim.AdamW(trained, _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, max(steps, 20), pct_start=0.1)
        centres = torch.zeros(2, FILTER_COUNT, device=device)
        for step in range(steps):
            batch = population.draw()
            features = _features(network, batch, device)
            outputs = [torch.tensor(each, device=device) for each in batch.outputs]
            people = zip(features.split([len(each) for each in outputs]), outputs, strict=True)
            loss = torch.stack([_loss(*person, classifier[:, :, 0, 0]) for person in people]).mean()
            optimiser.zero_grad()
            loss.backward()
            assert classifier.grad is not None
            classifier.grad[INTENT, INTENT_FILTER_COUNT:] = 0
            optimiser.step()
            schedule.step()
            resting = torch.cat(outputs) == len(population.classes)
            means = [features.detach()[chosen if chosen.any() else ~chosen].mean(0) for chosen in (~resting, resting)]
            centres.lerp_(torch.stack(means), max(1 / (step + 1), _CENTRE_RATE))
            progress((step + 1) / steps)
    frozen = network.freeze()
    return BaseModel(
        channels=population.channels,
        classes=population.classes,
        people=tuple(sorted({run.person for run in runs})),
        kernel=frozen.kernel.transpose(2, 1, 0),
        scale=frozen.scale,
        shift=frozen.shift,
        classifier=frozen.weights[0].T,
        covariance=population.covariance,
        centres=centres.cpu().numpy(),
        intent_filter_count=INTENT_FILTER_COUNT,
        geometry=geometry,
    )


@torch.no_grad()
def _starting_network(population: Population, geometry: Geometry, rng: np.random.Generator) -> HNShallowFBCSPNet:
    shape = (len(population.channels), FILTER_COUNT, len(population.classes) + 1)
    network = build_network(shape, geometry, FILTER_COUNT)
    layers = network.conv_time_spat
    layers.conv_time.weight[:, 0, :, 0] = torch.as_tensor(rhythm_filters(rng, FILTER_COUNT, geometry.taps))
    layers.conv_spat.weight.normal_(0, 0.01)
    network.final_layer.conv_classifier.weight.zero_()
    return network


def _features(network: HNShallowFBCSPNet, batch: Batch, device: str) -> Tensor:
    """Return (crops, filters), through the same mapping to the montage that a calibration uses."""
    embedding = torch.as_tensor(batch.embedding.T, dtype=torch.float32, device=device)
    visible = torch.as_tensor(visible_channels(batch.channels, FILTER_COUNT, INTENT_FILTER_COUNT), device=device)
    kernel = (embedding @ network.merged_convolution()[0]) * visible[:, :, None]
    crops = torch.as_tensor(np.concatenate(batch.crops), device=device).transpose(1, 2)
    return network.log_power(crops, kernel / kernel.norm(dim=(1, 2), keepdim=True)).mean(2)


def _loss(features: Tensor, outputs: Tensor, classifier: Tensor) -> Tensor:
    """Return one person's loss. Each person has offsets of their own, so logits are centred on that person."""
    centred = features - features.mean(0)
    dropped = functional.dropout(centred, _DROPOUT)
    logits = dropped @ classifier.T
    imagery = outputs != len(classifier) - 1
    present, targets = outputs[imagery].unique(return_inverse=True)
    personal = _personal_logits(dropped[imagery], centred[imagery], targets)
    classes = logits[imagery][:, present] + _PERSONAL_WEIGHT * personal
    loss = functional.cross_entropy(classes - classes.mean(0), targets)
    if imagery.all():
        return loss
    intent = logits[:, INTENT]
    intent = intent - (intent[imagery].mean() + intent[~imagery].mean()) / 2
    sides = functional.softplus(-intent[imagery]).mean() + functional.softplus(intent[~imagery]).mean()
    return loss + _INTENT_WEIGHT * sides / 2


def _personal_logits(queries: Tensor, features: Tensor, targets: Tensor) -> Tensor:
    """Classify each crop by the nearest class mean of this person's other crops.

    This is meta-learning: it rewards filters on which a person's own trials teach something, not only those
    that work for everyone alike.
    """
    members = functional.one_hot(targets).to(features.dtype)
    others = 1 - torch.eye(len(features), device=features.device)
    closeness = (queries @ features.T * others) @ members / (others @ members).clamp(min=1)
    means = members.T @ features / members.sum(0)[:, None]
    return closeness - means.square().sum(1) / 2
