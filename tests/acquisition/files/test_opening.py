import json
import shlex
from collections import Counter
from pathlib import Path

import mne
import mne_bids
import numpy as np
import pytest
from support.graz_files import make_runs, write_gdf, write_labels, write_mat, write_npz
from support.user_files import (
    CODES,
    CUES,
    EVENTS,
    LEFT,
    MOTOR,
    RATE,
    RIGHT,
    assert_reads,
    cue_stream,
    eeg,
    eeg_stream,
    imagery,
    marker_column,
    write_xdf,
)

from bci_app import BciError, read_recording
from bci_app.acquisition.files.formats import find_recordings
from bci_app.acquisition.files.recording import Recording, open_recordings, person_of
from bci_app.cli.options.shared import reading_options
from bci_app.cli.parser import build_parser

# MNE's writers remark on what each format cannot hold.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture
def raw():
    made = mne.io.RawArray(eeg().T * 1e-6, mne.create_info(MOTOR, RATE, "eeg"))
    return made.set_annotations(mne.Annotations([onset_s for onset_s, _ in CUES], 0, [label for _, label in CUES]))


def saved(raw, folder, kind):
    path = folder / f"run_raw.{kind}"
    if kind.startswith("fif"):
        raw.save(path)
    elif kind == "xdf":
        write_xdf(path, eeg_stream(), cue_stream())
    elif kind == "bids":
        target = mne_bids.BIDSPath(subject="01", task="imagery", datatype="eeg", root=folder)
        path = mne_bids.write_raw_bids(raw, target, format="BrainVision", allow_preload=True).fpath
    else:
        raw.export(path)
    return path


@pytest.mark.parametrize("kind", ["fif", "fif.gz", "edf", "bdf", "vhdr", "set", "xdf", "bids"])
def test_every_format_gives_the_same_signal_and_cues(kind, raw, tmp_path):
    assert assert_reads(saved(raw, tmp_path, kind), tolerance_uv=0.01).notes == []


@pytest.mark.parametrize("name", ["a-epo.fif", "a.fif", "a.set", None])
def test_epochs(name, raw, tmp_path):
    events, _ = mne.events_from_annotations(raw, CODES)
    tags = {"day1/left_hand": 1, "right_hand/rt": 2}
    source = mne.Epochs(raw.set_annotations(None), events, tags, -1, 4 - 1 / RATE, baseline=None, preload=True)
    samples = np.concatenate(source.get_data(), axis=1).T * 1e6
    if name:
        (source.export if name.endswith(".set") else source.save)(tmp_path / name)
        source = tmp_path / name
    recording = assert_reads(source, samples, [(1 + 5 * i, label) for i, (_, label) in enumerate(CUES)])
    assert [chunk.after_gap for chunk in recording.chunks(MOTOR)] == [False, True, True, True]


def test_bids_channels_without_a_type_and_a_chosen_column(raw, tmp_path):
    path = saved(raw, tmp_path, "bids")
    channels = next(path.parent.glob("*_channels.tsv"))
    channels.write_bytes(channels.read_bytes().replace(b"\tEEG\t", b"\tn/a\t", 2))
    assert_reads(path, tolerance_uv=0.01)
    assert_reads(path, tolerance_uv=0.01, markers="value", events=EVENTS)


@pytest.mark.parametrize(("name", "kind", "scale"), [("Status", "stim", 1), ("Trigger", "eeg", 1e-6)])
def test_cues_from_a_trigger_channel(raw, name, kind, scale):
    trigger = mne.io.RawArray([np.multiply(marker_column(CODES, 0), scale)], mne.create_info([name], RATE, kind))
    raw.set_annotations(None).add_channels([trigger])
    assert_reads(raw, events=EVENTS)
    with pytest.raises(BciError, match=r"markers '1', '2'.*--events 1=left_hand,2=right_hand"):
        Recording(raw).require_labels()


def test_a_cropped_raw_keeps_its_cues_and_is_not_changed(raw):
    cropped = raw.crop(8).rename_channels(str.lower)
    assert_reads(cropped, eeg()[8 * RATE :], [(onset_s - 8, label) for onset_s, label in CUES[1:]])
    assert cropped.ch_names[0] == "c3"


def test_reading_a_second_time_changes_nothing(raw):
    once = read_recording(raw, imagery_s=5)
    assert list(once.annotations.duration) == [5] * 4
    assert_reads(once)


def test_short_trials_of_one_class_that_state_their_length(raw):
    assert_reads(raw.set_annotations(mne.Annotations([0, 3, 6], 3, LEFT)), cues=[(0, LEFT), (3, LEFT), (6, LEFT)])


