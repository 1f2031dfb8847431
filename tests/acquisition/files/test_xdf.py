import numpy as np
import pytest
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
    xdf_stream,
)

from bci_app import BciError
from bci_app.acquisition.files.recording import Recording

STAMPS = 1000 + np.arange(30 * RATE) / RATE
CUE_STAMPS = [1000 + onset_s for onset_s, _ in CUES]
PULSES = np.array(marker_column(CODES, 0), float)[:, None]
EMOTIV = [[1.7e9, CODES[label], 1.7e9] for _, label in CUES]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.xdf"


@pytest.mark.parametrize(
    "markers",
    [
        cue_stream(clock_offset_s=500),
        cue_stream(rate_hz=10_000),
        xdf_stream("m", EMOTIV, CUE_STAMPS, labels=["MarkerTime", "MarkerValue", "CurrentTime"]),
        xdf_stream("obci_eeg2", PULSES, STAMPS, RATE, "EEG"),
    ],
    ids=["corrected-clock", "rate", "emotiv", "openbci-gui"],
)
def test_marker_streams(path, markers):
    assert assert_reads(write_xdf(path, eeg_stream(), markers), events=EVENTS).notes == []


def test_a_trigger_channel_gives_cues(path):
    samples = np.hstack([PULSES + 0x100000, eeg()])
    assert_reads(write_xdf(path, eeg_stream(samples=samples, labels=["Trig1", *MOTOR])), events=EVENTS)
    write_xdf(path, eeg_stream(samples=np.hstack([eeg(), PULSES]), labels=()))
    assert_reads(path, events=EVENTS, markers="4", channels="motor-3")


def test_markers_go_by_time_and_not_by_sample_count(path):
    fast = eeg_stream(stamps=1000 + 0.98 * (STAMPS - 1000))
    assert_reads(write_xdf(path, fast, cue_stream(cues=[(0.98 * onset_s, label) for onset_s, label in CUES])))


def test_several_streams_are_listed_and_can_be_chosen(path):
    answers = xdf_stream("answers", [[7.0, CODES[label]] for _, label in CUES[1:]], CUE_STAMPS[1:])
    write_xdf(
        path,
        eeg_stream("raw"),
        eeg_stream("half", eeg() / 2),
        cue_stream("cues"),
        cue_stream("said", CUES[2:]),
        answers,
    )
    with pytest.raises(BciError, match="EEG streams 'raw', 'half'; choose one with --stream"):
        Recording(path)
    with pytest.raises(BciError, match="cues in 'cues', 'said'; choose one with --markers"):
        Recording(path, stream="half")
    assert_reads(path, eeg() / 2, stream="Half", markers="cues")
    assert_reads(path, cues=CUES[1:], stream="raw", markers="answers/2", events=EVENTS)


def test_markers_on_another_clock_are_reported_as_that(path):
    with pytest.raises(BciError, match=r"'Markers' in run.xdf lie .* outside the signal, because .* clocks differ"):
        Recording(write_xdf(path, eeg_stream(stamps=STAMPS + 1.6e9), cue_stream()))


END_TO_END = [(0, LEFT), (4, LEFT), (8, RIGHT), (12, LEFT), (16, RIGHT), (20, RIGHT)]


@pytest.mark.parametrize(
    ("trials", "repeats_s"),
    [(CUES, [0, 2]), (CUES, [0, 0, 0.5, 1, 1.5]), ([(1, LEFT), (15, LEFT)], [0, 2, 4, 6, 8]), (END_TO_END, [0, 2])],
)
def test_a_marker_that_repeats_within_a_trial_counts_once(path, trials, repeats_s):
    repeated = [(onset_s + later_s, label) for onset_s, label in trials for later_s in repeats_s]
    assert_reads(write_xdf(path, eeg_stream(), cue_stream(cues=repeated)), cues=trials)


def test_a_wrong_rate_and_heavy_loss_are_named(path):
    write_xdf(path, eeg_stream(stamps=STAMPS, rate_hz=100), cue_stream())
    with pytest.raises(BciError, match="states 100 Hz but has about 128"):
        Recording(path)
    assert_reads(path, rate_hz=RATE)
    kept = np.arange(len(STAMPS)) % 15 < 8
    with pytest.raises(BciError, match="47% of its samples are lost"):
        Recording(write_xdf(path, eeg_stream(samples=eeg()[kept], stamps=STAMPS[kept]), cue_stream()))


def test_a_halved_file_says_so(path):
    whole = write_xdf(path, eeg_stream(), cue_stream()).read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    recording = Recording(path)
    assert imagery(recording) == CUES[:2]
    assert recording.notes == ["run.xdf is cut short; only its first 14 s were read."]


def test_real_losses_leave_a_file_usable(data):
    recording = Recording(data / "openbci-team" / "A" / "day3-run2.xdf", events={2: LEFT, 3: RIGHT})
    assert (recording.raw.n_times, len(imagery(recording))) == (30_460, 20)
    assert recording.notes == ["day3-run2.xdf lost 4% of its samples in dropouts."]
