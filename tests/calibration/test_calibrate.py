import mne
import numpy as np
import pytest
import torch
from support.signals import HANDS, shares, simulated_raw

import bci_app
from bci_app.acquisition.markers import MOVEMENTS
from bci_app.calibration.training import fine_tuning
from bci_app.models.shallow.crop_features import crop_features
from bci_app.models.shallow.network import HNShallowFBCSPNet


def test_graz_calibrated_on_20_trials_scores_the_other_20(data):
    path = data / "user-files" / "graz.gdf"
    profile = bci_app.calibrate([path], max_trials=20)
    unseen = bci_app.replay([path], profile).trials[20:]
    assert len(unseen) == 20
    assert np.mean([trial.label == trial.predicted for trial in unseen]) >= 0.85
    assert "no known positions" in profile.notes[0] and "from scratch" in profile.notes[0]


def test_the_simulated_person_is_decoded(profile, later):
    assert (profile.verdict, profile.above_chance, len(profile.trials)) == ("works", True, 20)
    result = bci_app.replay(later, profile)
    assert result.accuracy >= 0.9
    regions = profile.map.region_logits(np.array([trial.point for trial in result.trials])).argmax(axis=1)
    assert [HANDS[i] for i in regions] == [trial.predicted for trial in result.trials]
    assert [profile.channels[i] for i in profile.patterns.argmin(axis=1)] == ["C4", "C3"]


def test_fine_tuning_is_at_batch_size_two(training, monkeypatch):
    sizes = []
    monkeypatch.setattr(fine_tuning, "crop_features", lambda x, *rest: sizes.append(len(x)) or crop_features(x, *rest))
    bci_app.calibrate(training, 4)
    assert set(sizes) == {2}


@pytest.mark.parametrize("count", [0, 1, 5])
def test_nothing_after_the_last_trial_is_used(training, count):
    onsets = [a["onset"] for a in training.annotations if a["description"] in HANDS]
    end = round((onsets[count - 1] + 4 if count else onsets[0]) * 250)
    spoiled = training.copy().apply_function(lambda x: np.concatenate([x[:end], 9 * x[: end - 1 : -1]]))
    first, second = (bci_app.calibrate(raw, count) for raw in (training, spoiled))
    assert len(first.trials) == count
    for name in ("kernel", "weights", "offsets"):
        np.testing.assert_array_equal(getattr(first.network, name), getattr(second.network, name))
    np.testing.assert_array_equal(first.covariance, second.covariance)


def test_a_trial_is_predicted_before_its_label_is_known(training):
    flipped, last = training.copy(), np.flatnonzero(np.isin(training.annotations.description, HANDS))[5]
    flipped.annotations.description[last] = HANDS[training.annotations.description[last] == "left_hand"]
    first, second = (bci_app.calibrate(raw, 6) for raw in (training, flipped))
    np.testing.assert_array_equal(shares(first.trials), shares(second.trials))
    assert [trial.point for trial in first.trials] == [trial.point for trial in second.trials]
    assert not np.array_equal(first.network.kernel, second.network.kernel)


def test_no_control_is_not_called_control():
    profile = bci_app.calibrate(simulated_raw(40, seed=3, skill=0))
    assert not profile.above_chance and profile.verdict != "works"


@pytest.mark.parametrize("classes", [("feet", "tongue"), MOVEMENTS])
def test_any_classes_calibrate_tongue_included(classes):
    profile = bci_app.calibrate(simulated_raw(8 * len(classes), 1, classes))
    score = bci_app.replay(simulated_raw(40, 2, classes), profile).all_trials
    assert score.kappa >= 0.6 and score.confusion[-1, -1] >= 0.6 * score.confusion[-1].sum()


@pytest.mark.parametrize(
    ("channels", "rate_hz"), [(("C3", "Cz", "C4"), 100), (("FCC3h", "CCP3h", "FCC4h", "CCP4h", "Pz"), 2048)]
)
def test_the_base_serves_other_headsets_with_no_trials(channels, rate_hz):
    raw = simulated_raw(10, channels=channels, rate_hz=rate_hz, skill=1)
    assert bci_app.replay(raw, bci_app.calibrate(raw, 0)).accuracy >= 0.9


@pytest.mark.parametrize(
    "options", [{"norm": "bn"}, {"norm": "frozen_bn"}, {"base": "scratch"}, {"channels": ["c3", "C4"]}]
)
def test_the_benchmarks_options(training, later, profile, options):
    result = bci_app.replay(later, bci_app.calibrate(training, **options))
    assert result.accuracy >= 0.8
    assert not np.array_equal(shares(result.trials), shares(bci_app.replay(later, profile).trials))


