import numpy as np
import pytest

from bci_app import BciError
from bci_app.acquisition.marker_channels import MarkerReader, trigger_columns


@pytest.mark.parametrize(
    ("labels", "rate_hz", "rows", "texts"),
    [
        ([""], 0, [["left"], [""], ["left"]], ["left", "left"]),
        ([""], 10_000, [["left"], ["left"]], ["left", "left"]),
        ([""], 500, [[1], [0], [0]], ["1", "0", "0"]),
        ([""], 0, [["1.000000"]], ["1"]),
        ([""], 0, [[0.0], [2.0], [np.nan]], ["0", "2"]),
        (["MarkerTime", "MarkerValue", "CurrentTime"], 0, [[1.7e9, 2, 1.7e9]], ["2"]),
        (["", "", ""], 0, [[1.7e9, 2, 1.7e9]], ["2"]),
        (["T1", "T2"], 0, [[0, 4.1], [-1, 0]], ["T2", "T1"]),
        (["trial", "label"], 0, [["7", "feet"]], ["feet"]),
    ],
)
def test_marker_streams_as_senders_make_them(labels, rate_hz, rows, texts):
    markers = MarkerReader(labels, rate_hz)(rows, 8.0 * np.arange(len(rows)))
    assert [text for _, text in markers] == texts


@pytest.mark.parametrize("size", [1, 7, 1000])
@pytest.mark.parametrize("status", [0, 0x1C0000])
def test_a_trigger_channel_gives_pulses_and_levels_for_any_chunks(size, status):
    codes = np.zeros((1000, 1))
    codes[100:103] = 1
    codes[300:700] = 2
    read = MarkerReader(["Trig1"], 100)
    markers = []
    for start in range(0, 1000, size):
        stamps = np.arange(start, min(start + size, 1000)) / 100
        markers += [(start + row, text) for row, text in read(codes[start : start + size] + status, stamps)]
    assert markers == [(100, "1"), (300, "2"), (700, "0")]


def test_a_channel_can_be_chosen():
    assert (
        MarkerReader(["a", "b"], 0, "B")([[5, 6]], [0]) == MarkerReader(["", ""], 0, "2")([[5, 6]], [0]) == [(0, "6")]
    )
    with pytest.raises(BciError, match="no channel 'c'; choose from a, b"):
        MarkerReader(["a", "b"], 0, "c")


def test_trigger_channels_are_found_by_label_or_type():
    assert trigger_columns(["Trig1", "C3", "Counter", "X", "STI 014"], ["", "EEG", "", "stim", ""]) == [0, 3, 4]
