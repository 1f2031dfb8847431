import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QComboBox,
    QLabel,
    QLineEdit,
    QListWidget,
    QScrollBar,
    QWidget,
)

from bci_app.calibration.profiles.store import UserStore
from bci_app.error_log import log_path
from bci_app.gui.widgets.controls import button
from bci_app.gui.widgets.drawing import Drawing

# What is left of a 1366 x 768 screen beside a task bar and a title bar.
SMALL_SCREEN = (1366, 690)


def test_everything_is_named_reachable_and_plain(simulated_profile, window):
    for name in window.screens:
        window.go_to(name)
        window.tick()
    for widget in window.findChildren(QWidget):
        is_inner = isinstance(widget, QScrollBar) or isinstance(widget.parent(), QComboBox | QLineEdit)
        if isinstance(widget, QAbstractButton | QAbstractSlider | QComboBox | QLineEdit | QListWidget) and not is_inner:
            assert widget.accessibleName(), widget
            assert widget.focusPolicy() & Qt.FocusPolicy.TabFocus, widget.accessibleName()
        if isinstance(widget, Drawing):
            assert widget.accessibleName(), widget
        if isinstance(widget, QLabel) and not widget.buddy():  # a form's own labels are fixed text
            assert widget.textFormat() == Qt.TextFormat.PlainText, widget.text()


def test_it_fits_a_small_laptop_even_with_much_wider_letters(simulated_profile, window, qapp):
    window.setStyleSheet("QWidget { letter-spacing: 4px; }")
    window.show_error("A sentence with a long path in it: " + "/folder" * 40)
    for name, screen in window.screens.items():
        window.go_to(name)
        window.tick()
        qapp.processEvents()
        least = window.minimumSizeHint()
        assert least.width() <= SMALL_SCREEN[0] and least.height() <= SMALL_SCREEN[1], (name, screen.minimumSizeHint())


def test_an_unexpected_error_names_the_log_and_stops_control(simulated_profile, window, wait, click):
    window.go_to("Control")
    click(window.control_screen.start_button)
    wait(lambda: window.session.status.controlling)
    button("Fail", lambda: 1 / 0).click()
    window.tick()
    assert str(log_path()) in window.message.text()
    assert "ZeroDivisionError" in log_path().read_text(encoding="utf-8")
    assert not window.session.status.controlling


def test_an_error_on_a_thread_is_shown(window, wait):
    thread = threading.Thread(target=lambda: 1 / 0)
    thread.start()
    thread.join()
    wait(window.alert.isVisible)
    assert str(log_path()) in window.message.text()


def test_resuming_brings_back_the_profile_sensitivity_and_outputs_asleep(profile, open_window, wait, click):
    UserStore("twin").save(replace(profile, simulated=True))
    first = open_window()
    first.active.choose("twin")
    first.go_to("Control")
    first.tick()
    first.control_screen.settings.sensitivity.setValue(1)
    first.control_screen.settings.outputs.osc.setChecked(True)
    click(first.control_screen.start_button)
    wait(lambda: first.session.status.controlling)
    assert not first.session.status.asleep
    first.close()

    second = open_window(resume=True)
    wait(lambda: second.session.status.controlling)
    settings = second.control_screen.settings
    assert second.control_screen.isVisible() and second.session.status.asleep
    assert (second.active.user, settings.false_per_minute, settings.outputs.osc.isChecked()) == ("twin", 0.5, True)


def test_resuming_with_nothing_to_resume_says_so(open_window, qtbot):
    window = open_window(resume=True)
    qtbot.waitUntil(window.alert.isVisible)
    assert "nothing to resume" in window.message.text() and "errors.log" not in window.message.text()


@pytest.mark.parametrize("key", [Qt.Key.Key_F11, Qt.Key.Key_Escape])
def test_keys_work_on_the_full_screen(simulated_profile, window, wait, click, qtbot, key):
    control = window.control_screen
    window.go_to("Control")
    click(control.start_button)
    wait(lambda: control.busy)
    qtbot.keyClick(control.command, Qt.Key.Key_F11)
    wait(control.command.isActiveWindow)
    assert control.command.window().isFullScreen()
    qtbot.keyClick(control.command, key)
    window.tick()
    assert control.command.window() is window and control.command.isVisible()
    assert control.busy == (key == Qt.Key.Key_F11)
