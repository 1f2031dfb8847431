import numpy as np
import pytest

from bci_app.models.stream.dead_channels import DeadChannelDetector


@pytest.mark.parametrize("seed", range(5))
def test_dead_samples_match_a_plain_loop_for_any_chunks(seed):
    rng, detect = np.random.default_rng(seed), DeadChannelDetector(2, 100)
    samples = rng.normal(size=(400, 2))
    for start, value in zip(rng.integers(1, 380, 6), [np.nan, np.inf, 3.0] * 2, strict=True):
        samples[start : start + rng.integers(1, 40), rng.integers(2)] = value
    held, runs = samples.copy(), np.zeros((400, 2))
    for i in range(1, 400):
        held[i] = np.where(np.isfinite(samples[i]), samples[i], held[i - 1])
        runs[i] = np.where(held[i] == held[i - 1], runs[i - 1] + 1, 0)
    pieces = [detect(piece) for piece in np.split(samples, np.unique(rng.integers(1, 400, 50)))]
    np.testing.assert_array_equal(np.concatenate([piece[0] for piece in pieces]), held)
    np.testing.assert_array_equal(np.concatenate([piece[1] for piece in pieces]), runs >= 15)
