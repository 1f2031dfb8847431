import pytest

from bci_app.acquisition.channels import eeg_channels, mirror_order, parse_names, placement_advice, standard_name
from bci_app.acquisition.markers import MarkerMeanings, events_advice, parse_pairs
from bci_app.errors import BciError


@pytest.mark.parametrize(
    ("label", "name"),
    {
        "C3..": "C3",
        "Fc3.": "FC3",
        "EEG C3-CPz": "C3",
        "EEG-C3": "C3",
        "c3": "C3",
        "T3": "T7",
        "EEG:Cz": "Cz",
        "FCC3H": "FCC3h",
    }.items()
    | dict.fromkeys(["EEG-0", "Channel 1", "EEG 1", "", "C33"]).items(),
)
def test_labels(label, name):
    assert standard_name(label) == name


def test_only_eeg_is_kept():
    assert eeg_channels(["Timestamp", "Counter", "c3", "C4", "EOG-left", "Trig1", "M1"]) == {2: "C3", 3: "C4"}
    assert eeg_channels(["", "", ""], given=["c4", "-"]) == {0: "C4"}
    assert "C3" not in eeg_channels([f"{bank}{pin}" for bank in "ABCD" for pin in range(1, 33)]).values()
    with pytest.raises(BciError, match="C3 was given twice"):
        eeg_channels(["", ""], given=["C3", "c3"])


@pytest.mark.parametrize("text", ["C3,Cz,C4", " C3, Cz , C4,", "C3;Cz;C4", "C3 Cz C4", "Motor-3"])
def test_lists_as_people_type_them(text):
    assert parse_names(text) == ("C3", "Cz", "C4")


def test_placement():
    assert "motor cortex" in placement_advice(["TP9", "AF7", "AF8", "TP10"])
    assert "from scratch" in placement_advice(["Channel 1"])
    assert placement_advice(["C3", "C4"]) is None
    assert (mirror_order(["C3", "Cz", "C4"]), mirror_order(["C3", "Cz"])) == ([2, 1, 0], None)


def test_markers():
    meaning = MarkerMeanings({1: "Right Hand", "go": "feet"}, ["S001R06.edf"])
    markers = ["Stimulus/S  1", "1.0", "GO", "769", "OVTK_GDF_Left", "Comment/left_hand", "T1", "T0", "2"]
    assert [*map(meaning, markers)] == [*["right_hand"] * 2, "feet", *["left_hand"] * 3, "both_hands", "rest", None]
    assert MarkerMeanings(None, ["S001R04.edf", "S001R06.edf"])("T1") is None


def test_the_suggested_events_line_can_be_typed_back():
    assert events_advice(["a, 2", "a, 1"]).endswith("--events 'a, 1=left_hand,a, 2=right_hand'")
    assert parse_pairs("a,1=left_hand, b c = right_hand;", "") == {"a,1": "left_hand", "b c": "right_hand"}
    with pytest.raises(BciError, match="not a list of pairs"):
        parse_pairs("left_hand", "a=b")