def test_loud_noise_at_the_start_does_not_change_the_unit(raw):
    samples = eeg()
    samples[: 12 * RATE] = np.random.default_rng(1).normal(0, 5000, (12 * RATE, 3))
    assert_reads(mne.io.RawArray(samples.T * 1e-6, raw.info), samples, [])


def test_channels_select_and_only_rename_channels_overrides(raw):
    assert_reads(raw, eeg()[:, [0, 2]], names=["C3", "C4"], channels="c4,C3")
    assert_reads(raw, eeg()[:, 1:], names=["C3", "Pz"], rename_channels="-,C3,Pz")
    opened = Recording(raw)
    for options, column in [({"channels": "C4"}, 2), ({"rename_channels": "C4"}, 0)]:
        (chosen,) = open_recordings(opened, **options)
        np.testing.assert_allclose(next(chosen.chunks(chosen.good_channels)).samples, eeg()[:, [column]])
    assert opened.info.channels == tuple(MOTOR)


def test_a_class_of_one_s_own_must_be_declared(raw):
    with pytest.raises(BciError, match="'singing' is not a class"):
        Recording(raw, events={LEFT: "singing"})
    recording = Recording(raw, events={LEFT: "singing"}, classes=["singing"])
    assert recording.classes == (RIGHT, "singing") and len(imagery(recording)) == 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"events": ["T1"]}, "events as a dictionary"),
        ({"events": {"T1": 1}}, "'1' is not a class"),
        ({"classes": 2}, "classes as a list"),
        ({"classes": [1]}, "name of a class"),
        ({"channels": [0, 1]}, "channels as names"),
        ({"channels": []}, "name is missing"),
        ({"rate_hz": "250"}, "rate_hz as a number"),
        ({"imagery_s": float("nan")}, "imagery_s as a number"),
        ({"markers": ["a"]}, "markers as a name"),
        ({"variables": {"eeg": "X"}}, "cannot stand for 'eeg'"),
        ({"labels": [1, 2]}, "label files"),
        ({"labels": 3}, "labels as the path"),
        ({"rate": 250}, "no option 'rate'"),
        ({"sources": np.zeros((3, 500))}, "got ndarray"),
        ({"sources": 7}, "got int"),
        ({"sources": None}, "No recording"),
    ],
)
def test_wrong_arguments_get_one_sentence(raw, options, cause):
    with pytest.raises(BciError, match=cause):
        open_recordings(**{"sources": raw} | options)


def test_people_in_any_letter_case():
    names = ["s007r12.edf", "S007R04.EDF", "a01t.gdf", "SUB-Ab_eeg.set", "Session.edf"]
    assert [*map(person_of, names)] == ["S007", "S007", "A01", "sub-Ab", "Session.edf"]


def test_macos_s_twins_are_no_recordings(raw, tmp_path):
    path = saved(raw, tmp_path, "edf")
    twin = tmp_path / f"._{path.name}"
    twin.write_bytes(b"\0\5\26\7")
    assert find_recordings([tmp_path]) == [each.path for each in open_recordings([twin, path])] == [path]
    with pytest.raises(BciError, match=f"macOS.*open {path.name} itself"):
        open_recordings(twin)


