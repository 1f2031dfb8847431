import mne
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from support.signals import HANDS

import bci_app
from bci_app import MotorImageryClassifier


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
    fitted = clone(MotorImageryClassifier(250, epochs.ch_names)).fit(data[:14], labels[:14])
    assert fitted.profile_.from_scratch and fitted.score(data[14:], labels[14:]) >= 0.8
    np.testing.assert_allclose(fitted.predict_proba(data[::-1])[::-1][:3], fitted.predict_proba(data[:3]))
    with pytest.raises(ValueError, match="rate_hz"):
        MotorImageryClassifier().fit(data, labels)


@pytest.mark.filterwarnings("ignore")
def test_a_moabb_evaluation(tmp_path, monkeypatch):
    for name in ("MNE_DATA", "_MNE_FAKE_HOME_DIR", "MOABB_RESULTS"):
        monkeypatch.setenv(name, str(tmp_path))
    from moabb.datasets.fake import FakeDataset
    from moabb.evaluations import CrossSessionEvaluation
    from moabb.paradigms import LeftRightImagery

    dataset = FakeDataset(HANDS, n_runs=1, n_subjects=1, n_events=10, duration=50, seed=0)
    evaluation = CrossSessionEvaluation(
        paradigm=LeftRightImagery(), datasets=[dataset], hdf5_path=str(tmp_path), return_epochs=True
    )
    results = evaluation.process({"bci-app": make_pipeline(MotorImageryClassifier())})
    assert len(results) == 2 and results.score.between(0, 1).all()
