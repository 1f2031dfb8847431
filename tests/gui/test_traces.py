import numpy as np
import pytest

from bci_app.gui.traces import motor_channels, peaks_of, row_height_uv


@pytest.mark.parametrize("step", [1, 3, 16])
def test_a_spike_survives_shortening_and_missing_values(step):
    samples = np.full((4800, 2), 4200.0)
    samples[1000, 0] += 300
    samples[2000:2100, 0] = np.nan
    samples[:, 1] = np.nan
    traces = peaks_of(samples, step)
    assert traces[0].max() == pytest.approx(300, abs=1)
    assert not traces[1].any()


def test_the_scale_is_round_and_holds_still():
    noise = np.random.default_rng(0).normal(size=(4, 2000))
    assert row_height_uv(12 * noise) == 100
    assert row_height_uv(20 * noise, current_uv=100) == 100
    assert row_height_uv(60 * noise, current_uv=100) == 500
    assert row_height_uv(0 * noise) == 1


def test_the_channels_nearest_to_motor_cortex_are_shown():
    assert motor_channels(("Fp1", "CP4", "FC3", "Oz", "Cz")) == ("FC3", "Cz", "CP4")
    assert motor_channels(("A", "B", "C", "D")) == ("A", "B", "C")
