"""The image study's data, each as bytes of shape (images, 3, 32, 32), and labels."""

import gzip
from pathlib import Path

import torch
from torch.nn import functional
from torchvision import datasets
from torchvision.transforms.functional import pil_to_tensor

_DEBIAN_FASHION = Path("/usr/share/datasets/fashion-mnist")


def fashion_mnist(folder, train):
    """Take Debian's copy if it is installed, or else download it into `folder`."""
    raw = Path(folder) / "FashionMNIST" / "raw"
    raw.mkdir(parents=True, exist_ok=True)
    for packed in _DEBIAN_FASHION.glob("*.gz"):
        if not (raw / packed.stem).exists():
            (raw / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    data = datasets.FashionMNIST(folder, train, download=True)
    return functional.pad(data.data, (2, 2, 2, 2))[:, None].expand(-1, 3, -1, -1), data.targets


def cifar10(folder, train):
    """Download the original into `folder`."""
    data = datasets.CIFAR10(folder, train, download=True)
    return torch.tensor(data.data).permute(0, 3, 1, 2), torch.tensor(data.targets)


def cifar10_jpeg(folder, train):
    """Read a copy that `folder` holds as train/CLASS/*.jpg and test/CLASS/*.jpg."""
    data = datasets.ImageFolder(Path(folder) / ("train" if train else "test"), pil_to_tensor)
    return torch.stack([image for image, _ in data]), torch.tensor(data.targets)


DATASETS = {"fashion-mnist": fashion_mnist, "cifar10": cifar10, "cifar10-jpeg": cifar10_jpeg}
