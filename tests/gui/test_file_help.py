import numpy as np
import pytest
from scipy.io import savemat
from support.user_files import (
    CODES,
    CUES,
    RATE,
    cue_stream,
    eeg,
    eeg_stream,
    imagery,
    marker_column,
    write_table,
    write_xdf,
)

from bci_app.gui.widgets.file_help import FileHelp


@pytest.fixture
def page(qtbot):
    page = FileHelp()
    qtbot.addWidget(page)
    page.show()
    return page


@pytest.fixture
def choose(page, qtbot):
    """Pick an item of a drop-down as a user does, or with no arguments just wait for the reading."""

    def pick(box=None, text=None):
        if box is not None:
            assert box.isVisible()
            box.setCurrentIndex(box.findText(text))
            box.activated.emit(box.currentIndex())
        qtbot.waitUntil(lambda: not page.busy, timeout=60_000)

    return pick


def test_a_table_is_completed_with_drop_downs(page, choose, qtbot, tmp_path):
    page.show_files(
        [write_table(tmp_path / "a.csv", {"a,b,c": eeg(), "label": marker_column(CODES, "")})], classes=["song"]
    )
    choose()
    assert "Rate in Hz" in page.problem.text() and not page.accept_button.isEnabled()
    choose(page.choices.rate, "128")
    choose(page.choices.channels, "motor-3")
    assert "what the markers mean" in page.problem.text()
    choose(page.marker_map.boxes["1"], "Left hand")
    choose(page.marker_map.boxes["2"], "Song")
    assert page.surveys[0].facts()["Cues"] == "2 left hand, 2 song" and page.problem.isHidden()
    with qtbot.waitSignal(page.accepted):
        page.accept_button.click()
    (recording,) = page.opener()()
    assert (recording.info.channels, recording.classes) == (("C3", "Cz", "C4"), ("left_hand", "song"))

    page.choices.rate.setCurrentText("fast")
    page.choices.changed.emit()
    assert "not a number" in page.problem.text() and not page.accept_button.isEnabled()
    page.show_files([write_xdf(tmp_path / "b.xdf", eeg_stream(), cue_stream())])
    choose()
    assert page.options() == {"events": {}, "classes": ()} and page.surveys[0].name == "b.xdf"


def test_streams_are_chosen_in_turn(page, choose, tmp_path):
    streams = eeg_stream("raw"), eeg_stream("filtered"), cue_stream("cues"), cue_stream("answers", CUES[1:])
    page.show_files([write_xdf(tmp_path / "a.xdf", *streams)])
    choose()
    choose(page.choices.stream, "filtered")
    choose(page.choices.markers, "answers")
    assert imagery(page.opener()()[0]) == CUES[1:]


def test_variables_are_chosen(page, choose, tmp_path):
    trials = eeg(16).reshape(4, -1, 3)
    savemat(tmp_path / "a.mat", {"one": trials, "two": trials, "what": np.array(["feet"] * 4), "fs": RATE})
    page.show_files([tmp_path / "a.mat"])
    choose()
    assert "one (4 x 512 x 3)" in page.problem.text()
    choose(page.choices.variables["signal"], "two")
    choose(page.choices.variables["labels"], "what")
    assert page.surveys[0].cues == {"feet": 4}
