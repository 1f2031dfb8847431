import numpy as np
import pytest
from support.user_files import (
    CODES,
    CUES,
    EVENTS,
    LEFT,
    RATE,
    RIGHT,
    assert_reads,
    eeg,
    imagery,
    marker_column,
    write_table,
)

from bci_app import BciError
from bci_app.acquisition.files.recording import Recording

ROWS = np.arange(30 * RATE)
TIMES = (ROWS / RATE).round(4)
NAMES = {LEFT: "Left", RIGHT: "Right"}
END_TO_END = [(0, LEFT), (3, LEFT), (6, RIGHT), (9, LEFT), (12, RIGHT), (15, RIGHT)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.csv"


@pytest.mark.parametrize("channels", ["C3,Cz,C4", "-,C3,Cz,C4"])
@pytest.mark.parametrize("counter", [ROWS % 256, ROWS // 2 % 101, 2 * ROWS % 256])
def test_brainflow_s_untitled_counter_time_and_markers(path, counter, channels):
    columns = {"n": counter, "x": eeg(), "t": 1.7e9 + TIMES, "m": marker_column(CODES, 0)}
    recording = assert_reads(write_table(path, columns, "\t", titled=False), events=EVENTS, channels=channels)
    assert recording.raw.ch_names == ["C3", "Cz", "C4"] and not recording.unexplained


@pytest.mark.parametrize("count", [4, 8, 16])
def test_older_openbci_text(path, count):
    clock = [f"12:00:{time:06.3f}" for time in TIMES]
    columns = {"n": ROWS % 256, "x": eeg(channels=count), "g": np.zeros((len(ROWS), 3)), "t": clock}
    write_table(path, columns, ", ", ["%OpenBCI Raw EEG Data", "%Sample Rate = 128.0 Hz"], titled=False)
    assert_reads(path, eeg(channels=count), [], [f"Channel {i + 1}" for i in range(count)])


def test_openvibe_s_epochs_and_events(path):
    codes = marker_column({LEFT: "786:769", RIGHT: "770"}, "")
    dates = [":".join([str(row / RATE)] * len(cell.split(":"))) if cell else "" for row, cell in enumerate(codes)]
    columns = {"Time:128Hz": TIMES, "Epoch": ROWS // 32, "a,b,c": eeg(), "Event Id": codes, "Event Date": dates}
    assert not assert_reads(write_table(path, columns), channels="motor-3").unexplained


def test_older_openvibe_states_its_rate_in_one_longer_row(path):
    write_table(path, {"Time (s)": TIMES, "Channel 1,Channel 2,Channel 3": eeg()}, ";")
    titles, first, rest = path.read_text().split("\n", 2)
    path.write_text(f"{titles};Sampling Rate\n{first};128\n{rest}")
    assert not assert_reads(path, cues=[], names=["Channel 1", "Channel 2", "Channel 3"]).unexplained


def test_emotiv_s_title_line_and_marker_value(path):
    title = "title:a, start timestamp:1.7e9, stop timestamp:1.8e9, sampling rate:eeg_128;mot_64"
    columns = {
        "Timestamp": 1.7e9 + TIMES,
        "EEG.Counter": ROWS % 128,
        "EEG.C3,EEG.Cz,EEG.C4": eeg(),
        "MarkerIndex": marker_column({LEFT: 2, RIGHT: 1}, ""),
        "MarkerValueInt": marker_column(CODES, ""),
        "CQ.C3": 1 + ROWS // 2000,
    }
    assert_reads(write_table(path, columns, above=[title]), events=EVENTS)


@pytest.mark.parametrize(
    "times",
    [
        1.55e12 + (1000 * TIMES).astype(int),
        (1000 * TIMES).round(2),
        1.55e15 + 1e6 * TIMES,
        [f"2024-03-01 10:00:{time:06.3f}" for time in TIMES],
    ],
    ids=["unix-ms", "ms", "unix-us", "date"],
)
def test_any_clock_gives_the_rate_and_any_words_the_cues(path, times):
    assert_reads(write_table(path, {"Time": times, "C3,Cz,C4": eeg(), "Direction": marker_column(NAMES, "Rest", 512)}))


@pytest.mark.parametrize("blank", ["", 9])
def test_0_counts_when_it_is_mapped(path, blank):
    write_table(path, {"C3,Cz,C4": eeg(), "label": marker_column({LEFT: 0, RIGHT: 1}, blank, 512)})
    assert_reads(path, rate_hz=RATE, events={0: LEFT, 1: RIGHT})
    assert "0" in Recording(path, rate_hz=RATE).unknown_markers


@pytest.mark.parametrize("told_by", ["epoch", "time", "length"])
def test_trials_end_to_end(path, told_by):
    rows = np.arange(18 * RATE)
    labels = marker_column({LEFT: 0, RIGHT: 1}, "", 3 * RATE, END_TO_END, len(rows))
    extra = {"epoch": {"epoch": rows // 384}, "time": {"time": rows % 384 / RATE}, "length": {}}[told_by]
    write_table(path, {"patient": rows * 0 + 7, **extra, "label": labels, "a,b,c": eeg(18)})
    recording = assert_reads(path, eeg(18), END_TO_END, rate_hz=RATE, channels="motor-3", events={0: LEFT, 1: RIGHT})
    assert len(recording.gaps) == (0 if told_by == "length" else 5)


def test_an_epoch_s_cue_is_at_its_time_0(path):
    rows = np.arange(18 * RATE)
    labels = marker_column(NAMES, "", 3 * RATE, END_TO_END, len(rows))
    write_table(path, {"time": rows % 384 / RATE - 0.5, "condition": labels, "epoch": rows // 384, "C3,Cz,C4": eeg(18)})
    assert_reads(path, eeg(18), [(onset_s + 0.5, label) for onset_s, label in END_TO_END])


def test_rival_marker_columns_are_listed(path):
    answers = marker_column({LEFT: "right", RIGHT: "left"}, "")
    write_table(path, {"time": TIMES, "C3,Cz,C4": eeg(), "answer": answers, "cue": marker_column(NAMES, "")})
    with pytest.raises(BciError, match="cues in 'answer', 'cue'; choose one with --markers"):
        Recording(path)
    with pytest.raises(BciError, match="no markers in 'cues'; choose from 'answer', 'cue'"):
        Recording(path, markers="cues")
    assert_reads(path, markers="Cue")
    assert_reads(path, markers=6)


def test_a_railed_electrode_keeps_its_place(path):
    samples = eeg()
    samples[:, 1] = np.where(ROWS < 900, 4095, 0)
    assert_reads(write_table(path, {"x": samples}, titled=False), samples, [], rate_hz=RATE, channels="motor-3")


def test_times_that_only_some_rows_have(path):
    times = [time if row % 8 == 3 else "" for row, time in enumerate(TIMES)]
    assert_reads(write_table(path, {"time": times, "C3,Cz,C4": eeg()}), cues=[])


def test_a_wrong_rate_is_refused(path):
    with pytest.raises(BciError, match="states 100 Hz but has about 128 samples a second"):
        Recording(write_table(path, {"time": TIMES, "C3,Cz,C4": eeg()}), rate_hz=100)


@pytest.mark.parametrize(("first_s", "onsets_from_s"), [(0, 0), (4, 4), (4, 0), (1.7e9, 1.7e9), (1.7e9, 0)])
def test_an_events_table_follows_the_time_column(path, tmp_path, first_s, onsets_from_s):
    kept = (TIMES < 7) | (TIMES >= 8)
    write_table(path, {"time": first_s + TIMES[kept], "C3,Cz,C4": eeg()[kept]})
    events = {"onset": [onsets_from_s + onset_s for onset_s, _ in CUES], "trial_type": [label for _, label in CUES]}
    shifted = [(2, LEFT), (8, RIGHT), (15, RIGHT), (22, LEFT)]
    assert_reads(path, eeg()[kept], shifted, labels=write_table(tmp_path / "events.tsv", events, "\t"))


def test_a_few_lost_rows_are_filled_in_and_a_lost_cue_is_rejected(path, tmp_path):
    kept = (ROWS % 100 != 50) & ((TIMES < 15) | (TIMES >= 18))
    write_table(path, {"time": (ROWS / RATE)[kept], "C3,Cz,C4": eeg()[kept]})
    events = write_table(tmp_path / "events.csv", {"onset": [9, 16], "value": ["left", "right"]})
    recording = Recording(path, events)
    assert (recording.raw.n_times, imagery(recording)) == (27 * RATE, [(9, LEFT), (15, RIGHT)])
    assert [cue.rejected for cue in recording.cues] == [False, True]
    assert recording.notes[0] == "table.csv lost 34 samples in short gaps, which were filled in."
