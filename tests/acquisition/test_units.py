import numpy as np
import pytest
from support.signals import microvolts

from bci_app.acquisition.units import UnitFinder, microvolts_per_unit

RATE = 250


@pytest.fixture(scope="module")
def eeg(later):
    return microvolts(later)[: 40 * RATE, :8]


def noise(seconds, size_uv, colour):
    white = np.random.default_rng(0).normal(0, size_uv, (seconds * RATE, 8))
    return white if colour == "white" else white.cumsum(axis=0)


def factors(samples, size=RATE):
    finder = UnitFinder(RATE)
    return [finder.push(samples[start : start + size]) for start in range(0, len(samples), size)]


@pytest.mark.parametrize("factor", [1e6, 1, 1e-3])
@pytest.mark.parametrize("colour", ["white", "brown"])
@pytest.mark.parametrize("size_uv", [1_000, 5_000, 100_000])
def test_loud_noise_at_the_start_does_not_fix_the_unit(eeg, factor, colour, size_uv):
    samples = np.concatenate([noise(12, size_uv, colour), eeg[: 6 * RATE]]) / factor
    assert microvolts_per_unit(samples, RATE) == pytest.approx(factor)
    assert factors(samples)[13:] == pytest.approx([factor] * 5)


@pytest.mark.parametrize("later_signal", ["white", "brown", "faded"])
def test_what_follows_eeg_does_not_change_its_unit(eeg, later_signal):
    after = eeg / 1000 if later_signal == "faded" else noise(40, 10_000, later_signal)
    assert set(factors(np.concatenate([eeg, after]))) == {1}


def test_an_amplifier_s_own_hiss_at_the_start_does_not_fix_the_unit(eeg):
    found = factors(np.concatenate([np.zeros((RATE, 8)), noise(5, 0.2, "white"), eeg]))
    assert found[:2] == [None, 1000]
    assert set(found[8:]) == {1}


def test_the_size_of_chunks_changes_nothing(eeg):
    samples = np.concatenate([noise(3, 5_000, "white"), eeg[: 5 * RATE]])
    assert factors(samples, 10)[24::25] == factors(samples) == [1e-3] * 4 + [1] * 4
