import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.io import loadmat
from support.graz_files import make_runs, write_gdf, write_labels, write_mat, write_npz
from support.signals import shares

import bci_app
from bci_app.acquisition.channels import PRESETS
from bci_app.acquisition.files.graz import LABELS
from bci_app.acquisition.files.recording import Recording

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


def test_three_layouts_give_the_same_signal_and_trials(folder, days):
    gdf, mat, npz = (
        Recording(folder / suffix / f"A04E.{suffix}", None if suffix == "mat" else folder / "labels" / "A04E.mat")
        for suffix in WRITERS
    )
    assert [cue.label for cue in gdf.cues] == [LABELS[n - 1] for run in days[1] for n in run.labels]
    assert [cue.rejected for cue in gdf.cues] == [bad for run in days[1] for bad in run.rejected]
    assert gdf.cues[0].onset_s == (3 * 2100 + 750) / 250
    assert gdf.gaps[0] == (2000, 2100)
    for other in (mat, npz):
        assert (other.cues, other.gaps, other.info.channels) == (gdf.cues, gdf.gaps, gdf.info.channels)
        for theirs, ours in zip(other.chunks(["C3", "POz"]), gdf.chunks(["C3", "POz"]), strict=True):
            np.testing.assert_allclose(theirs.samples, ours.samples, atol=0.01)


def test_replay_calibrates_on_t_and_scores_e(folder, cli):
    files = sorted((folder / "gdf").iterdir())
    result = json.loads(cli("replay", *files, "--labels", folder / "labels" / "A04E.mat", "--json"))
    assert (result["all_trials"]["count"], result["artefact_free"]["count"]) == (24, 20)
    assert result["accuracy"] > 0.7
    course = dict(result["kappa_over_time"])
    assert course[3.0] > 0.5 > course[0.0]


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
    assert any("--labels" in note for note in blind.notes)
    assert [line.partition(":")[0] for line in labelled.summary()[:3]] == [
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
    swapped = shutil.copy(folder / "labels" / "A04E.mat", tmp_path / "A05E.mat")
    assert "A05E.mat belongs to another person" in Recording(folder / "gdf" / "A04E.gdf", swapped).notes[0]
    assert "--labels" in calibrate("gdf/A04E.gdf")
    assert "labels and no signal" in calibrate("labels/A04E.mat")


def test_the_true_labels_and_cue_timing(data, tmp_path):
    true_labels, cues = data / "bciciv2a" / "true_labels", np.loadtxt(data / "bciciv2a" / "cue_samples.txt", int)
    numbers = loadmat(true_labels / "A04T.mat")["classlabel"].reshape(6, 48)
    eyes, first = make_runs(numbers[:1], cues, 3, eye_runs=1)
    write_gdf(tmp_path / "A04T.gdf", [eyes, *(replace(first, labels=row.astype(int)) for row in numbers)], True)
    raw = bci_app.read_recording(tmp_path / "A04T.gdf", true_labels / "A04T.mat")
    cued = raw.annotations[np.isin(raw.annotations.description, LABELS)]
    assert list(cued.description) == [LABELS[n - 1] for n in numbers.ravel()]
    np.testing.assert_allclose(cued.onset[:48] * 250, cues + 2100)
    with pytest.raises(bci_app.BciError, match="another recording"):
        bci_app.read_recording(tmp_path / "A04T.gdf", true_labels / "A06T.mat")
