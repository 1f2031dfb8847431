import pytest

from bci_app.acquisition.channels import eeg_channels, mirror_order, parse_names, placement_advice, standard_name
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
        "RAW_TP9": "TP9",
        "FCC3H": "FCC3h",
        **dict.fromkeys(["EEG-0", "Channel 1", "EEG 1", "", "C33", "CQ.C3"]),
    }.items(),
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


@pytest.mark.parametrize(
    ("labels", "options", "names"),
    [
        (["FC5", "C3", "Cz", "C4"], {"given": "motor-3"}, {1: "C3", 2: "Cz", 3: "C4"}),
        (["FC5", "C3", "Cz", "C4"], {"given": "-,C3,Cz"}, {1: "C3", 2: "Cz"}),
        (["FC5", "C3", "Cz", "C4"], {"rename": "motor-3"}, {0: "C3", 1: "Cz", 2: "C4"}),
        (["FC5", "C3", "Cz", "C4"], {"rename": "motor-3", "given": ["C4"]}, {2: "C4"}),
        (["EEG 1", "EEG 2", "EEG 3"], {"given": "EEG 3,EEG 1"}, {2: "EEG 3", 0: "EEG 1"}),
        (["EXG1", "EXG2"], {"given": "C3 C4"}, {0: "C3", 1: "C4"}),
        (["Counter", "", ""], {"given": "C3,C4"}, {1: "C3", 2: "C4"}),
        (["Counter", "", ""], {"given": "-,C3,C4"}, {1: "C3", 2: "C4"}),
        (["C3", "", "C4"], {"given": "motor-3"}, {0: "C3", 1: "Cz", 2: "C4"}),
    ],
)
def test_names_select_among_labels_and_name_the_rest(labels, options, names):
    assert eeg_channels(labels, **options) == names


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["Fz", "C3", "C4"], "no channel Cz: .* labelled Fz, C3, C4; .*--rename-channels"),
        (["", ""], "2 channels, but 3"),
    ],
)
def test_names_that_do_not_fit(labels, cause):
    with pytest.raises(BciError, match=cause):
        eeg_channels(labels, given="motor-3")
