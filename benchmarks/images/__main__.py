"""The HN paper's image study: one line for each network, batch size, norm and seed. Run it again to resume.

Usage: python -m benchmarks.images --networks lenet --batch-sizes 2 16 --epochs 30 [--data FOLDER]
"""

import argparse
from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd
import torch
from joblib import parallel_config

from bci_app.calibration.training.torch_network import checked_device
from bci_app.offline.evaluation.cache import ResultCache, Work, decoder_stamp, fingerprint

from ..calibration.data import CACHE
from ..markdown import RESULTS, table, write_page
from .data import DATASETS
from .networks import NETWORKS, NORMS
from .training import Training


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
    parser.add_argument("--together", type=int, default=1, help="runs side by side; one alone leaves a GPU mostly idle")
    return parser.parse_args()


def train_all(options):
    """Train every combination that is not done yet, and return the lines of all."""
    device = checked_device(options.device)
    train = [part.to(device) for part in DATASETS[options.dataset](options.data, True)]
    test = [part.to(device) for part in DATASETS[options.dataset](options.data, False)]
    stamp = fingerprint((decoder_stamp(), device), sorted(Path(__file__).parent.glob("*.py")))
    cache = ResultCache(CACHE / "images")
    combinations = list(product(range(options.seeds), options.networks, options.batch_sizes, options.norms))
    rows = []
    for first in range(0, len(combinations), options.together):
        keys = []
        works = []
        for seed, name, size, norm in combinations[first : first + options.together]:
            key = {"Network": name, "Batch": size, "Norm": norm, "Seed": seed}
            steps = round(options.epochs * len(train[0]) / size)
            build = partial(NETWORKS[name], NORMS[norm], options.narrow)
            training = Training(f"{name}, batch {size}, {norm}, seed {seed}", build, train, test, size, steps, seed)
            work = Work(fingerprint((options.dataset, options.narrow, steps, key)), stamp, training.run)
            if not cache.is_done(work):
                training.prepare()
            keys.append(key)
            works.append(work)
        with parallel_config("threading"):
            results = cache.run(works, options.together)
        rows += [key | result for key, result in zip(keys, results, strict=True)]
    return rows


def main():
    """Train every combination that the options name, and write their page."""
    options = parse_options()
    # A GPU would otherwise round a convolution's inputs to three digits, and a CPU does not.
    torch.backends.cudnn.allow_tf32 = False
    rows = train_all(options)
    text = table(pd.DataFrame(rows).set_index(["Network", "Batch", "Norm", "Seed"]).sort_index())
    command = ["benchmarks.images", "--dataset", options.dataset, "--networks", *options.networks]
    command += ["--norms", *options.norms, "--batch-sizes", *options.batch_sizes, "--epochs", f"{options.epochs:g}"]
    command += ["--narrow", options.narrow, "--seeds", options.seeds, "--together", options.together]
    name = "-".join(map(str, [options.dataset, *options.networks, *options.batch_sizes]))
    write_page(name, "The image study", " ".join(map(str, command)), text, RESULTS / "images")


if __name__ == "__main__":
    main()
