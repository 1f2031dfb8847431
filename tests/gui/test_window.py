import time

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QComboBox,
    QFileDialog,
    QInputDialog,
    QLabel,
    QLineEdit,
    QListWidget,
    QMessageBox,
    QScrollBar,
    QWidget,
)
from support.signals import microvolts
from support.streams import Amplifier, open_inlet, until

from bci_app.calibration.profiles.store import UserStore, users
from bci_app.gui.application import show_errors_in
from bci_app.gui.main_window import MainWindow
from bci_app.gui.theme import LIGHT, apply_theme
from bci_app.gui.widgets.drawing import Drawing
from bci_app.live.loop import Link, SourceSpec
from bci_app.settings import Settings


@pytest.fixture
def window(qtbot, qapp):
    apply_theme(qapp, LIGHT)
    window = MainWindow(SourceSpec(speed=12, skill=1))
    qtbot.addWidget(window)
    window.show()
    window.activateWindow()
    return window


@pytest.fixture
def wait(qapp):
    # Qt's own wait keeps the interpreter's lock from the training thread.
    return lambda condition: until(condition, 90, lambda: (qapp.processEvents(), time.sleep(0.003)))


@pytest.fixture
def click(qtbot):
    def press(button):
        assert button.isVisible() and button.isEnabled()
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    return press


def test_from_start_up_through_calibration_to_control(window, qtbot, wait, click):
    connect, calibrate, control = window.connect_screen, window.calibrate_screen, window.control_screen
    wait(lambda: "All 16 electrodes look good" in connect.quality.text())
    assert "Simulated" in window.simulated.text() and len(connect.traces.curve.getData()[0]) > 1000
    click(connect.next_button)
    calibrate.setup.publish.setChecked(True)
    click(calibrate.setup.start_button)
    wait(lambda: window.session.status.calibrating)
    cues = open_inlet("bci-app-cues")
    for count in (1, 2, 3):
        wait(lambda count=count: len(calibrate.browser.map.trials) == count)
    click(calibrate.pause_button)
    wait(lambda: calibrate.pause_button.text() == "Resume")
    published = {cue for (cue,) in cues.pull_chunk(0.2)[0]}
    assert {"left_hand", "right_hand", "rest"} <= published
    click(calibrate.pause_button)
    wait(calibrate.result.isVisible)
    profile = UserStore("simulated").load()
    assert "It works" in calibrate.headline.text() and 10 <= len(profile.trials) < 40  # it stopped by itself

    browser = calibrate.result_browser
    qtbot.mouseClick(
        browser.map, Qt.MouseButton.LeftButton, pos=browser.map.position_of(browser.map.trials[4].point).toPoint()
    )
    assert browser.caption.text().startswith("Trial ") and browser.signal.isVisible()

    click(calibrate.next_button)
    wait(control.start_button.isEnabled)
    click(control.start_button)
    wait(lambda: window.session.decision and window.session.decision.signal == "ok")
    for key, name in ((Qt.Key.Key_Left, "Left hand"), (Qt.Key.Key_Right, "Right hand")):
        qtbot.keyPress(control.field, key)
        wait(lambda name=name: name in control.command.text())
        qtbot.keyRelease(control.field, key)
    assert control.map.live_point and set(control.bars.shares) == {"left_hand", "right_hand", "intent"}
    wait(lambda: "bits a minute" in control.score.text())
    qtbot.keyClick(control.field, Qt.Key.Key_Escape)
    wait(lambda: not window.session.status.controlling and "Stopped" in control.command.text())
    assert not window.alert.isVisible()


def test_closing_in_mid_calibration_keeps_the_trials(window, wait, click):
    wait(lambda: window.session.status.link is Link.LIVE)
    window.go_to("Calibrate")
    window.calibrate_screen.setup.full_screen.setChecked(True)
    click(window.calibrate_screen.setup.start_button)
    wait(lambda: window.calibrate_screen.calibration.trials_done >= 2)
    window.close()
    assert len(UserStore("simulated").load().trials) >= 2


