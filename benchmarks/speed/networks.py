"""Training steps, HN alone, the live update, continuous replay and the map."""

import warnings
from functools import partial

import numpy as np
import torch
from torch.nn import functional

import bci_app
from bci_app.calibration.evidence import outputs_of
from bci_app.calibration.trial_map import TrialMap, map_input
from bci_app.models import HabituationNorm, HNShallowFBCSPNet
from bci_app.models.shallow.frozen import FeatureStream
from bci_app.models.shallow.network import ShallowFBCSPNet
from tests.support.references import LoopHN

from .inputs import profile_for, simulated
from .timing import Row, seconds, side_by_side

STOCK = "braindecode"


def activation_megabytes(network, x):
    """What autograd keeps for the backward pass, beyond the input and the parameters."""
    kept = {}

    def keep(tensor):
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
        output = network(x)
    given = {tensor.untyped_storage().data_ptr() for tensor in (x, output, *network.parameters())}
    return sum(size for address, size in kept.items() if address not in given) / 1e6


def training():
    usual = [(22, 1125, batch, 10) for batch in (2, 8, 60)]
    others = [(channels, 1125, 8, 4) for channels in (3, 8, 64)] + [(22, length, 8, 4) for length in (250, 500, 2500)]
    for channels, length, batch, target in usual + others:
        x, y = torch.randn(batch, channels, length), torch.randint(4, (batch,))
        networks = [kind(channels, 4, length) for kind in (ShallowFBCSPNet, HNShallowFBCSPNet)]

        def step(network, optimiser, x=x, y=y):
            optimiser.zero_grad()
            functional.cross_entropy(network(x), y).backward()
            optimiser.step()

        steps = [partial(step, network, torch.optim.AdamW(network.parameters(), fused=True)) for network in networks]
        shape = f"{channels} × {length}, batch {batch}"
        yield Row(f"Training step, {shape}", STOCK, *side_by_side(*steps), "ms", target)
        if target == 10:
            yield Row(f"Activation memory, {shape}", STOCK, *(activation_megabytes(n, x) for n in networks), "MB", 4)


def norm():
    x, upstream = torch.randn(16, 64, 56, 56, requires_grad=True), torch.randn(16, 64, 56, 56)
    layers = HabituationNorm(64), LoopHN(64), torch.nn.BatchNorm2d(64)
    ours, loop, batch = side_by_side(
        *(lambda n=n: torch.autograd.grad(n(x), [x, n.weight, n.bias], upstream) for n in layers)
    )
    yield Row("HN forward and backward, 16 × 64 × 56 × 56", "the paper's loop", loop, ours, "ms", 5)
    yield Row("The same", "BatchNorm2d", batch, ours, "ms", 1 / 1.5)


@torch.inference_mode()
def update():
    stock, frozen = ShallowFBCSPNet(22, 4, 500).eval(), HNShallowFBCSPNet(22, 4, 500).freeze()
    window, new, stream = torch.randn(1, 22, 500), np.random.default_rng(0).normal(size=(15, 22)), FeatureStream(frozen)
    recent = stream.push(window[0].T.numpy())

    def ours():
        nonlocal recent
        recent = np.concatenate([recent[1:], stream.push(new)])
        return frozen.classify(recent)

    yield Row(
        "Network update per live decision, 2 s window",
        STOCK,
        *(1000 * t for t in side_by_side(lambda: stock(window), ours)),
        "µs",
        20,
    )


def replay():
    raw, profile, stock = simulated(360), profile_for(22), ShallowFBCSPNet(22, 2, 500).eval()
    windows = torch.tensor(raw.get_data(units="uV"), dtype=torch.float32).unfold(1, 500, 15).transpose(0, 1)
    with torch.inference_mode():
        theirs = min(
            seconds(lambda size=size: [stock(part) for part in windows[:1024].split(size)]) for size in (8, 64)
        )
    ours = min(seconds(lambda: bci_app.replay(raw, profile)) for _ in range(2))
    yield Row(
        "Continuous replay of 45 minutes",
        f"{STOCK}, batched, scaled up from 1,024 windows",
        theirs * len(windows) / 1024,
        ours,
        "s",
        20,
    )


def maps():
    from sklearn.manifold import TSNE
    from umap import UMAP

    warnings.filterwarnings("ignore", category=FutureWarning, module="umap")
    log, outputs = bci_app.calibrate(simulated(40)).log, outputs_of(profile_for(22).classes)
    inputs = map_input(log.features, log.logits, outputs)
    ours, tsne, umap = side_by_side(
        lambda: TrialMap.fit(log.features, log.logits, outputs).place(log.features, log.logits, outputs),
        lambda: TSNE(perplexity=10).fit_transform(inputs),
        lambda: UMAP(n_jobs=1).fit_transform(inputs),
    )
    yield Row("Map of 40 trials, fitted anew after a trial", "t-SNE", tsne, ours, "ms", 10)
    yield Row("The same", "UMAP, once compiled", umap, ours, "ms", 10)
