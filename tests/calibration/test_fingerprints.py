import numpy as np
import pytest

from bci_app.calibration.fingerprints import KnownSignal


@pytest.mark.parametrize("seed", range(5))
def test_the_quick_search_agrees_with_comparing_every_pair(seed):
    rng = np.random.default_rng(seed)
    kept = rng.normal(size=(50, 72)).astype(np.float16)
    kept[::7] = np.nan  # stretches that were too short for a fingerprint
    known = KnownSignal(kept[:20], kept[20:])
    answers = []
    for noise in np.linspace(0.1, 0.6, 30):
        prints = rng.normal(size=(10, 72)).astype(np.float32)
        prints[3] = kept[rng.integers(7) * 7 + 1] + rng.normal(0, noise, 72)
        distances = np.linalg.norm(prints[:, None] - kept, axis=2)
        answers.append(known.holds(prints))
        assert answers[-1] == (distances < 0.35 * np.linalg.norm(kept.astype(float), axis=1)).any()
    assert answers[0] and not answers[-1]
    assert not known.holds(np.empty((0, 72))) and not KnownSignal(kept[:0]).holds(prints)
