"""The GH-N paper's olive oils: how well each 2-D map tells the nine areas apart.

Usage: BCI_APP_TEST_DATA=DIR python -m benchmarks.olive_oils [PICTURE]
"""

import sys
from itertools import pairwise

import numpy as np
import pandas as pd
import torch
from matplotlib.figure import Figure
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bci_app.models import GHNAutoAssociator
from bci_app.offline.evaluation.statistics import Lead

from .calibration.data import root
from .markdown import table, write_page

DEPTHS = ((), (6,), (7, 5, 3))
SEEDS = range(10)
GRID = {
    "ghnautoassociator__hidden_units": [(), (6,), (24,), (24, 8)],
    "ghnautoassociator__recursions": [1, 3],
    "ghnautoassociator__learning_rate": [3.0, 12.0],
}


class AutoEncoder(TransformerMixin, BaseEstimator):
    """A symmetric tanh network, trained end to end by backpropagation."""

    def __init__(self, hidden_units, seed):
        self.hidden_units = hidden_units
        self.seed = seed

    def fit(self, x, y=None):
        """Train on (samples, features) to give each sample back."""
        torch.manual_seed(self.seed)
        sizes = [x.shape[1], *self.hidden_units, 2]

        def stack(sizes):
            layers = [part for pair in pairwise(sizes) for part in (torch.nn.Linear(*pair), torch.nn.Tanh())]
            return torch.nn.Sequential(*layers[:-1])

        self.encoder_ = stack(sizes)
        whole = torch.nn.Sequential(self.encoder_, stack(sizes[::-1]))
        data = torch.tensor(x, dtype=torch.float32)
        optimiser = torch.optim.Adam(whole.parameters(), 0.02, fused=True)
        for _ in range(800):
            optimiser.zero_grad()
            torch.nn.functional.mse_loss(whole(data), data).backward()
            optimiser.step()
        return self

    def transform(self, x):
        """Return (samples, 2) points."""
        return self.encoder_(torch.tensor(x, dtype=torch.float32)).detach().numpy()


def maps(seed):
    """Yield ((method, layers), transformer) for every map in the study."""
    yield ("PCA", "8-2"), make_pipeline(StandardScaler(), PCA(2))
    for hidden in DEPTHS:
        depth = "-".join(map(str, (8, *hidden, 2)))
        yield ("Backpropagation", depth), make_pipeline(StandardScaler(), AutoEncoder(hidden, seed))
        for rule in ("cd", "gh"):
            for count in (1, 3, 5):
                yield (
                    (f"{rule.upper()}-{count}", depth),
                    GHNAutoAssociator(hidden, recursions=count, rule=rule, random_state=seed),
                )


def draw(acids, areas, path):
    """Save four maps of all the oils side by side."""
    figure = Figure((11, 3.3), layout="constrained")
    chosen = dict(maps(0))
    keys = ("PCA", "8-2"), ("Backpropagation", "8-6-2"), ("CD-3", "8-6-2"), ("GH-3", "8-6-2")
    for axes, key in zip(figure.subplots(1, 4), keys, strict=True):
        points = chosen[key].fit_transform(acids)
        for area, marker in zip(np.unique(areas), "os^vD<>PX", strict=True):
            axes.scatter(*points[areas == area].T, s=9, marker=marker, label=area)
        axes.set(title=", ".join(key), xticks=[], yticks=[])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(path, dpi=100)


def score(acids, areas, seed):
    """Return each map's accuracy on a held-out quarter, and that of GH-N tuned within the other three."""
    train, test, known, truth = train_test_split(acids, areas, random_state=seed, stratify=areas)
    scores = {}
    for key, transformer in maps(seed):
        scores[key] = make_pipeline(transformer, KNeighborsClassifier()).fit(train, known).score(test, truth)
    search = GridSearchCV(make_pipeline(GHNAutoAssociator(random_state=seed), KNeighborsClassifier()), GRID, cv=3)
    return scores, search.fit(train, known).score(test, truth)


def main(picture=None):
    """Write the study's table, and its picture if a path is given."""
    oils = pd.read_csv(root() / "olive.csv")
    acids = oils.iloc[:, 2:].to_numpy()
    areas = oils.area.to_numpy(str)
    rows, searched = zip(*(score(acids, areas, seed) for seed in SEEDS), strict=True)
    scores = pd.DataFrame(rows)
    means = scores.mean().set_axis(pd.MultiIndex.from_tuples(scores.columns, names=["Map", "Layers"]))
    pca = scores["PCA", "8-2"]
    lines = [
        table(means.unstack().sort_index(axis=1, key=lambda names: names.str.len())),
        f"- GH-3, 8-6-2 against PCA: {Lead.of(scores['GH-3', '8-6-2'], pca)}",
        f"- GH-3, four layers against one: {Lead.of(scores['GH-3', '8-7-5-3-2'], scores['GH-3', '8-2'])}",
        f"- GH-N tuned within the training oils, {np.mean(searched):.3f}, against PCA: "
        f"{Lead.of(pd.Series(searched), pca)}\n",
    ]
    write_page("olive-oils", "The olive-oil study", "benchmarks.olive_oils", "\n".join(lines))
    if picture:
        draw(acids, areas, picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
