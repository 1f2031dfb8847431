import h5py
import numpy as np
import pytest
from scipy.io import savemat
from support.user_files import CODES, CUES, EVENTS, LEFT, MOTOR, RATE, RIGHT, assert_reads, eeg, imagery, marker_column

from bci_app import BciError
from bci_app.acquisition.channels import PRESETS
from bci_app.acquisition.files.recording import Recording

NUMBERS = np.array([CODES[label] for _, label in CUES])
SAMPLES = np.array([round(onset_s * RATE) for onset_s, _ in CUES])
NAMES = np.array(MOTOR, object)
# (trials, channels, samples)
TRIALS = eeg(16).reshape(4, -1, 3).transpose(0, 2, 1)
TRIAL_CUES = [(4 * number, label) for number, (_, label) in enumerate(CUES)]


def saved(path, **variables):
    if path.suffix == ".mat":
        savemat(path, variables)
    else:
        np.savez(path, **variables)
    return path


def cell(items):
    made = np.empty(len(items), object)
    made[:] = list(items)
    return made


def test_the_berlin_layout(tmp_path):
    tenths = (10 * eeg()).round().astype(np.int16)
    about = {"fs": RATE, "clab": NAMES, "classes": np.array(["left", "right"], object)}
    path = saved(tmp_path / "a.mat", cnt=tenths, mrk={"pos": SAMPLES + 1, "y": [-1, 1, np.nan, -1]}, nfo=about)
    assert_reads(path, tenths / 10, [*CUES[:2], (16, "unknown"), CUES[3]])


def test_openvibe_s_converted_layout(tmp_path):
    stims = [[onset_s, 768 + CODES[label], 0] for onset_s, label in CUES]
    times = np.arange(30 * RATE) / RATE
    assert_reads(saved(tmp_path / "a.mat", samples=eeg(), sampleTime=times, channelNames=NAMES, stims=stims))


@pytest.mark.parametrize(
    "cues",
    [
        {"y": marker_column(CODES, 0, 512)},
        {"labels": NUMBERS, "onsets": SAMPLES},
        {"labels": NUMBERS, "onsets": SAMPLES / RATE},
        {"events": np.column_stack([SAMPLES, 0 * SAMPLES, NUMBERS])},
    ],
)
def test_cues_of_a_continuous_array(tmp_path, cues):
    assert_reads(saved(tmp_path / "a.npz", data=eeg().T * 1e-6, sfreq=RATE, ch_names=MOTOR, **cues), events=EVENTS)


@pytest.mark.parametrize("axes", [(0, 1, 2), (0, 2, 1), (1, 2, 0), (2, 1, 0), (2, 0, 1), (1, 0, 2)])
def test_trials_in_any_order_of_axes(tmp_path, axes):
    about = {"srate": RATE, "class": np.array(["left hand", "right hand"], object), "channels": NAMES}
    path = saved(tmp_path / "a.mat", EEGDATA=TRIALS.transpose(axes), LABELS=NUMBERS, Info=about)
    assert len(assert_reads(path, eeg(16), TRIAL_CUES).gaps) == 3


def test_fieldtrip_s_trials(tmp_path):
    times = cell([np.arange(512) / RATE - 1] * 4)
    data = {"trial": cell(TRIALS), "time": times, "label": NAMES, "fsample": RATE, "trialinfo": NUMBERS}
    cues = [(onset_s + 1, label) for onset_s, label in TRIAL_CUES]
    assert_reads(saved(tmp_path / "a.mat", data=data), eeg(16), cues, events=EVENTS)


def test_2a_cut_into_trials(tmp_path):
    samples = eeg(16, 22)
    path = saved(tmp_path / "A03T.mat", data=samples.reshape(4, -1, 22).transpose(1, 2, 0), label=NUMBERS)
    with pytest.raises(BciError, match=r"--rate.*data \(512 x 22 x 4\), label \(4\)"):
        Recording(path)
    assert_reads(path, samples, TRIAL_CUES, PRESETS["graz-2a"], rate_hz=RATE)


def test_matlab_s_version_7_3(tmp_path):
    path = tmp_path / "a.mat"
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in {"X": TRIALS.T, "y": NUMBERS[None], "fs": [[RATE]]}.items():
            file.create_dataset(name, data=np.asarray(values, float)).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    assert_reads(path, eeg(16), TRIAL_CUES, events=EVENTS, channels="motor-3")


@pytest.mark.parametrize("suffix", [".mat", ".npz"])
def test_any_other_file_opens_once_its_variables_are_named(tmp_path, suffix):
    path = saved(tmp_path / f"a{suffix}", early=TRIALS / 2, late=TRIALS, which=NUMBERS, hz=RATE, where=MOTOR)
    with pytest.raises(BciError, match=r"--variables.*early \(4 x 3 x 512\), late \(4 x 3 x 512\), which \(4\)"):
        Recording(path)
    for variables, cause in [
        ({"signal": "x"}, "no variable 'x'"),
        ({"signal": "which", "rate": "hz"}, "4 samples|channels"),
    ]:
        with pytest.raises(BciError, match=cause):
            Recording(path, variables=variables).require(MOTOR)
    assert_reads(
        path, eeg(16), TRIAL_CUES, events=EVENTS, variables={"signal": "late", "labels": "which", "rate": "hz"}
    )


def test_pickles_are_never_loaded(tmp_path):
    with pytest.raises(BciError, match="not safe to load"):
        Recording(saved(tmp_path / "a.npz", data=np.array([{"X": 1}])))


@pytest.mark.parametrize(
    ("count", "rate_hz", "classes", "cue_s", "first"),
    [
        (6, 250, ["left hand", "right hand"], 3, "C3"),
        (13, 512, ["right hand", "both feet"], 0, "FC3"),
        (15, 512, ["right hand", "feet"], 3, "Channel 1"),
    ],
)
@pytest.mark.parametrize("run_count", [1, 2])
def test_bnci_s_other_sets(tmp_path, count, rate_hz, classes, cue_s, first, run_count):
    run = {
        "X": eeg(16, count, rate_hz),
        "trial": [1, 8 * rate_hz + 1],
        "y": [2, 1],
        "fs": rate_hz,
        "classes": cell(classes),
    }
    recording = Recording(saved(tmp_path / "S01T.mat", data=cell([run] * run_count)))
    labels = [RIGHT, LEFT] if count == 6 else ["feet", RIGHT]
    assert imagery(recording)[:2] == list(zip([cue_s, cue_s + 8], labels, strict=True))
    assert (len(recording.cues), len(recording.gaps)) == (2 * run_count, run_count - 1)
    assert (recording.info.channels[0], len(recording.info.channels)) == (first, 3 if count == 6 else count)
