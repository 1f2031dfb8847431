import pytest
from PySide6.QtWidgets import QFileDialog
from support.paradigms import PICTURE_COLOUR, write_paradigm

import bci_app
from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.store import UserStore
from bci_app.live.calibration_plan import Plan


def test_a_paradigm_file_gives_the_cues_and_is_stored(window, wait, click, tmp_path, monkeypatch):
    path = write_paradigm(tmp_path)
    paradigm = bci_app.read_paradigm(path)
    store = UserStore("simulated")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    screen = window.calibrate_screen
    wait(lambda: window.session.status.info)
    window.go_to("Calibrate")
    click(screen.setup.paradigm_button)
    assert screen.setup.paradigm_summary.text() == "own.toml: ◀ Left hand, ▶ Subtraction"
    assert "300 − 7: Count down" in screen.setup.instructions.text() and screen.setup.instructions.isVisible()
    click(screen.setup.start_button)

    view = screen.running.cue
    wait(lambda: view.cue and view.cue.title == "End of a block")
    assert Plan(resuming=True).resumed(store).paradigm(None) == paradigm
    wait(lambda: view.cue and view.cue.title == "300 − 7")
    image = view.grab().toImage()
    above_the_middle = image.pixelColor(image.width() // 2, round(0.4 * image.height()))
    assert above_the_middle.getRgb()[:3] == pytest.approx(PICTURE_COLOUR, abs=5)
    assert view.cue.feedback is None and not screen.running.browser.isVisible()

    wait(screen.result.isVisible)
    profile = store.load()
    assert (profile.paradigm, len(profile.trials)) == (paradigm, 8)
    (header,) = store.recordings.glob("*.vhdr")
    assert Paradigm.from_json(Recording(header).paradigm) == paradigm
