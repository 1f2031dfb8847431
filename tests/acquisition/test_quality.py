import numpy as np
import pytest
from support.signals import microvolts

from bci_app.acquisition.quality import DeadSignalDetector, Quality, assess
from bci_app.acquisition.units import microvolts_per_unit


def test_each_fault_is_named(later):
    samples, rng = microvolts(later)[:500, :6], np.random.default_rng(0)
    samples[:, 0], samples[:, 1], samples[:, 4] = 0, 187_500, np.nan
    samples[:, 2] += 200 * np.sin(2 * np.pi * 60 * np.arange(500) / 250)
    samples[:, 3] += rng.normal(0, 400, 500)
    assert assess(samples, 250) == [
        Quality.FLAT,
        Quality.RAILED,
        Quality.HUM,
        Quality.NOISY,
        Quality.FLAT,
        Quality.GOOD,
    ]


@pytest.mark.parametrize("factor", [1e6, 1e3, 1, 1e-3])
def test_the_unit_is_found_despite_offset_and_hum(later, factor):
    samples = microvolts(later)[:250] + 60_000 + 2000 * np.sin(2 * np.pi * 50 * np.arange(250) / 250)[:, None]
    assert microvolts_per_unit(samples / factor, 250) == pytest.approx(factor)
    assert microvolts_per_unit(0 * samples + 5, 250) is None


@pytest.mark.parametrize("seed", range(5))
def test_dead_samples_match_a_plain_loop_for_any_chunks(seed):
    rng, detect = np.random.default_rng(seed), DeadSignalDetector(2, 100)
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
