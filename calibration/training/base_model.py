"""The pretrained base model, and the network that it becomes on one person's channels."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib import resources
from pathlib import Path

import numpy as np

from bci_app.acquisition.channels import positions
from bci_app.acquisition.files.opening import FilePath
from bci_app.calibration.profiles.migrations import upgraded_base
from bci_app.calibration.profiles.tensor_file import Contents, opened, save_contents
from bci_app.calibration.training.tuned import TunedPart, plain_network, unit_filters, visible_channels
from bci_app.home import Kind
from bci_app.models.montage import embedding, interpolation
from bci_app.models.shallow.geometry import Geometry
from bci_app.models.stream.alignment import matrix_power
from bci_app.models.stream.filtering import Samples

_NAMES = ("channels", "classes", "people")
_ARRAYS = ("kernel", "scale", "shift", "classifier", "covariance", "centres")


@dataclass(frozen=True, eq=False)
class BaseModel:
    """What other people's EEG teaches about a new person's.

    Attributes
    ----------
    channels, classes, people : tuple of str
        What, and whom, it was trained on.
    kernel : ndarray, shape (filters, channels, taps)
    scale, shift : ndarray, shape (filters,)
        What the norm does.
    classifier : ndarray, shape (classes + 1, filters)
        The last row is intent.
    covariance : ndarray, shape (channels, channels)
        The population's, before alignment.
    centres : ndarray, shape (2, filters)
        The mean features of imagery, and of rest.
    intent_filter_count : int
        See `TunedPart`.
    geometry : Geometry
    """

    channels: tuple[str, ...]
    classes: tuple[str, ...]
    people: tuple[str, ...]
    kernel: Samples
    scale: Samples
    shift: Samples
    classifier: Samples
    covariance: Samples
    centres: Samples
    intent_filter_count: int
    geometry: Geometry

    def on_channels(self, channels: Sequence[str]) -> TunedPart:
        """Carry the network over to any electrodes with known positions."""
        weights = interpolation(positions(channels), positions(self.channels))
        kernel = np.einsum("fbk,bc->fck", self.kernel, embedding(weights, matrix_power(self.covariance, 0.5)))
        kernel *= visible_channels(channels, len(kernel), self.intent_filter_count)[:, :, None]
        network = plain_network(unit_filters(kernel), self.classifier, self.geometry)
        network = replace(network, scale=self.scale, shift=self.shift)
        return TunedPart(network, self.classes, self.classes, self.intent_filter_count, self.centres)

    def save(self, path: FilePath) -> None:
        """Write it as one safetensors file."""
        fields = {name: getattr(self, name) for name in (*_NAMES, "intent_filter_count")}
        fields["geometry"] = asdict(self.geometry)
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        save_contents(Path(path), Kind.BASE_MODEL, Contents(arrays, fields))

    @classmethod
    def load(cls, path: FilePath) -> BaseModel:
        """Read a base model of any version."""
        with opened(Path(path), Kind.BASE_MODEL) as stored:
            contents = upgraded_base(stored)
            channels, classes, people = (tuple(contents.fields[name]) for name in _NAMES)
            return cls(
                channels,
                classes,
                people,
                intent_filter_count=contents.fields["intent_filter_count"],
                geometry=Geometry(**contents.fields["geometry"]),
                **{name: contents.arrays[name] for name in _ARRAYS},
            )


@cache
def shipped_base() -> BaseModel:
    """Return the base model that comes with the program."""
    with resources.as_file(resources.files("bci_app.assets") / "base.safetensors") as path:
        return BaseModel.load(path)
