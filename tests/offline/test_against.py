import json

import pytest
from support.signals import simulated_raw

from bci_app.acquisition.files.recording import Recording
from bci_app.errors import BciError
from bci_app.offline.evaluation.deep_peers import deep_predictions
from bci_app.offline.evaluation.trial_arrays import cut_trials

MOTOR = ["C3", "Cz", "C4"]


def test_each_peer_is_paired_with_our_decoder(cli, tmp_path):
    for person in (1, 2):
        simulated_raw(24, person, rest_s=5).pick(MOTOR).save(tmp_path / f"sub-{person}_eeg.fif")
    options = ("--against", "csp,tangent,eegnet", "--epochs", 2, "--jobs", 1, "--out", tmp_path / "out", "--json")
    told = json.loads(cli("evaluate", *tmp_path.glob("*.fif"), *options))
    means = {row["recipe"]: row["accuracy"] for row in told["summary"]}
    assert list(means) == ["default", "csp", "tangent-space", "EEGNet"]
    assert {row["trials"] for row in told["results"]} == {12}
    for lead, peer in zip(told["leads"], list(means)[1:], strict=True):
        assert (lead["recipe"], lead["over"]["recipe"], lead["people"]) == (peer, "default", 2)
        assert lead["points"] == pytest.approx(100 * (means[peer] - means["default"]), abs=1e-6)


def test_any_model_learns_or_says_why_it_cannot(training, later):
    own, test = (cut_trials(Recording(raw), MOTOR, ["left_hand", "right_hand"]) for raw in (training, later))
    assert (deep_predictions("ShallowFBCSPNet", own, test, max_epochs=15) == test.labels).mean() >= 0.8
    with pytest.raises(BciError, match="5 or more trials of each class"):
        deep_predictions("EEGNet", own[:8], test)
    with pytest.raises(BciError, match="cannot be trained on 3 channels"):
        deep_predictions("SleepStagerBlanco2020", own, test)


def test_mistakes_are_named_before_any_work(refused, tmp_path):
    options = ("evaluate", "--out", tmp_path, "--against")
    assert "such as EEGNet" in refused(*options, "csp,EEGNett")
    assert "--trials" in refused(*options, "csp", "--protocol", "leave-one-out")
    assert "its own comparisons" in refused(*options, "csp", "--protocol", "paper")
