import numpy as np
import pytest
from support.signals import microvolts

from bci_app.acquisition.quality import Quality, assess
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
