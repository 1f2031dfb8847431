"""The HN paper's image study: one line for each network, batch size, norm and seed. Run it again to resume.

Usage: python -m benchmarks.images --networks lenet --batch-sizes 2 16 --epochs 30 [--data FOLDER]
"""

import argparse
import time
from functools import partial
from itertools import count, islice, product
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch.nn import functional

from bci_app.calibration.training.torch_network import checked_device
from bci_app.offline.evaluation.cache import ResultCache, Work, decoder_stamp, fingerprint

from ..calibration.data import CACHE
from ..markdown import RESULTS, table, write_page
from ..speed.networks import activation_megabytes
from .data import DATASETS
from .networks import NETWORKS, NORMS

# Training is tested this often. As in the paper, the accuracy is the mean of the last few tests, never the best.
_TESTS = 10
_AVERAGED_TESTS = 3


def batches_of(image_count, batch_size):
    """Yield the numbers of each batch's images, epoch after epoch."""
    for _ in count():
        yield from torch.randperm(image_count).split(batch_size)[: image_count // batch_size]


@torch.no_grad()
def accuracy(network, images, labels, device):
    """Return the share of the images that the network gets right in evaluation mode."""
    network.eval()
    predicted = torch.cat([network(part.to(device) / 255).argmax(1).cpu() for part in images.split(100)])
    return (predicted == labels).float().mean().item()


def run(build, train, test, batch_size, steps, seed, device):
    """Train for this many steps, and return the columns of its line. `train` and `test` are (images, labels)."""
    images, labels = train
    # oneDNN spends longer preparing so small a convolution than doing it.
    torch.backends.mkldnn.enabled = batch_size > 2
    megabytes = activation_megabytes(build(), images[:batch_size] / 255)
    started_s = time.process_time()
    torch.manual_seed(seed)
    network = build().to(device)
    optimiser = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
    batches = batches_of(len(labels), batch_size)
    accuracies = []
    for _ in range(_TESTS):
        network.train()
        losses = []
        for batch in islice(batches, steps // _TESTS):
            optimiser.zero_grad()
            loss = functional.cross_entropy(network(images[batch].to(device) / 255), labels[batch].to(device))
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        accuracies.append(accuracy(network, *test, device))
        print(f"  training loss {np.mean(losses):.3f} after {time.process_time() - started_s:.0f} s", flush=True)
    return {
        "Steps": steps,
        "Test accuracy": np.mean(accuracies[-_AVERAGED_TESTS:]),
        "After each tenth": " ".join(f"{each:.2f}" for each in accuracies),
        "Last training loss": np.mean(losses),
        "Activations (MB)": megabytes,
        "CPU (s)": round(time.process_time() - started_s),
    }


def parse_options():
    """Return the command line's options."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", choices=DATASETS, default="fashion-mnist")
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=["lenet", "vgg16", "resnet50"])
    parser.add_argument("--norms", nargs="+", choices=NORMS, default=list(NORMS))
    parser.add_argument("--batch-sizes", nargs="+", type=int, default=[2, 4, 8, 16, 32])
    parser.add_argument("--epochs", type=float, default=30)
    parser.add_argument("--narrow", type=int, default=1, help="divide VGG16's and ResNet-50's widths by this")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--data", default=CACHE)
    parser.add_argument("--device")
    return parser.parse_args()


def main():
    """Train every combination that the options name, and write their page."""
    options = parse_options()
    device = checked_device(options.device)
    train = DATASETS[options.dataset](options.data, True)
    test = DATASETS[options.dataset](options.data, False)
    stamp = fingerprint(decoder_stamp(), sorted(Path(__file__).parent.glob("*.py")))
    cache = ResultCache(CACHE / "images")
    rows = []
    for seed, name, size, norm in product(range(options.seeds), options.networks, options.batch_sizes, options.norms):
        row = {"Network": name, "Batch": size, "Norm": norm, "Seed": seed}
        print(row, flush=True)
        steps = round(options.epochs * len(train[0]) / size)
        build = partial(NETWORKS[name], NORMS[norm], options.narrow)
        work = partial(run, build, train, test, size, steps, seed, device)
        (result,) = cache.run([Work(fingerprint((options.dataset, options.narrow, steps, row)), stamp, work)])
        rows.append(row | result)
    text = table(pd.DataFrame(rows).set_index(["Network", "Batch", "Norm", "Seed"]).sort_index())
    command = ["benchmarks.images", "--dataset", options.dataset, "--networks", *options.networks]
    command += ["--norms", *options.norms, "--batch-sizes", *options.batch_sizes, "--epochs", f"{options.epochs:g}"]
    command += ["--narrow", options.narrow, "--seeds", options.seeds]
    name = "-".join(map(str, [options.dataset, *options.networks, *options.batch_sizes]))
    write_page(name, "The image study", " ".join(map(str, command)), text, RESULTS / "images")


if __name__ == "__main__":
    main()
