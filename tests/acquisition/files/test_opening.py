import struct

import mne
import mne_bids
import numpy as np
import pytest
from support.graz_files import make_runs, write_gdf, write_labels, write_mat, write_npz
from support.signals import HANDS, microvolts, shares

import bci_app
from bci_app import BciError, read_recording

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def cues(raw):
    return [(round(a["onset"], 2), a["description"]) for a in raw.annotations if a["description"] in HANDS]


def write_xdf(path, raw):
    """The amplifier's clock runs 1% fast and the markers' is 500 s off, so matching by index would fail."""

    def block(tag, content):
        return b"\x08" + struct.pack("<QH", len(content) + 2, tag) + content

    def stream(number, described, samples, offset):
        head = struct.pack("<I", number)
        offsets = b"".join(block(4, head + struct.pack("<dd", at - offset, offset)) for at in range(0, 200, 5))
        return (
            block(2, head + f"<info>{described}</info>".encode())
            + offsets
            + block(3, head + b"\x04" + struct.pack("<I", len(samples)) + b"".join(samples))
        )

    def described(name, count, rate, kind):
        fields = {"name": name, "type": name, "channel_count": count, "nominal_srate": rate, "channel_format": kind}
        return "".join(f"<{key}>{value}</{key}>" for key, value in fields.items())

    labels = "".join(f"<channel><label>{name}</label></channel>" for name in raw.ch_names)
    samples = [
        b"\x08" + struct.pack("<d", t * 0.99) + row.astype("<f4").tobytes()
        for t, row in zip(raw.times, microvolts(raw), strict=True)
    ]
    marks = [
        b"\x08" + struct.pack("<dBB", a["onset"] * 0.99 - 500, 1, len(a["description"])) + a["description"].encode()
        for a in raw.annotations
    ]
    eeg = stream(1, described("EEG", 16, 250, "float32") + f"<desc><channels>{labels}</channels></desc>", samples, 0)
    path.write_bytes(
        b"XDF:"
        + block(1, b"<info><version>1.0</version></info>")
        + eeg
        + stream(2, described("Markers", 1, 0, "string"), marks, 500)
    )


def saved(raw, folder, kind):
    path = folder / f"run_raw.{kind}"
    if kind == "fif":
        raw.save(path)
    elif kind == "xdf":
        write_xdf(path, raw)
    elif kind == "bids":
        target = mne_bids.BIDSPath(subject="01", task="imagery", datatype="eeg", root=folder)
        path = mne_bids.write_raw_bids(raw, target, format="BrainVision", allow_preload=True).fpath
    else:
        raw.export(path)
    return path


@pytest.mark.parametrize("kind", ["fif", "edf", "bdf", "vhdr", "set", "xdf", "bids"])
def test_every_format_gives_the_same_trials(kind, later, profile, tmp_path):
    path = saved(later.copy(), tmp_path, kind)
    assert cues(read_recording(path)) == cues(later)
    np.testing.assert_allclose(
        shares(bci_app.replay(path, profile).trials), shares(bci_app.replay(later, profile).trials), atol=0.01
    )


def test_cues_from_a_stim_channel(later):
    events = mne.events_from_annotations(later, {"left_hand": 1, "right_hand": 2})[0]
    stim = np.zeros((1, later.n_times))
    stim[0, events[:, 0]] = events[:, 2]
    raw = (
        later.copy()
        .set_annotations(None)
        .add_channels([mne.io.RawArray(stim, mne.create_info(["Status"], 250, "stim"))])
    )
    assert cues(read_recording(raw, events={"1": "left_hand", "2": "right_hand"})) == cues(later)
    with pytest.raises(BciError, match=r"markers '\d', '\d'.*--events \d=left_hand,\d=right_hand"):
        bci_app.calibrate(raw)


def test_a_cropped_raw_keeps_its_cues_and_is_not_changed(later, profile):
    cropped = later.copy().crop(10).rename_channels(str.lower)
    onsets = [trial.onset_s for trial in bci_app.replay(cropped, profile).trials]
    assert onsets == pytest.approx([onset - 10 for onset, _ in cues(later)], abs=0.01)
    assert cropped.ch_names[0] == "fp1"


@pytest.mark.parametrize("kind", ["fif", "edf", "xdf", "set", "gdf", "mat", "npz", "labels"])
def test_damaged_files_open_or_are_refused_in_a_sentence(kind, later, tmp_path):
    runs, path = make_runs([[1, 2]], [750, 2750], 0, eye_runs=0), tmp_path / f"A01T.{kind}"
    write_gdf(tmp_path / "A01E.gdf", runs, False)
    if kind == "labels":
        path = write_labels(tmp_path / "labels.mat", [1, 2])
    elif writer := {"gdf": write_gdf, "mat": write_mat, "npz": write_npz}.get(kind):
        writer(path, runs, True)
    else:
        path = saved(later.copy().crop(0, 30), tmp_path, kind)
    whole, rng, refusals = path.read_bytes(), np.random.default_rng(0), 0
    for content in [b"", b"not EEG\n" * 99, *(whole[:size] for size in rng.integers(len(whole), size=6))]:
        path.write_bytes(content)
        try:
            assert read_recording(*([tmp_path / "A01E.gdf"] * (kind == "labels")), path).get_data().size
        except BciError as error:
            refusals += 1
            assert path.name in str(error) and "\n" not in str(error)
    assert refusals >= (2 if kind == "xdf" else 8)  # LabRecorder's files are meant to survive a crash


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
