"""Walk through the window with the simulated person, and save a picture of each screen.

Usage: xvfb-run -s "-screen 0 1366x768x24" python docs/screenshots.py [FOLDER] [--dark] [--all]
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

DOCS = Path(__file__).parent
os.environ["LSLAPICFG"] = str(DOCS.parent / "assets" / "lsl_api.cfg")
PUBLISHED = ("connect", "calibrate", "result", "control", "replay")


def main(folder, dark, everything):
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from bci_app.calibration.profiles.store import UserStore
    from bci_app.gui.application import show_errors_in
    from bci_app.gui.main_window import MainWindow
    from bci_app.gui.screens import connect as connect_screen
    from bci_app.gui.theme import DARK, LIGHT, apply_theme
    from bci_app.live.loop import Link, SourceSpec

    connect_screen.own_configuration = lambda: None  # as a user with no LSL settings of their own sees it
    application = QApplication([])
    apply_theme(application, DARK if dark else LIGHT)
    window = MainWindow(SourceSpec(speed=6))
    show_errors_in(window)
    window.show()

    def until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, window.message.text()
            application.processEvents()
            time.sleep(0.005)

    def shoot(name, wait_s=0.1):
        ready = time.monotonic() + wait_s
        until(lambda: time.monotonic() > ready)
        if everything or name in PUBLISHED:
            window.grab().save(str(folder / f"{name}.png"))

    shoot("connecting", 0)
    until(lambda: window.session.status.link is Link.LIVE)
    shoot("connect", 1.5)
    for screen in ("Control", "Replay", "Profiles", "Calibrate"):
        window.go_to(screen)
        shoot(f"{screen.lower()}-empty")
    calibrate, control, replay = window.calibrate_screen, window.control_screen, window.replay_screen
    calibrate.setup.start_button.click()
    shoot("calibrate-rest", 2)
    until(lambda: calibrate.calibration.trials_done >= 7 and calibrate.calibration.step.label == "rest")
    until(lambda: calibrate.calibration.step.label != "rest" and calibrate.calibration.step_done > 0.6)
    shoot("calibrate", 0)
    calibrate.pause_button.click()
    shoot("calibrate-paused")
    calibrate.pause_button.click()
    until(lambda: not calibrate.busy)
    shoot("result")
    calibrate.result_browser.map.choose(2)
    shoot("result-trial")

    window.go_to("Control")
    control.outputs.record.setChecked(True)
    control.start_button.click()
    shoot("control-settling", 0.8)
    for round_number in range(4):
        until(lambda: control.field.game and control.field.game.target)
        key = Qt.Key.Key_Left if control.field.game.target == "left_hand" else Qt.Key.Key_Right
        QTest.keyPress(control.field, key)
        until(lambda: abs(control.field.game.cursor[0]) > 0.3 or not control.field.game.target)
        if round_number == 3:
            shoot("control", 0)
        until(lambda: not control.field.game.target)
        QTest.keyRelease(control.field, key)
    window.stop_button.click()
    control.outputs.keys.setChecked(True)
    shoot("control-stopped", 0.4)

    window.go_to("Replay")
    replay.open([str(DOCS / "nothing.edf")])
    shoot("replay-failed", 0.5)
    window.go_to("Replay")
    replay.open([str(next(UserStore("simulated").recordings.glob("*calibration*.vhdr")))])
    shoot("replay-busy", 0.04)
    until(lambda: replay.result)
    replay.seek(replay.result.trials[1].onset_s + 3)
    shoot("replay")
    window.go_to("Profiles")
    shoot("profiles")
    window.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DOCS / "images")
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--all", action="store_true", help="also the empty, busy and failed states")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as os.environ["BCI_APP_HOME"]:
        main(arguments.folder, arguments.dark, arguments.all)
