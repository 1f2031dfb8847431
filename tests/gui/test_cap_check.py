import numpy as np
from support.signals import microvolts

from bci_app.gui.cap_check import is_off_scalp


def test_noise_is_told_from_a_scalp(later):
    assert is_off_scalp(np.random.default_rng(0).normal(0, 10, (1000, 8)), 250)
    assert not any(is_off_scalp(stretch, 250) for stretch in microvolts(later)[:10_000].reshape(10, 1000, -1))
