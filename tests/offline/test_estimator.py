import mne
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks, get_tags
from support.signals import HANDS

import bci_app
from bci_app import MotorImageryClassifier
from bci_app.offline import estimator


@pytest.fixture(scope="module")
def epochs(training):
    return mne.Epochs(training, event_id=list(HANDS), tmin=0, tmax=4, baseline=None, preload=True)


def test_it_is_the_same_calibration(epochs):
    fitted = MotorImageryClassifier().fit(epochs, epochs.events[:, 2])
    np.testing.assert_array_equal(fitted.profile_.network.kernel, bci_app.calibrate(epochs).network.kernel)


def test_pipelines_and_cross_validation(epochs):
    labels, data = epochs.events[:, 2], epochs.get_data(units="uV")
    named = MotorImageryClassifier(250, epochs.ch_names, events={code: name for name, code in epochs.event_id.items()})
    assert cross_val_score(make_pipeline(FunctionTransformer(np.negative), named), data, labels, cv=2).mean() >= 0.9
    assert cross_val_score(MotorImageryClassifier(follow=True), epochs, labels, cv=2, scoring="roc_auc").mean() >= 0.9


def test_labels_of_unknown_meaning_start_from_scratch_and_predictions_stand_alone(epochs):
    data, labels = epochs.get_data(), np.where(epochs.events[:, 2] == epochs.event_id["left_hand"], "z", "a")
    with pytest.warns(UserWarning, match="a, z name no movement"):
        fitted = clone(MotorImageryClassifier(250, epochs.ch_names)).fit(data[:14], labels[:14])
    assert fitted.profile_.from_scratch and fitted.score(data[14:], labels[14:]) >= 0.8
    np.testing.assert_allclose(fitted.predict_proba(data[::-1])[::-1][:3], fitted.predict_proba(data[:3]))
    with pytest.raises(ValueError, match="rate_hz"):
        MotorImageryClassifier().fit(data, labels)


def test_channels_at_unknown_positions_do_not_start_from_scratch_silently(epochs):
    data = epochs.get_data()[:6]
    labels = np.where(epochs.events[:6, 2] == epochs.event_id["left_hand"], "left", "right")
    with pytest.warns(UserWarning, match="no known positions"):
        MotorImageryClassifier(250).fit(data, labels)
    assert MotorImageryClassifier(250, base="scratch").fit(data, labels).profile_.from_scratch


def test_channels_select_among_those_of_epochs(epochs):
    assert MotorImageryClassifier(channels="C3,C4").fit(epochs[:6]).profile_.channels == ("C3", "C4")


@pytest.mark.parametrize(
    ("options", "signals", "cause"),
    [
        ({"rate_hz": "250"}, np.ones((4, 3, 500)), "rate_hz"),
        ({"rate_hz": 250, "events": ["left_hand"]}, np.ones((4, 3, 500)), "events"),
        ({"rate_hz": 250, "events": {0: "left", 1: "left_hand"}}, np.ones((4, 3, 500)), "another class"),
        ({"rate_hz": 250, "channels": "C3,C4"}, np.ones((4, 3, 500)), "2 channels"),
        ({"rate_hz": 250}, np.ones((4, 3, 50)), "1.5 s"),
        ({"rate_hz": 250}, "S077R04.edf", "got str"),
    ],
)
def test_a_wrong_argument_is_named(options, signals, cause):
    with pytest.raises(bci_app.BciError, match=cause):
        MotorImageryClassifier(**options).fit(signals, [0, 1, 0, 1])


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_mixin_order",
        "check_estimators_unfitted",
    ],
)
def test_scikit_learns_checks_that_need_no_table_of_features(check):
    getattr(estimator_checks, check)("MotorImageryClassifier", MotorImageryClassifier())


def test_it_declares_its_input_and_raises_both_kinds_of_error():
    tags = get_tags(MotorImageryClassifier()).input_tags
    assert (tags.two_d_array, tags.three_d_array, tags.allow_nan) == (False, True, False)
    signals = np.ones((4, 3, 500))
    with pytest.raises(bci_app.BciError) as raised:
        MotorImageryClassifier(250).predict(signals)
    assert isinstance(raised.value, NotFittedError)
    mistakes = [
        (signals, None, "requires y"),
        (signals, [0.5, 1.2, 0.5, 1.2], "continuous"),
        (signals, [0, 1, np.nan, 1], "none missing"),
        (signals, ["left", None, "right", "left"], "none missing"),
        (signals * np.nan, [0, 1, 0, 1], "NaN"),
        (signals * 1j, [0, 1, 0, 1], "Expected Epochs"),
    ]
    for trials, labels, cause in mistakes:
        with pytest.raises(bci_app.BciError, match=cause) as raised:
            MotorImageryClassifier(250).fit(trials, labels)
        assert isinstance(raised.value, ValueError)


def test_it_warns_of_people_whom_the_base_may_have_seen(epochs):
    like_physionet = epochs[:4].pick(["C3", "Cz", "C4"]).resample(160)
    with pytest.warns(UserWarning, match="PhysioNet.*S001 to S049"):
        MotorImageryClassifier().fit(like_physionet)
    like_physionet.metadata = pd.DataFrame({"subject": [7, 7, 50, 50], "session": "0", "run": "0"})
    with pytest.warns(UserWarning, match="pretrained on S007, whose"):
        MotorImageryClassifier().fit(like_physionet)
    like_physionet.metadata["subject"] = 50
    assert not MotorImageryClassifier().fit(like_physionet).profile_.from_scratch  # a warning would fail the test


@pytest.mark.filterwarnings("ignore")
def test_moabb_uses_the_base_or_is_told_why_not(training, later, tmp_path, monkeypatch):
    for name in ("MNE_DATA", "_MNE_FAKE_HOME_DIR", "MOABB_RESULTS"):
        monkeypatch.setenv(name, str(tmp_path))
    from moabb.datasets.base import BaseDataset
    from moabb.evaluations import CrossSessionEvaluation
    from moabb.paradigms import LeftRightImagery

    class Simulated(BaseDataset):
        def _get_single_subject_data(self, subject):
            return {"0": {"0": training.copy()}, "1": {"0": later.copy()}}

        def data_path(self, *arguments, **options):
            return []

    def evaluate(**options):
        dataset = Simulated([1], 2, {"left_hand": 2, "right_hand": 1}, "Simulated", [0, 4], "imagery")
        evaluation = CrossSessionEvaluation(
            paradigm=LeftRightImagery(), datasets=[dataset], hdf5_path=str(tmp_path), return_epochs=True, **options
        )
        return evaluation.process({"bci-app": make_pipeline(MotorImageryClassifier())})

    with pytest.raises(bci_app.BciError, match="mne_labels=True"):
        evaluate()

    profiles = []

    def calibrate(*arguments, **options):
        profiles.append(bci_app.calibrate(*arguments, **options))
        return profiles[-1]

    monkeypatch.setattr(estimator, "calibrate", calibrate)
    assert evaluate(mne_labels=True).score.min() >= 0.9
    assert [(profile.from_scratch, profile.classes) for profile in profiles] == [(False, HANDS)] * 2
