"""The part of a decoder that starts from the base model and is fine-tuned."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bci_app.acquisition.channels import positions
from bci_app.models.shallow.frozen import FrozenNetwork
from bci_app.models.shallow.geometry import Geometry
from bci_app.models.stream.filtering import RATE_HZ, Mask, Samples

# A network's last output tells imagery of any kind from rest. The outputs before it are the classes.
INTENT = -1

# ShallowFBCSPNet's usual width, and how many of those filters the intent output may read.
FILTER_COUNT = 40
INTENT_FILTER_COUNT = 24
# On the unit sphere, between the CP and the P row. Behind it, alpha follows looking more than moving.
_VISUAL_EDGE = -0.45
_RHYTHM_CENTRES_HZ = (10, 12, 11, 20, 14, 24, 9, 17)


@dataclass(frozen=True, eq=False)
class TunedPart:
    """Filters and a classifier on one person's channels.

    Attributes
    ----------
    network : FrozenNetwork
        With one output for each of `classes`, and one for intent. Its offsets are zero.
    classes : tuple of str
        Every class that it has an output for, whether or not this person uses it.
    pretrained : tuple of str
        Those of them that came from a base model.
    intent_filter_count : int
        Intent reads only this many of the first filters, and those are blind to the back of the head.
        Zero, in networks from before that rule, lets it read everything.
    centres : ndarray, shape (2, filters)
        The mean features of imagery, and of rest.
    """

    network: FrozenNetwork
    classes: tuple[str, ...]
    pretrained: tuple[str, ...]
    intent_filter_count: int
    centres: Samples

    @classmethod
    def untrained(cls, channels: Sequence[str], seed: int) -> TunedPart:
        """Start from scratch: each filter passes one rhythm, mostly from one channel, and no class is known."""
        rng = np.random.default_rng(seed)
        geometry = Geometry()
        spatial = rng.normal(0, 0.3 / np.sqrt(len(channels)), (FILTER_COUNT, len(channels)))
        spatial[np.arange(FILTER_COUNT), np.resize(rng.permutation(len(channels)), FILTER_COUNT)] += 1
        spatial *= visible_channels(channels, FILTER_COUNT, INTENT_FILTER_COUNT)
        kernel = spatial[:, :, None] * rhythm_filters(rng, FILTER_COUNT, geometry.taps)[:, None]
        network = plain_network(unit_filters(kernel), np.zeros((1, FILTER_COUNT)), geometry)
        return cls(network, (), (), INTENT_FILTER_COUNT, np.zeros((2, FILTER_COUNT)))


def plain_network(kernel: Samples, classifier: Samples, geometry: Geometry) -> FrozenNetwork:
    """Make a network with a neutral norm from a (filters, channels, taps) kernel and (outputs, filters) weights."""
    return FrozenNetwork(
        kernel=np.ascontiguousarray(kernel.transpose(2, 1, 0), np.float32),
        scale=np.ones(len(kernel), np.float32),
        shift=np.zeros(len(kernel), np.float32),
        weights=np.ascontiguousarray(classifier.T[None], np.float32),
        offsets=np.zeros(len(classifier), np.float32),
        pool_length=geometry.pool_length,
        stride=geometry.stride,
    )


def off_visual_cortex(channels: Sequence[str]) -> Mask:
    """Return which channels intent may read: all but the back of the head, unless there are no others."""
    behind = positions(channels)[:, 1] < _VISUAL_EDGE
    return behind if behind.all() else ~behind


def visible_channels(channels: Sequence[str], filter_count: int, intent_filter_count: int) -> Mask:
    """Return (filters, channels): which channels each filter may read."""
    visible = np.ones((filter_count, len(channels)), bool)
    visible[:intent_filter_count] = off_visual_cortex(channels)
    return visible


def rhythm_filters(rng: np.random.Generator, count: int, taps: int) -> Samples:
    """Return (count, taps) wavelets of unit norm, spread over the mu and beta bands."""
    centres_hz = np.resize(_RHYTHM_CENTRES_HZ, count) + rng.normal(0, 0.5, count)
    phases = 2 * np.pi * (centres_hz[:, None] * np.arange(taps) / RATE_HZ + rng.random((count, 1)))
    wavelets = np.cos(phases) * np.hanning(taps + 2)[1:-1]
    return wavelets / np.linalg.norm(wavelets, axis=1, keepdims=True)


def unit_filters(kernel: Samples) -> Samples:
    """Scale each filter of a (filters, channels, taps) kernel to unit norm."""
    return kernel / np.maximum(np.linalg.norm(kernel, axis=(1, 2), keepdims=True), 1e-6)
