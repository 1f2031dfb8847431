import numpy as np
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from bci_app.models import GHNAutoAssociator
from bci_app.models.hebb import layer_update


@pytest.mark.parametrize("recursions", [1, 2, 3, 5])
def test_update_telescopes_and_differs_from_cd_by_the_middle_terms(recursions):
    rng = np.random.default_rng(recursions)
    x, layer = rng.random((20, 7)), (rng.normal(size=(7, 3)), rng.normal(size=3), rng.normal(size=7))
    xs, hs = [x], []
    for _ in range(recursions):
        hs.append(expit(xs[-1] @ layer[0] + layer[1]))
        xs.append(expit(hs[-1] @ layer[0].T + layer[2]))
    middle = sum(xs[k].T @ (hs[k] - hs[k - 1]) for k in range(1, recursions)) / (20 * recursions)
    ends = (x.T @ hs[0] - xs[-1].T @ hs[-1]) / (20 * recursions)
    gh, cd = (layer_update(x, *layer, recursions, rule)[0] for rule in ("gh", "cd"))
    np.testing.assert_allclose(gh, ends + middle, atol=1e-14)
    np.testing.assert_allclose(gh - cd, middle, atol=1e-14)
    assert (np.abs(middle).max() > 1e-4) == (recursions > 1)


@pytest.mark.parametrize(
    "options", [{}, {"rule": "cd"}, {"hidden_units": ()}, {"hidden_units": (8, 4), "recursions": 1}]
)
def test_keeps_clusters_apart_whatever_the_units(options):
    rng, labels = np.random.default_rng(0), np.arange(90) % 3
    x = 3 * rng.normal(size=(3, 10))[labels] + rng.normal(size=(90, 10))
    rescaled, network = x * 10.0 ** np.arange(-5, 5) + 7, GHNAutoAssociator(**options)
    assert cross_val_score(make_pipeline(network, KNeighborsClassifier()), rescaled, labels, cv=3).mean() > 0.95
    np.testing.assert_allclose(clone(network).fit_transform(x), clone(network).fit_transform(rescaled), atol=1e-4)


def test_constant_input_gives_two_finite_columns():
    np.testing.assert_allclose(GHNAutoAssociator().fit_transform(np.ones((3, 4))), np.full((3, 2), 0.5))