@pytest.mark.parametrize(("tmin", "tmax"), [(-0.5, 4), (-1, 3)])
def test_epochs(training, later, tmin, tmax):
    def epochs(raw):
        return mne.Epochs(raw, event_id=list(HANDS), tmin=tmin, tmax=tmax, baseline=None)

    profile = bci_app.calibrate(epochs(training))
    result = bci_app.replay(epochs(later), profile)
    assert profile.left_out == 0
    assert len(result.trials) == 12 and result.accuracy >= 0.9


def test_trials_can_be_added_to_a_profile(profile, later):
    added = bci_app.calibrate(later, 4, base=profile)
    assert added.log.labels[:20] == profile.log.labels and len(added.trials) == 24
    before, after = (each.memory.tuned.network.kernel.ravel() for each in (profile, added))
    assert np.corrcoef(before, after)[0, 1] > 0.98


def test_artefact_trials_are_left_out_and_a_dead_channel_is_lived_with(training, later):
    raw, onset = training.copy(), [a["onset"] for a in training.annotations if a["description"] in HANDS][3]
    burst = (raw.times > onset + 1) & (raw.times < onset + 3)
    raw.apply_function(lambda x: x + burst * np.random.default_rng(0).normal(0, 3e-4, x.shape), channel_wise=False)
    profile = bci_app.calibrate(raw.apply_function(lambda x: 0 * x, ["Oz"]))
    assert profile.left_out == 1 and onset not in [trial.onset_s for trial in profile.trials]
    result = bci_app.replay(later.copy().apply_function(lambda x: 0 * x, ["Oz"]), profile)
    assert result.accuracy >= 0.9 and (result.timelines[0].decisions.commands >= 0).any()


def test_impossible_calibrations_name_the_cause(training):
    with pytest.raises(bci_app.BciError, match="no trials of feet"):
        bci_app.calibrate(training, classes=["left_hand", "feet"])
    with pytest.raises(bci_app.BciError, match="flat"):
        bci_app.calibrate(training.copy().apply_function(lambda x: 0 * x))
    with pytest.raises(bci_app.BciError, match="no channel T7"):
        bci_app.calibrate(training, channels=["C3", "T7"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_trials": 2.0}, "max_trials"),
        ({"max_trials": -1}, "negative"),
        ({"events": ["T1"]}, "events"),
        ({"base": torch.nn.Linear(2, 2)}, "base"),
        ({"seed": 10**22}, "seed"),
        ({"seed": "1"}, "seed"),
        ({"false_per_minute": "2"}, "false_per_minute"),
        ({"false_per_minute": float("nan")}, "false-command rate"),
        ({"batch_size": 3}, "even"),
        ({"batch_size": 258}, "2 to 256"),
        ({"progress": 1}, "progress"),
        ({"chanels": "C3"}, "chanels"),
    ],
)
def test_a_wrong_argument_gets_one_sentence(training, options, cause):
    with pytest.raises(bci_app.BciError, match=cause) as caught:
        bci_app.calibrate(training, **options)
    assert "\n" not in str(caught.value)


def test_one_class_is_a_switch_against_rest(training, later):
    switch = bci_app.calibrate(training, classes=["right_hand"])
    assert (switch.classes, switch.verdict) == (("right_hand",), "works")
    assert switch.assessment.score.confusion.sum(axis=1).tolist() in ([10, 10], [10, 9])
    result = bci_app.replay(later, switch)
    assert {trial.label for trial in result.trials} == {*HANDS, "rest"}
    assert result.all_trials.classes == ("right_hand", "rest") and result.accuracy >= 0.85
    assert result.commands.attempts == 6 and result.commands.right >= 5


def test_a_users_own_classes_must_be_declared(training, later):
    events = {"left_hand": "subtraction", "right_hand": "singing"}
    with pytest.raises(bci_app.BciError, match="subtraction"):
        bci_app.calibrate(training, events=events)
    own = bci_app.calibrate(training, events=events, classes=["subtraction", "singing"])
    result = bci_app.replay(later, own, events=events)
    assert own.classes == result.all_trials.classes == ("subtraction", "singing") and result.accuracy >= 0.9


def test_the_decoder_is_one_hn_shallow_net(profile):
    aligned = np.random.default_rng(0).normal(size=(300, len(profile.channels))).astype("f4")
    module = profile.as_module()
    assert isinstance(module, HNShallowFBCSPNet) and module.bnorm.average_in_loop is False
    expected = profile.network.classify(profile.network.log_power(aligned))
    np.testing.assert_allclose(module(torch.tensor(aligned.T[None])).detach()[0].T, expected, atol=2e-3)