@pytest.mark.parametrize(("kind", "halved"), [("vhdr", ".eeg"), ("edf", ".edf"), ("bdf", ".bdf")])
def test_a_halved_file_is_refused(raw, tmp_path, kind, halved):
    path = saved(raw, tmp_path, kind)
    whole = path.with_suffix(halved).read_bytes()
    path.with_suffix(halved).write_bytes(whole[: len(whole) // 2])
    with pytest.raises(BciError, match=r"is cut short: it holds 1[45] of"):
        read_recording(path)


@pytest.mark.parametrize(("missing", "opened"), [(".eeg", ".vhdr"), (".vhdr", ".eeg")])
def test_a_missing_companion_is_named(raw, tmp_path, missing, opened):
    path = saved(raw, tmp_path, "vhdr")
    path.with_suffix(missing).unlink()
    with pytest.raises(BciError, match=f"needs .*run_raw{missing}, which is not beside it"):
        read_recording(path.with_suffix(opened))


@pytest.mark.parametrize("kind", ["fif", "edf", "xdf", "set", "gdf", "mat", "npz", "labels"])
def test_damaged_files_are_refused_in_a_sentence(kind, raw, tmp_path):
    path = tmp_path / f"A01T.{kind}"
    before = []
    if kind == "labels":
        before = [tmp_path / "A01E.gdf"]
        write_gdf(before[0], make_runs([[1, 2]], [750, 2750], 0, eye_runs=0), False)
        path = write_labels(tmp_path / "labels.mat", [1, 2])
    elif writer := {"gdf": write_gdf, "mat": write_mat, "npz": write_npz}.get(kind):
        writer(path, make_runs([[1, 2]], [750, 2750], 0, eye_runs=0), True)
    else:
        path = saved(raw, tmp_path, kind)
    whole = path.read_bytes()
    sizes = np.random.default_rng(0).integers(len(whole), size=6)
    for content in [b"", b"not EEG\n" * 99, *(whole[:size] for size in sizes)]:
        path.write_bytes(content)
        try:
            # LabRecorder's files are meant to survive a crash.
            assert "run_raw.xdf is cut short" in Recording(*before, path).notes[0]
        except BciError as error:
            assert path.name in str(error) and "\n" not in str(error)


def test_layouts_of_real_programs(data, monkeypatch):
    monkeypatch.chdir(data / "user-layouts")
    refusals = {"ganglion-drops.xdf": "47% of its samples are lost", "unix-stamps.xdf": "clocks differ"}
    for name, expected in json.loads(Path("expected.json").read_text()).items():
        typed = shlex.split(expected["options"]) + ["--stream", "reports-raw"] * (name == "two-eeg.xdf")
        options = reading_options(build_parser().parse_args(["info", name, *typed]))
        if name in refusals:
            with pytest.raises(BciError, match=refusals[name]):
                Recording(name, **options)
            continue
        recording = Recording(name, **options)
        assert {
            "channels": list(recording.info.channels),
            "rate_hz": recording.info.rate_hz,
            "samples": recording.raw.n_times,
            "cues": Counter(label for _, label in imagery(recording)),
        }.items() <= expected.items(), name
        band = {"iir_params": {"order": 4, "ftype": "butter"}, "method": "iir"}
        filtered = mne.filter.filter_data(recording.raw.get_data("eeg"), expected["rate_hz"], 8, 30, **band)
        assert 1e6 * filtered.std() == pytest.approx(expected["rms_uv_8_to_30_hz"], rel=0.05), name


@pytest.mark.parametrize(
    ("count", "rate_hz", "cause"), [(513, 250, "limit is 512"), (2, 50, "50 Hz"), (2, 50_000, "50000 Hz")]
)
def test_limits(count, rate_hz, cause):
    with pytest.raises(BciError, match=cause):
        read_recording(mne.io.RawArray(np.zeros((count, 10)), mne.create_info(count, rate_hz, "eeg")))


@pytest.mark.parametrize(
    ("name", "options", "count", "rate_hz", "first"),
    [
        ("graz.gdf", {}, 4, 256, "Channel 1"),
        ("labrecorder.xdf", {}, 16, 256, "F3"),
        ("openbci-v5.txt", {}, 8, 250, "Channel 1"),
        ("openbci-v6.txt", {"channels": "cyton"}, 8, 250, "Fp1"),
        ("openvibe.gdf", {}, 1, 512, "Cz"),
        ("unicorn.bdf", {}, 8, 250, "EEG 1"),
        ("unicorn.csv", {"rate_hz": 250, "channels": "unicorn"}, 8, 250, "Fz"),
    ],
)
def test_files_as_devices_save_them(data, name, options, count, rate_hz, first):
    raw = read_recording(data / "user-files" / name, **options).pick("eeg").load_data()
    assert (len(raw.ch_names), raw.info["sfreq"], raw.ch_names[0]) == (count, rate_hz, first)
    assert 0.5e-6 < np.median(np.abs(raw.filter(8, 30).get_data())) < 100e-6


def test_one_recording_in_two_layouts(data):
    def read(name, **options):
        return read_recording(data / "user-files" / name, **options).get_data("eeg")

    np.testing.assert_array_equal(read("openbci-v5.txt"), read("openbci-v6.txt"))
    np.testing.assert_allclose(
        read("unicorn.csv", rate_hz=250, channels="unicorn"), read("unicorn.bdf")[:, :5005], atol=1e-7
    )


@pytest.mark.parametrize(
    ("name", "cause"), [("header-only.gdf", "aborted"), ("unicorn.csv", "--rate"), ("labrecorder.xdf", "--events")]
)
def test_devices_files_that_cannot_calibrate_say_why(data, name, cause, refused):
    assert cause in refused("calibrate", "--user", "me", data / "user-files" / name)
