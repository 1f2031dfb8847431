import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats
from support.signals import HANDS

from bci_app.acquisition.files.recording import Recording
from bci_app.offline.evaluation.folds import fold_of, outside_fold
from bci_app.offline.evaluation.recentring import calibration_whiteners, following_whiteners
from bci_app.offline.evaluation.statistics import Lead, over_people, person_means
from bci_app.offline.evaluation.trial_arrays import cut_trials

pyriemann = pytest.importorskip("pyriemann")

from bci_app.offline.evaluation import peers  # noqa: E402


def random_covariances(count, seed=0):
    signals = np.random.default_rng(seed).normal(size=(count, 4, 12)) * np.array([1, 2, 5, 9])[:, None]
    return signals @ signals.mT / 12


def test_each_trial_is_centred_on_the_riemannian_mean_of_the_last_twenty():
    covariances = random_covariances(50)
    whiteners = following_whiteners(covariances[:25], covariances[25:])
    for i in (25, 26, 49):
        mean = pyriemann.tangentspace.TangentSpace().fit(covariances[i - 19 : i + 1]).reference_
        np.testing.assert_allclose(whiteners[i - 25] @ mean @ whiteners[i - 25], np.eye(4), atol=0.01)
    np.testing.assert_allclose(calibration_whiteners(covariances)[25:], whiteners, rtol=0.02, atol=0.003)


def test_no_later_trial_changes_an_earlier_ones_centre():
    covariances = random_covariances(30)
    whole = following_whiteners(covariances[:5], covariances[5:])
    np.testing.assert_array_equal(following_whiteners(covariances[:5], covariances[5:12]), whole[:7])


@pytest.mark.parametrize("peer", ["csp_lda", "tangent_space", "pooled"])
def test_every_peer_follows_a_change_of_gains(peer, training):
    trials = cut_trials(Recording(training), training.ch_names, HANDS)
    covariances = trials.covariances(*peers.WINDOW_S)
    gains = np.diag([6 if name.endswith("3") else 1 for name in training.ch_names])
    another_day = np.tile(gains @ covariances[10:] @ gains, (4, 1, 1))
    recentred = peers.Recentred.of(covariances[:10], trials.labels[:10], another_day)
    if peer == "pooled":
        predicted = peers.PooledTangentSpace([(covariances[:10], trials.labels[:10])], 0.1).predict(recentred, 5)
    else:
        predicted = getattr(peers, peer)(recentred)
    assert np.mean(predicted[-10:] == trials.labels[10:]) >= 0.9


def test_a_deep_peer_ends_with_its_best_weights():
    from bci_app.offline.evaluation.deep_peers import trained

    torch.manual_seed(0)
    signals = np.random.default_rng(0).normal(size=(40, 2, 30)).astype(np.float32)
    network = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(60, 2))
    targets = np.arange(40) % 2
    classifier = trained(network, signals, targets, max_epochs=12, patience=20, batch_size=8, learning_rate=0.1)
    losses = classifier.history[:, "valid_loss"]
    validation = classifier.get_split_datasets(signals, targets)[1].indices
    with torch.no_grad():
        loss = torch.nn.functional.cross_entropy(
            network(torch.tensor(signals[validation])), torch.tensor(targets[validation])
        )
    assert loss.item() == pytest.approx(min(losses), rel=1e-4)
    assert min(losses) < 0.9 * losses[-1]


def test_a_lead_is_the_paired_t_interval_over_people():
    ours = pd.Series([0.8, 0.7, 0.9, 0.65, 0.5], list("abcde"))
    theirs = pd.Series([0.6, 0.75, 0.6, 0.7], list("dcba"))
    lead = Lead.of(ours, theirs)
    expected = stats.ttest_rel(ours[theirs.index], theirs).confidence_interval()
    assert (lead.low, lead.high, lead.people) == pytest.approx((100 * expected.low, 100 * expected.high, 4))
    assert str(lead) == "+10.0 (+3.5 to +16.5)"


def test_each_person_counts_once_however_many_rows_they_have():
    rows = pd.DataFrame({"decoder": "x", "person": list("aaab"), "accuracy": [1, 1, 0.7, 0.5]})
    assert over_people(person_means(rows, ["decoder"])).loc["x"].tolist() == pytest.approx([0.7, 0.2, 0.5, 2])


def test_nobody_teaches_their_own_fold():
    people = list(range(1, 10))
    assert outside_fold(fold_of(5, people), people) == [2, 3, 4, 6, 7, 8]
