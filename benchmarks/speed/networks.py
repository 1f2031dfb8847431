"""Training steps, HN alone, the live update, continuous replay and the map."""

import warnings
from functools import partial

import numpy as np
import torch
from torch.nn import functional

import bci_app
from bci_app.calibration.trial_map import TrialMap, map_input
from bci_app.models import HabituationNorm, HNShallowFBCSPNet
from bci_app.models.shallow.frozen import FeatureStream
from bci_app.models.shallow.network import ShallowFBCSPNet
from tests.support.references import LoopHN

from .inputs import profile_for, simulated
from .timing import Row, seconds, side_by_side

STOCK = "braindecode"
_TIMED_WINDOWS = 1024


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


def _training_step(network, optimiser, signals, targets):
    optimiser.zero_grad()
    functional.cross_entropy(network(signals), targets).backward()
    optimiser.step()


def training():
    """Yield the time of one AdamW step for each shape, and the activation memory for 2a's."""
    usual = [(22, 1125, batch) for batch in (2, 8, 60)]
    other_widths = [(channels, 1125, 8) for channels in (3, 8, 64)]
    other_lengths = [(22, length, 8) for length in (250, 500, 2500)]
    for channels, length, batch in usual + other_widths + other_lengths:
        signals = torch.randn(batch, channels, length)
        targets = torch.randint(4, (batch,))
        networks = [kind(channels, 4, length) for kind in (ShallowFBCSPNet, HNShallowFBCSPNet)]
        steps = [
            partial(_training_step, network, torch.optim.AdamW(network.parameters(), fused=True), signals, targets)
            for network in networks
        ]
        shape = f"{channels} × {length}, batch {batch}"
        yield Row(f"Training step, {shape}", STOCK, *side_by_side(*steps), "ms")
        if (channels, length, batch) in usual:
            sizes = [activation_megabytes(network, signals) for network in networks]
            yield Row(f"Activation memory, {shape}", STOCK, *sizes, "MB")


def norm():
    """Yield the time of HN alone, forward and backward, on an image network's activations."""
    x = torch.randn(16, 64, 56, 56, requires_grad=True)
    upstream = torch.randn_like(x)

    def both_ways(layer):
        torch.autograd.grad(layer(x), [x, layer.weight, layer.bias], upstream)

    layers = HabituationNorm(64), LoopHN(64), torch.nn.BatchNorm2d(64)
    ours, loop, batch = side_by_side(*(partial(both_ways, layer) for layer in layers))
    yield Row("HN forward and backward, 16 × 64 × 56 × 56", "the paper's loop", loop, ours, "ms")
    yield Row("The same", "BatchNorm2d", batch, ours, "ms")


@torch.inference_mode()
def update():
    """Yield the network's share of one live decision: 15 new samples, against a stock pass over the window."""
    stock = ShallowFBCSPNet(22, 4, 500).eval()
    frozen = HNShallowFBCSPNet(22, 4, 500).freeze()
    window = torch.randn(1, 22, 500)
    new_samples = np.random.default_rng(0).normal(size=(15, 22))
    stream = FeatureStream(frozen)
    recent = stream.push(window[0].T.numpy())

    def ours():
        nonlocal recent
        recent = np.concatenate([recent[1:], stream.push(new_samples)])
        return frozen.classify(recent)

    theirs_ms, ours_ms = side_by_side(lambda: stock(window), ours)
    yield Row("Network update per live decision, 2 s window", STOCK, 1000 * theirs_ms, 1000 * ours_ms, "µs")


@torch.inference_mode()
def _stock_replay_s(raw):
    """Time the first windows at the better of two batch sizes, and scale up to all of them."""
    stock = ShallowFBCSPNet(22, 2, 500).eval()
    windows = torch.tensor(raw.get_data(units="uV"), dtype=torch.float32).unfold(1, 500, 15).transpose(0, 1)

    def decode(batch_size):
        for batch in windows[:_TIMED_WINDOWS].split(batch_size):
            stock(batch)

    return min(seconds(partial(decode, size)) for size in (8, 64)) * len(windows) / _TIMED_WINDOWS


def replay():
    """Yield the time to decode a long recording continuously."""
    raw = simulated(360)
    profile = profile_for(22)
    ours = min(seconds(lambda: bci_app.replay(raw, profile)) for _ in range(2))
    peer = f"{STOCK}, batched, scaled up from {_TIMED_WINDOWS:,} windows"
    yield Row("Continuous replay of 45 minutes", peer, _stock_replay_s(raw), ours, "s")


def maps():
    """Yield the time to fit the map of trials, which happens after every trial of a calibration."""
    from sklearn.manifold import TSNE
    from umap import UMAP

    warnings.filterwarnings("ignore", category=FutureWarning, module="umap")
    profile = bci_app.calibrate(simulated(40))
    log = profile.log
    inputs = map_input(log.features, log.logits, profile.map.directions)
    ours, tsne, umap = side_by_side(
        lambda: TrialMap.fit(log.features, log.logits).place(log.features, log.logits),
        lambda: TSNE(perplexity=10).fit_transform(inputs),
        lambda: UMAP(n_jobs=1).fit_transform(inputs),
    )
    yield Row("Map of 40 trials, fitted anew after a trial", "t-SNE", tsne, ours, "ms")
    yield Row("The same", "UMAP, once compiled", umap, ours, "ms")
