"""The pretrained base model, and the network that it becomes on one person's channels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bci_app.acquisition.channels import positions
from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.files.opening import FilePath
from bci_app.acquisition.markers import CLASSES
from bci_app.calibration.profiles.tensor_file import opened, save_tensors
from bci_app.models.montage import embedding, interpolation
from bci_app.models.stream.alignment import matrix_power
from bci_app.models.stream.filtering import RATE_HZ

if TYPE_CHECKING:
    from bci_app.models.shallow.network import HNShallowFBCSPNet

FILTERS, TAPS, POOL_LENGTH, STRIDE = 40, 16, 18, 6
INTENT = len(CLASSES)  # the output after the classes: imagery of any kind against rest
KERNEL = "conv_time_spat.conv_spat.weight"
_KIND = "base model"


def build_network(channel_count: int, *, temporal_filters: int = TAPS, norm: str = "hn") -> "HNShallowFBCSPNet":
    """The product's network: one output per class and one for intent, in every frame."""
    from bci_app.models.shallow.network import HNShallowFBCSPNet

    network = HNShallowFBCSPNet(
        channel_count,
        INTENT + 1,
        norm=norm,
        n_filters_time=temporal_filters,
        n_filters_spat=FILTERS,
        filter_time_length=TAPS,
        pool_time_length=POOL_LENGTH,
        pool_time_stride=STRIDE,
        final_conv_length=1,
    )
    network.conv_time_spat.conv_time.bias.requires_grad_(False)  # HN would magnify any offset
    return network


def rhythm_filters(rng: np.random.Generator) -> Samples:
    """Return (filters, taps) wavelets of unit norm, spread over the mu and beta bands."""
    centres_hz = np.resize([10, 12, 11, 20, 14, 24, 9, 17], FILTERS) + rng.normal(0, 0.5, FILTERS)
    phases = 2 * np.pi * (centres_hz[:, None] * np.arange(TAPS) / RATE_HZ + rng.random((FILTERS, 1)))
    wavelets = np.cos(phases) * np.hanning(TAPS + 2)[1:-1]
    return wavelets / np.linalg.norm(wavelets, axis=1, keepdims=True)


def unit_filters(kernel: Samples) -> Samples:
    return kernel / np.maximum(np.linalg.norm(kernel, axis=(1, 2), keepdims=True), 1e-6)


@dataclass(frozen=True, eq=False)
class BaseModel:
    """What other people's EEG teaches about a new person's."""

    channels: tuple[str, ...]
    classes: tuple[str, ...]
    people: tuple[str, ...]
    kernel: Samples  # (filters, channels, taps)
    covariance: Samples  # the population's, before alignment
    centres: Samples  # the mean features of imagery, and of rest
    head: dict[str, Samples]  # the norm and the classifier, under the network's parameter names

    def kernel_for(self, channels: Sequence[str]) -> Samples:
        weights = interpolation(positions(channels), positions(self.channels))
        return unit_filters(
            np.einsum("fbk,bc->fck", self.kernel, embedding(weights, matrix_power(self.covariance, 0.5)))
        )

    def save(self, path: FilePath) -> None:
        arrays = {"kernel": self.kernel, "covariance": self.covariance, "centres": self.centres}
        fields = {"channels": self.channels, "classes": self.classes, "people": self.people}
        save_tensors(Path(path), _KIND, arrays | {f"head.{name}": array for name, array in self.head.items()}, fields)

    @classmethod
    def load(cls, path: FilePath) -> "BaseModel":
        with opened(Path(path), _KIND) as (arrays, fields):
            head = {name.removeprefix("head."): array for name, array in arrays.items() if name.startswith("head.")}
            names = (tuple(fields[key]) for key in ("channels", "classes", "people"))
            channels, classes, people = names
            return cls(channels, classes, people, arrays["kernel"], arrays["covariance"], arrays["centres"], head)


@cache
def shipped_base() -> BaseModel:
    with resources.as_file(resources.files("bci_app.assets") / "base.safetensors") as path:
        return BaseModel.load(path)
