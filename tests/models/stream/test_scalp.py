import numpy as np

from bci_app.models.stream.scalp import CHECK_LENGTH, ScalpCheck


def test_rounding_on_a_flat_channel_is_not_taken_for_signal():
    rng = np.random.default_rng(0)
    flat = 10_000 * (1 + 1e-15 * rng.normal(size=(CHECK_LENGTH, 4)))
    check = ScalpCheck()
    assert not check.update(flat) and check.levels is None

    signal = rng.normal(size=(CHECK_LENGTH, 3)).cumsum(axis=0) + 10_000
    alone = ScalpCheck()
    alone.update(signal)
    check.update(np.hstack([signal, flat]))
    np.testing.assert_allclose(check.levels, alone.levels)
