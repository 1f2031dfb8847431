import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logsumexp

from bci_app.calibration.evidence import log_sum_exp
from bci_app.calibration.rest_model import RestModel
from bci_app.calibration.thresholds import CommandGate, Thresholds


@pytest.mark.parametrize("shape", [(4,), (1, 2), (500, 1), (500, 3), (7, 6, 40, 4)])
def test_log_sum_exp_equals_scipys_for_few_and_many_logits(shape):
    logits = np.random.default_rng(0).normal(0, 800, shape)
    np.testing.assert_allclose(log_sum_exp(logits), logsumexp(logits, axis=-1))


def test_a_command_needs_dwell_is_held_and_is_followed_by_a_wait():
    gate, high, middle, low = CommandGate(Thresholds(0.8, 0.5, 0.18, 2), 0.06), [0.9, 0.0], [0.6, 0.1], [0.4, 0.1]
    assert [*map(gate, [high, high, low, high, high, high, middle, low])] == [-1] * 5 + [0, 0, -1]
    assert [*map(gate, [high] * 11 + [None])] == [-1] * 10 + [0, -1]


def test_fewer_false_commands_need_a_higher_threshold(profile):
    starts = [profile.with_false_rate(rate).thresholds.start for rate in (0.25, 2, 8)]
    assert starts[0] > starts[1] > starts[2]


def test_a_switchs_level_is_a_normal_quantile():
    rest = RestModel(np.array([0.0, -1.0]), np.diag([1.0, 4.0]), separation=2, class_margin=0)
    assert rest.level(0.05) == pytest.approx(expit(stats.norm.ppf(0.95, -1, 2)), abs=0.01)
    assert rest.rarity(rest.level(0.05)) == pytest.approx(0.05, abs=0.001)
