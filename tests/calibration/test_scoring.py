import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score
from support.signals import HANDS

from bci_app.calibration.scoring import Score
from bci_app.calibration.thresholds import CommandGate, Thresholds
from bci_app.calibration.verdict import Assessment, Verdict, log_e_value


@pytest.mark.parametrize("seed", range(5))
def test_scores_agree_with_the_libraries(seed):
    labels, predicted = np.random.default_rng(seed).choice(["a", "b", "c"], (2, 40)).tolist()
    score = Score.of(("a", "b", "c"), labels, predicted)
    assert score.kappa == pytest.approx(cohen_kappa_score(labels, predicted))
    assert score.interval == pytest.approx(
        stats.binomtest(int(score.confusion.trace()), 40).proportion_ci(method="wilson"), abs=1e-4
    )
    assert score.chance_level == stats.binom.ppf(0.95, 40, score.guessing) / 40


def assessed(targets, shares):
    score = Score.of(HANDS, [HANDS[i] for i in targets], [HANDS[i] for i in shares.argmax(axis=1)])
    return Assessment(score, log_e_value(targets, shares))


@pytest.mark.parametrize(("share_of_left", "bias"), [(0.5, 1), (0.8, 4)])
def test_looking_after_every_trial_keeps_false_claims_under_five_percent(share_of_left, bias):
    rng, claims = np.random.default_rng(0), 0
    for _ in range(300):
        targets, shares = (
            rng.permutation(np.arange(40) >= 40 * share_of_left).astype(int),
            rng.dirichlet([0.5 * bias, 0.5], 40),
        )
        claims += any(assessed(targets[:n], shares[:n]).above_chance for n in range(4, 41))
    assert claims <= 15


@pytest.mark.parametrize(
    ("count", "wrong", "verdict", "stop"),
    [
        (4, 0, Verdict.TOO_FEW, False),
        (8, 0, Verdict.WORKS, False),
        (10, 0, Verdict.WORKS, True),
        (12, 5, Verdict.TOO_FEW, False),
        (40, 20, Verdict.NOT_WORKING, False),
    ],
)
def test_verdicts(count, wrong, verdict, stop):
    targets = np.arange(count) % 2
    assessment = assessed(targets, 0.1 + 0.8 * np.eye(2)[targets ^ (np.arange(count) < wrong)])
    assert (assessment.verdict, assessment.reliably_good) == (verdict, stop)


def test_a_command_needs_dwell_is_held_and_is_followed_by_a_wait():
    gate, high, middle, low = CommandGate(Thresholds(0.8, 0.5, 0.18, 2)), [0.9, 0.0], [0.6, 0.1], [0.4, 0.1]
    assert [*map(gate, [high, high, low, high, high, high, middle, low])] == [-1] * 5 + [0, 0, -1]
    assert [*map(gate, [high] * 11 + [None])] == [-1] * 10 + [0, -1]


def test_fewer_false_commands_need_a_higher_threshold(profile):
    starts = [profile.with_false_rate(rate).thresholds.start for rate in (0.25, 2, 8)]
    assert starts[0] > starts[1] > starts[2]
