"""The HN paper's image study: one line for each network, norm and batch size.

Usage: python -m benchmarks.images --networks lenet --batch-sizes 2 16 --epochs 30 [--data FOLDER]
"""

import argparse
import gzip
import sys
import time
from functools import partial
from itertools import islice, product
from pathlib import Path

import pandas as pd
import torch
import torchvision
from torch import nn
from torch.nn import functional

from bci_app.calibration.training.torch_network import checked_device
from bci_app.models import HabituationNorm

from .markdown import table, write_page
from .speed.networks import activation_megabytes

DEBIAN_FASHION = Path("/usr/share/datasets/fashion-mnist")


class BatchNorm(nn.BatchNorm2d):
    """Batch normalisation for convolutions and dense layers alike."""

    def _check_input_dim(self, x):
        """Accept any shape."""


class BatchRenorm(BatchNorm):
    """Ioffe's batch renormalisation, whose limits open up over the first 5,000 steps."""

    def forward(self, x):
        """Normalise by the batch's moments, then correct towards the running ones."""
        if not self.training:
            return super().forward(x)
        shape = (-1,) + (1,) * (x.ndim - 2)
        ramp = min(1.0, int(self.num_batches_tracked) / 5000)
        with torch.no_grad():
            variance, mean = torch.var_mean(x, [0, *range(2, x.ndim)], correction=0)
            deviation = (self.running_var + self.eps).sqrt()
            r = ((variance + self.eps).sqrt() / deviation).clamp(1 / (1 + 2 * ramp), 1 + 2 * ramp)
            d = ((mean - self.running_mean) / deviation).clamp(-5 * ramp, 5 * ramp)
            self.running_mean.lerp_(mean, 0.01)
            self.running_var.lerp_(variance, 0.01)
            self.num_batches_tracked += 1
        normalised = functional.batch_norm(x, None, None, training=True, eps=self.eps)
        return normalised * (r * self.weight).view(shape) + (d * self.weight + self.bias).view(shape)


NORMS = {
    "none": lambda channels: nn.Identity(),
    "BN": BatchNorm,
    "LN": partial(nn.GroupNorm, 1),
    "GN": lambda channels: nn.GroupNorm(32 if channels % 32 == 0 else 2, channels),
    "BRN": BatchRenorm,
    "HN": HabituationNorm,
    "HN-in-loop": partial(HabituationNorm, average_in_loop=True),
}


def lenet(norm):
    """LeNet-5, with the paper's sigmoids."""
    layers = [nn.Conv2d(3, 6, 5), norm(6), nn.Sigmoid(), nn.MaxPool2d(2), nn.Conv2d(6, 16, 5), norm(16), nn.Sigmoid()]
    layers += [nn.MaxPool2d(2), nn.Flatten(), nn.Linear(400, 120), norm(120), nn.Sigmoid()]
    return nn.Sequential(*layers, nn.Linear(120, 84), norm(84), nn.Sigmoid(), nn.Linear(84, 10))


def vgg16(norm):
    """torchvision's convolutions, with the paper's sigmoids and a head sized for 32-pixel images."""
    layers = torchvision.models.vgg.make_layers(torchvision.models.vgg.cfgs["D"], batch_norm=True)
    for i, layer in enumerate(layers):
        if isinstance(layer, nn.BatchNorm2d | nn.ReLU):
            layers[i] = nn.Sigmoid() if isinstance(layer, nn.ReLU) else norm(layer.num_features)
    return nn.Sequential(layers, nn.Flatten(), nn.Linear(512, 10))


NETWORKS = {
    "lenet": lenet,
    "vgg16": vgg16,
    "resnet50": lambda norm: torchvision.models.resnet50(num_classes=10, norm_layer=norm),
}


def load(name, folder, train):
    """Return bytes of shape (images, 3, 32, 32), and labels."""
    if name == "cifar10":
        data = torchvision.datasets.CIFAR10(folder, train, download=True)
        return torch.tensor(data.data).permute(0, 3, 1, 2), torch.tensor(data.targets)
    raw = Path(folder) / "FashionMNIST" / "raw"
    raw.mkdir(parents=True, exist_ok=True)
    for packed in DEBIAN_FASHION.glob("*.gz"):
        if not (raw / packed.stem).exists():
            (raw / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    data = torchvision.datasets.FashionMNIST(folder, train, download=True)
    return functional.pad(data.data, (2, 2, 2, 2))[:, None].expand(-1, 3, -1, -1), data.targets


def run(network, train, test, batch_size, steps, device):
    """Train for this many steps, and return the test accuracy. `train` and `test` are (images, labels)."""
    train_images, train_labels = train
    test_images, test_labels = test
    optimiser = torch.optim.Adam(network.to(device).parameters(), 1e-3, fused=True)
    batches = (
        batch
        for _ in range(steps)
        for batch in torch.randperm(len(train_labels)).split(batch_size)
        if len(batch) == batch_size
    )
    for batch in islice(batches, steps):
        optimiser.zero_grad()
        logits = network(train_images[batch].to(device) / 255)
        functional.cross_entropy(logits, train_labels[batch].to(device)).backward()
        optimiser.step()
    with torch.no_grad():
        predicted = torch.cat(
            [network.eval()(part.to(device) / 255).argmax(1).cpu() for part in test_images.split(100)]
        )
    return (predicted == test_labels).float().mean().item()


def main():
    """Train every combination that the options name."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", choices=("fashion-mnist", "cifar10"), default="fashion-mnist")
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    parser.add_argument("--norms", nargs="+", choices=NORMS, default=list(NORMS))
    parser.add_argument("--batch-sizes", nargs="+", type=int, default=[2, 4, 8, 16, 32])
    parser.add_argument("--epochs", type=float, default=30)
    parser.add_argument("--test-images", type=int, default=10_000)
    parser.add_argument("--data", default=Path(__file__).parent / "cache")
    parser.add_argument("--device")
    options = parser.parse_args()
    train = load(options.dataset, options.data, True)
    test = [part[: options.test_images] for part in load(options.dataset, options.data, False)]
    images, _ = train
    rows = []
    for name, batch_size, norm in product(options.networks, options.batch_sizes, options.norms):
        torch.manual_seed(0)
        megabytes = activation_megabytes(NETWORKS[name](NORMS[norm]), images[:batch_size] / 255)
        steps = round(options.epochs * len(images) / batch_size)
        started_s = time.process_time()
        accuracy = run(NETWORKS[name](NORMS[norm]), train, test, batch_size, steps, checked_device(options.device))
        row = {"Network": name, "Batch": batch_size, "Norm": norm, "Steps": steps, "Test accuracy": accuracy}
        rows.append(row | {"Activations (MB)": megabytes, "CPU (s)": round(time.process_time() - started_s)})
        print(rows[-1], flush=True)
    text = table(pd.DataFrame(rows).set_index(["Network", "Batch", "Norm"]))
    command = " ".join(["benchmarks.images", *sys.argv[1:]])
    write_page("-".join([options.dataset, *options.networks]), "The image study", command, text)


if __name__ == "__main__":
    main()
