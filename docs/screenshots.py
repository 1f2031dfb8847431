"""Walk through the window with the simulated person, and save a picture of each screen.

Usage: QT_QPA_PLATFORM=offscreen python docs/screenshots.py [FOLDER] [--dark] [--all]
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

DOCS = Path(__file__).parent
os.environ["LSLAPICFG"] = str(DOCS.parent / "assets" / "lsl_api.cfg")
sys.path.append(str(DOCS.parent / "tests"))  # for a session that waits for no clock

from PySide6.QtCore import Qt  # noqa: E402
from PySide6.QtTest import QTest  # noqa: E402
from PySide6.QtWidgets import QApplication  # noqa: E402
from support.live import InlineSession  # noqa: E402
from support.window import is_training  # noqa: E402

from bci_app.acquisition.sources import SourceSpec  # noqa: E402
from bci_app.calibration.profiles.store import UserStore  # noqa: E402
from bci_app.gui.application import errors_shown_in  # noqa: E402
from bci_app.gui.main_window import MainWindow  # noqa: E402
from bci_app.gui.screens import source_panel  # noqa: E402
from bci_app.gui.theme import DARK, LIGHT, apply_theme  # noqa: E402
from bci_app.live.talking_boards import Page  # noqa: E402

PUBLISHED = ("connect", "calibrate", "result", "practice", "talk", "control", "replay")
PATIENCE_S = 600
SPEED = 15


class Tour:
    """Drives the window as a user would."""

    def __init__(self, folder, everything):
        self.folder = folder
        self.everything = everything
        self.window = MainWindow(SourceSpec(speed=SPEED), InlineSession())
        self.window.timer.stop()
        self.window.resize(1280, 680)
        self.window.show()

    def step(self):
        while is_training(self.window):
            time.sleep(0.001)
        self.window.tick()
        QApplication.processEvents()

    def until(self, condition):
        deadline_s = time.monotonic() + PATIENCE_S
        self.step()
        while not condition():
            assert time.monotonic() < deadline_s and not self.window.alert.isVisible(), self.window.message.text()
            self.step()

    def shoot(self, name):
        for _ in range(3):  # layouts settle
            QApplication.processEvents()
        if self.everything or name in PUBLISHED:
            self.window.grab().save(str(self.folder / f"{name}.png"))

    def visit(self, screen, name):
        self.window.go_to(screen)
        self.step()
        self.shoot(name)

    def first_look(self):
        self.until(
            lambda: self.window.session.sample_count > 2000 and "good" in self.window.connect_screen.quality.text()
        )
        self.shoot("connect")
        for screen in list(self.window.screens)[1:]:
            self.visit(screen, f"{screen.lower()}-empty")

    def calibrate(self):
        screen = self.window.calibrate_screen
        view = screen.running.cue
        self.window.go_to("Calibrate")
        screen.setup.start_button.click()
        for title, name in (
            ("Settle down", "free-rest"),
            ("Close your eyes", "closed-eyes"),
            ("Just rest", "rest-trial"),
        ):
            self.until(lambda title=title: view.cue and view.cue.title == title and screen.calibration.step_done > 0.5)
            self.shoot(f"calibrate-{name}")
        self.until(lambda: screen.calibration.trials_done >= 6 and view.cue.title == "Short break")
        self.until(lambda: view.cue.title.endswith("hand") and screen.calibration.step_done > 0.7)
        self.shoot("calibrate")
        self.until(lambda: not screen.busy)
        self.shoot("result")
        screen.result.browser.map.choose(2)
        self.shoot("result-trial")

    def practise(self):
        screen = self.window.practice_screen
        self.visit("Practice", "practice-ready")
        screen.start_button.click()
        self.until(lambda: (state := screen.field.state) and state.attempts >= 3 and not state.target)
        self.until(lambda: screen.field.state.target and 0.3 < abs(screen.field.state.cursor[0]) < 0.8)
        self.shoot("practice")
        self.until(lambda: not screen.busy)
        self.shoot("practice-summary")

    def talk(self):
        screen = self.window.talk_screen
        self.visit("Talk", "talk-ready")
        screen.wish.setText("i need water")
        screen.page_buttons[Page.LETTERS].click()
        self.until(lambda: (state := screen.view.state) and len(state.message) > 3 and state.cue.phase == "looking")
        self.shoot("talk")
        self.window.stop()
        self.until(lambda: not screen.busy)

    def control(self):
        screen = self.window.control_screen
        self.window.go_to("Control")
        self.step()
        screen.start_button.click()
        self.until(lambda: screen.busy)
        self.shoot("control-settling")
        self.until(lambda: screen.command.cue)
        QTest.keyPress(screen.command, Qt.Key.Key_Right)
        self.until(lambda: screen.command.cue and screen.command.cue.task.name == "right_hand")
        self.shoot("control")
        QTest.keyRelease(screen.command, Qt.Key.Key_Right)
        screen.sleep_button.click()
        self.until(lambda: screen.command.cue and screen.command.cue.feedback is not None)
        self.shoot("control-asleep")
        self.window.stop()
        self.until(lambda: not screen.busy)
        screen.settings.outputs.keys.setChecked(True)
        screen.settings.hands_free.setChecked(True)
        self.shoot("control-stopped")

    def replay(self):
        screen = self.window.replay_screen
        self.window.go_to("Replay")
        screen.open([str(DOCS / "nothing.edf")])
        self.until(lambda: not screen.busy)
        self.shoot("replay-failed")
        self.window.go_to("Replay")
        screen.open([str(max(UserStore("simulated").recordings.glob("*calibration*.eeg"))).replace(".eeg", ".vhdr")])
        self.shoot("replay-busy")
        self.until(lambda: screen.result)
        screen.results.player.seek(screen.result.trials[1].onset_s + 3)
        self.shoot("replay")

    def calibrate_a_switch(self):
        screen = self.window.calibrate_screen
        self.window.go_to("Calibrate")
        screen.result.again_button.click()
        screen.setup.classes["left_hand"].setChecked(False)
        screen.setup.start_button.click()
        self.until(lambda: not screen.busy)
        self.shoot("result-switch")
        self.visit("Control", "control-switch")

    def search(self):
        screen = self.window.calibrate_screen
        self.window.go_to("Calibrate")
        screen.result.again_button.click()
        screen.setup.search_button.click()
        self.until(lambda: screen.calibration.trials_done >= 12)
        self.shoot("calibrate-search")
        self.until(lambda: not screen.busy)
        self.shoot("result-search")

    def fail_to_calibrate(self):
        screen = self.window.calibrate_screen
        self.window.session.connect(SourceSpec(speed=SPEED, skill=0))
        self.until(lambda: self.window.session.status.info)
        self.window.go_to("Calibrate")
        screen.result.again_button.click()
        screen.setup.classes["left_hand"].setChecked(True)
        self.shoot("calibrate-again")
        screen.setup.start_button.click()
        self.until(lambda: not screen.busy)
        self.shoot("result-failed")


def main(folder, dark, everything):
    source_panel.own_configuration = lambda: None  # as a user with no LSL settings of their own sees it
    application = QApplication([])
    apply_theme(application, DARK if dark else LIGHT)
    tour = Tour(folder, everything)
    with errors_shown_in(tour.window):
        tour.first_look()
        tour.calibrate()
        tour.practise()
        tour.talk()
        tour.control()
        tour.replay()
        if everything:
            tour.calibrate_a_switch()
            tour.search()
            tour.fail_to_calibrate()
        tour.visit("Profiles", "profiles")
    tour.window.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DOCS / "images")
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--all", action="store_true", help="also the empty, busy and failed states")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as os.environ["BCI_APP_HOME"]:
        main(arguments.folder, arguments.dark, arguments.all)