def test_streams_come_and_go_and_channel_names_are_remembered(window, later, wait, click):
    screen, samples = window.connect_screen, microvolts(later)[:, :8]
    samples[:, 1] = 0
    with Amplifier(samples, [], speed=2) as amplifier:
        (item,) = wait(lambda: screen.streams.findItems(amplifier.name, Qt.MatchFlag.MatchStartsWith))
        screen.streams.setCurrentItem(item)
        click(screen.connect_button)
        wait(lambda: screen.naming.isVisible() and "from scratch" in screen.advice.text())
        screen.preset.textActivated.emit("unicorn")
        click(screen.remember_button)
        wait(lambda: "C3: flat. Check" in screen.quality.text())
        assert not window.simulated.isVisible() and next(iter(Settings.load().channel_names.values()))[0] == "Fz"
    wait(
        lambda: (
            not screen.streams.findItems(amplifier.name, Qt.MatchFlag.MatchStartsWith)
            and "lost" in window.source.text()
        )
    )
    assert not screen.next_button.isEnabled()


def test_replay_a_dropped_file(window, training, tmp_path, wait, click, monkeypatch):
    screen, dropped = window.replay_screen, QMimeData()
    screen.open([str(tmp_path / "<b>missing.edf")])
    wait(lambda: "<b>missing.edf does not exist" in window.message.text())
    training.save(path := tmp_path / "training_raw.fif")
    dropped.setUrls([QUrl.fromLocalFile(path)])
    drop = QDropEvent(
        QPointF(), Qt.DropAction.CopyAction, dropped, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    )
    window.dropEvent(drop)
    click(screen.task.cancel_button)
    assert not screen.busy and screen.result is None
    window.dropEvent(drop)
    wait(lambda: screen.result)
    assert "of 10 trials" in screen.summary.text() and len(screen.map.trials) == 10
    screen.map.choose(3)
    start = screen.position.value()
    assert start == round(screen.result.trials[3].onset_s * 10)
    screen.speed.setCurrentText("16×")
    click(screen.play_button)
    wait(lambda: screen.position.value() > start + 50)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda _, __, name: (str(tmp_path / name), ""))
    for button in (b for b in screen.findChildren(QAbstractButton) if b.text().startswith("Export")):
        click(button)
        wait(lambda: not screen.busy)
    assert (
        "Confusion matrix" in (tmp_path / "report.html").read_text(encoding="utf-8")
        and (tmp_path / "trials.csv").exists()
    )


def test_profiles(window, user, profile, tmp_path, click, monkeypatch):
    screen, path = window.profiles_screen, str(tmp_path / "exported.safetensors")
    UserStore(user).save(profile)
    for dialog in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, dialog, lambda *_: (path, ""))
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("twin", True))
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.Yes)
    window.go_to("Profiles")
    assert screen.history.count() == 2
    click(screen.back_button)
    assert screen.history.count() == 1
    click(screen.export_button)
    click(screen.delete_button)
    assert users() == []
    click(screen.import_button)
    assert users() == ["twin"] and "Works" in screen.history.item(0).text()


@pytest.mark.qt_no_exception_capture
def test_a_mistake_in_a_form_is_shown(window, wait, click, monkeypatch):
    monkeypatch.setattr("sys.excepthook", None)
    show_errors_in(window)
    wait(lambda: window.session.status.link is Link.LIVE)
    window.go_to("Calibrate")
    window.calibrate_screen.setup.classes["left_hand"].setChecked(False)
    click(window.calibrate_screen.setup.start_button)
    assert window.alert.isVisible() and "two or more" in window.message.text()


def test_everything_is_named_reachable_plain_and_fits_a_small_screen(window):
    for widget in window.findChildren(QWidget):
        inner = isinstance(widget, QScrollBar) or isinstance(widget.parent(), QComboBox | QLineEdit)
        if (
            isinstance(widget, QAbstractButton | QAbstractSlider | QComboBox | QLineEdit | QListWidget | Drawing)
            and not inner
        ):
            assert widget.accessibleName(), widget
            assert isinstance(widget, Drawing) or widget.focusPolicy() & Qt.FocusPolicy.TabFocus, (
                widget.accessibleName()
            )
        if isinstance(widget, QLabel) and not widget.buddy():
            assert widget.textFormat() == Qt.TextFormat.PlainText
    assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 700
