import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.io import loadmat
from support.graz_files import make_runs, write_gdf, write_labels, write_mat, write_npz
from support.signals import shares

import bci_app
from bci_app.acquisition.channels import PRESETS
from bci_app.acquisition.files.graz import LABELS

CUES = [750 + 2000 * i + 37 * (i % 3) for i in range(12)]
WRITERS = {"gdf": write_gdf, "mat": write_mat, "npz": write_npz}


@pytest.fixture(scope="module")
def days():
    labels = np.random.default_rng(0).permuted(np.tile([1, 2, 3, 4], (2, 2, 3)), axis=2)
    return make_runs(labels[0], CUES, 1, eye_runs=1), make_runs(labels[1], CUES, 2)  # A04T lacks two eye runs


@pytest.fixture(scope="module")
def folder(days, tmp_path_factory):
    root = tmp_path_factory.mktemp("graz")
    for suffix, write in WRITERS.items():
        (root / suffix).mkdir()
        write(root / suffix / f"A04T.{suffix}", days[0], True)
        write(root / suffix / f"A04E.{suffix}", days[1], False)
    write_labels(root / "labels" / "A04E.mat", [run.labels for run in days[1][3:]])
    return root


@pytest.fixture(scope="module")
def graz_profile(folder):
    return bci_app.calibrate(folder / "gdf" / "A04T.gdf")


def test_three_layouts_give_the_same_trials_and_scores(folder, days, cli):
    results = []
    for suffix in WRITERS:
        labels = [] if suffix == "mat" else ["--labels", folder / "labels" / "A04E.mat"]
        results.append(json.loads(cli("replay", *sorted((folder / suffix).iterdir()), *labels, "--json")))
    first = results[0]
    assert [trial["label"] for trial in first["trials"]] == [LABELS[n - 1] for run in days[1] for n in run.labels]
    assert [trial["rejected"] for trial in first["trials"]] == [bad for run in days[1] for bad in run.rejected]
    assert first["trials"][0]["onset_s"] == (3 * 2100 + 750) / 250
    assert (first["all_trials"]["count"], first["artefact_free"]["count"]) == (24, 20)
    assert first["accuracy"] > 0.7
    course = dict(first["kappa_over_time"])
    assert course[3.0] > 0.5 > course[0.0]
    for other in results[1:]:
        assert (other["all_trials"], other["artefact_free"]) == (first["all_trials"], first["artefact_free"])
        for theirs, ours in zip(other["trials"], first["trials"], strict=True):
            assert [theirs[key] for key in ("onset_s", "label", "rejected")] == [
                ours[key] for key in ("onset_s", "label", "rejected")
            ]
            assert theirs["probabilities"] == pytest.approx(ours["probabilities"], abs=1e-3)


def test_channels_and_rejected_trials(folder, graz_profile):
    raw = bci_app.read_recording(folder / "gdf" / "A04T.gdf")
    assert tuple(raw.ch_names[:22]) == PRESETS["graz-2a"]
    assert raw.get_channel_types()[21:] == ["eeg", "eog", "eog", "eog"]
    assert (len(graz_profile.trials), graz_profile.left_out) == (20, 4)


def test_labels_and_eog_change_no_prediction(folder, days, graz_profile, tmp_path):
    labelled = bci_app.replay(folder / "gdf" / "A04E.gdf", graz_profile, folder / "labels" / "A04E.mat")
    write_gdf(
        tmp_path / "A04E.gdf", [replace(run, signal=run.signal * ([1] * 22 + [-0.3] * 3)) for run in days[1]], False
    )
    blind = bci_app.replay(tmp_path / "A04E.gdf", graz_profile)
    np.testing.assert_array_equal(shares(blind.trials), shares(labelled.trials))
    assert blind.accuracy is None
    assert "--labels" in blind.summary()[0]
    assert [line.partition(":")[0] for line in labelled.summary()] == [
        "All trials",
        "Artefact-free trials",
        "Kappa over time, artefact-free trials",
    ]
    write_labels(tmp_path / "true_labels" / "A04E.mat", [run.labels for run in days[1][3:]])
    assert bci_app.replay(tmp_path / "A04E.gdf", graz_profile).accuracy == labelled.accuracy


def test_wrong_label_files(folder, tmp_path, refused):
    def calibrate(name, *labels):
        return refused("calibrate", "--user", "me", folder / name, *(["--labels", *labels] if labels else []))

    assert "has 5 labels, but A04E.gdf has 24 cues" in calibrate(
        "gdf/A04E.gdf", write_labels(tmp_path / "short.mat", [1] * 5)
    )
    assert "another recording" in calibrate("gdf/A04T.gdf", folder / "labels" / "A04E.mat")
    assert "--labels" in calibrate("gdf/A04E.gdf")
    assert "labels and no signal" in calibrate("labels/A04E.mat")


def test_the_true_labels_and_cue_timing(data, tmp_path):
    true_labels, cues = data / "bciciv2a" / "true_labels", np.loadtxt(data / "bciciv2a" / "cue_samples.txt", int)
    numbers = loadmat(true_labels / "A04T.mat")["classlabel"].reshape(6, 48)
    write_gdf(tmp_path / "A04T.gdf", make_runs(numbers, cues, 3, eye_runs=1), True)
    raw = bci_app.read_recording(tmp_path / "A04T.gdf", true_labels / "A04T.mat")
    cued = raw.annotations[np.isin(raw.annotations.description, LABELS)]
    assert list(cued.description) == [LABELS[n - 1] for n in numbers.ravel()]
    np.testing.assert_allclose(cued.onset[:48] * 250, cues + 2100)
    with pytest.raises(bci_app.BciError, match="another recording"):
        bci_app.read_recording(tmp_path / "A04T.gdf", true_labels / "A06T.mat")
