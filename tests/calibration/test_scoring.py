import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score
from support.signals import HANDS

from bci_app.calibration.scoring import Score
from bci_app.calibration.verdict import Assessment, Verdict


@pytest.mark.parametrize("seed", range(5))
def test_scores_agree_with_the_libraries(seed):
    labels, predicted = np.random.default_rng(seed).choice(["a", "b", "c"], (2, 40)).tolist()
    score = Score.of(("a", "b", "c"), labels, predicted)
    assert score.kappa == pytest.approx(cohen_kappa_score(labels, predicted))
    assert score.interval == pytest.approx(
        stats.binomtest(int(score.confusion.trace()), 40).proportion_ci(method="wilson"), abs=1e-4
    )
    assert score.chance_level == stats.binom.ppf(0.95, 40, score.guessing) / 40


def assessed(targets, shares, **options):
    return Assessment.of(HANDS, targets, shares, **options)


def predictions(targets, wrong):
    return 0.1 + 0.8 * np.eye(2)[targets ^ wrong]


@pytest.mark.parametrize(("share_of_left", "bias"), [(0.5, 1), (0.8, 4)])
def test_looking_after_every_trial_keeps_false_claims_under_five_percent(share_of_left, bias):
    rng, claims = np.random.default_rng(0), 0
    for _ in range(100):
        targets, shares = (
            rng.permutation(np.arange(40) >= 40 * share_of_left).astype(int),
            rng.dirichlet([0.5 * bias, 0.5], 40),
        )
        claims += any(assessed(targets[:n], shares[:n]).above_chance for n in range(4, 41))
    assert claims <= 5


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
    assessment = assessed(targets, predictions(targets, np.arange(count) * wrong % count < wrong))
    assert (assessment.verdict, assessment.reliably_good) == (verdict, stop)


def test_the_verdict_agrees_with_the_chance_level_beside_it():
    targets = np.array([0, 0, 0, 0, 1, 1])
    assessment = assessed(targets, np.eye(2)[targets])
    assert (assessment.score.accuracy, assessment.score.chance_level) == (1, 1)
    assert assessment.verdict is Verdict.TOO_FEW


def test_a_late_learner_is_judged_as_they_are_now():
    targets = np.arange(80) % 2
    assessment = assessed(targets, predictions(targets, np.arange(80) < 35))
    assert (assessment.verdict, assessment.earlier_count, assessment.score.accuracy) == (Verdict.WORKS, 40, 1)
    assert str(assessment).startswith("After the first 40 trials, it was right on 100% of 40 trials")


def test_control_that_is_lost_within_a_sitting_does_not_work():
    targets = np.arange(60) % 2
    assessment = assessed(targets, predictions(targets, (np.arange(60) >= 30) & (np.arange(60) % 4 < 2)))
    assert assessment.verdict is not Verdict.WORKS and assessment.score.count == 30


def test_the_best_of_several_candidates_needs_more_proof():
    targets = np.arange(8) % 2
    shares = predictions(targets, 0)
    assert assessed(targets, shares).above_chance and not assessed(targets, shares, candidates=12).above_chance
