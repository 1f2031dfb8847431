"""The decoder as a torch module, and running torch repeatably."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from bci_app.errors import CalibrationError
from bci_app.models.norms.habituation import HabituationNorm
from bci_app.models.shallow.frozen import FrozenNetwork
from bci_app.models.shallow.geometry import Geometry
from bci_app.models.shallow.network import HNShallowFBCSPNet


@contextmanager
def seeded_torch(seed: int, device: str = "cpu") -> Iterator[None]:
    """Run torch repeatably on one thread, which is fastest for tiny batches, then put its state back."""
    # A GPU draws its dropout from a generator of its own.
    gpus = [device] if torch.device(device).type == "cuda" else []
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=gpus), torch.enable_grad():
            torch.default_generator.manual_seed(seed)
            for gpu in gpus:
                with torch.cuda.device(gpu):
                    torch.cuda.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def checked_device(name: str | None) -> str:
    """Return the name of a torch device that works. With no name, that is a GPU if there is one."""
    if name is None:
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError) as error:
        raise CalibrationError(f"The device '{name}' is not available; use --device cpu.") from error
    return name


def build_network(
    shape: tuple[int, int, int], geometry: Geometry, temporal_filters: int, norm: str = "hn"
) -> HNShallowFBCSPNet:
    """Build a network that classifies every frame. `shape` counts its channels, filters and outputs."""
    channel_count, filter_count, output_count = shape
    network = HNShallowFBCSPNet(
        channel_count,
        output_count,
        norm=norm,
        n_filters_time=temporal_filters,
        n_filters_spat=filter_count,
        filter_time_length=geometry.taps,
        pool_time_length=geometry.pool_length,
        pool_time_stride=geometry.stride,
        final_conv_length=1,
    )
    # The signal is band-passed, so an offset has nothing to correct.
    network.conv_time_spat.conv_time.bias.requires_grad_(False).zero_()
    return network


@torch.no_grad()
def thaw(frozen: FrozenNetwork, norm: str = "hn") -> HNShallowFBCSPNet:
    """Return the torch network that computes what `frozen` does, in evaluation mode."""
    taps, channel_count, filter_count = frozen.kernel.shape
    with torch.random.fork_rng(devices=[]):
        network = build_network((channel_count, filter_count, len(frozen.offsets)), frozen.geometry, taps, norm)
    # With the temporal layer fixed to pass each tap through, the spatial layer is the whole kernel.
    layers = network.conv_time_spat
    layers.conv_time.weight.copy_(torch.eye(taps)[:, None, :, None])
    layers.conv_spat.weight.copy_(torch.tensor(frozen.kernel).permute(2, 0, 1)[:, :, None])
    scale = torch.tensor(frozen.scale)
    shift = torch.tensor(frozen.shift)
    if isinstance(network.bnorm, HabituationNorm):
        network.bnorm.settle(torch.zeros_like(scale), torch.ones_like(scale), scale, shift)
    else:
        network.bnorm.match(scale, shift)
    classifier = network.final_layer.conv_classifier
    classifier.weight.copy_(torch.tensor(frozen.weights).permute(2, 1, 0)[..., None])
    classifier.bias.copy_(torch.tensor(frozen.offsets))
    return network.eval()
