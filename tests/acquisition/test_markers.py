import pytest

from bci_app.acquisition.markers import MarkerMeanings, events_advice, parse_classes, parse_pairs
from bci_app.errors import BciError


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


@pytest.mark.parametrize(
    ("meaning", "markers"),
    [
        ("left_hand", ["LeftHand", "MI_left", "left-hand imagery", "imagery/left", "cue_LEFT", "Left Fist"]),
        ("feet", ["BothFeet", "MI foot"]),
        ("ignored", ["OVTK_GDF_Start_Of_Trial", "Start_Of_Trial", "OVTK_StimulationId_Beep", "ping", "768"]),
        (None, ["left_foot", "left_end", "cleft", "OVTK_StimulationId_Label_01", "0"]),
    ],
)
def test_spellings_that_need_no_map(meaning, markers):
    assert {*map(MarkerMeanings(), markers)} == {meaning}


def test_classes_of_one_s_own():
    assert parse_classes("Mental maths; right, mental_maths,Feet") == ("right_hand", "feet", "Mental maths")
    meaning = MarkerMeanings({"7": "mental maths", "769": "ignore"}, classes=["Mental maths"])
    assert [*map(meaning.cue, ["7", "Comment/MENTAL MATHS", "769"])] == ["Mental maths", "Mental maths", None]
    with pytest.raises(BciError, match="cannot name a class"):
        parse_classes(["rest"])


@pytest.mark.parametrize(
    ("markers", "cued", "line"),
    [
        (["beat", "T2", "go", "T1"], [], "T1=left_hand,T2=right_hand"),
        (["arrow_right", "arrow_left"], [], "arrow_left=left_hand,arrow_right=right_hand"),
        (["beat", "go"], [], "MARKER=left_hand,OTHER=right_hand"),
        (["1", "2", "3", "9"], [], "MARKER=left_hand,OTHER=right_hand"),
        (["1", "2"], ["left_hand"], "MARKER=CLASS"),
    ],
)
def test_advice_proposes_only_what_is_likely(markers, cued, line):
    assert events_advice(markers, cued).endswith(f"--events {line}")
