import time
from contextlib import ExitStack
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from support.live import InlineSession
from support.streams import until
from support.window import is_training

from bci_app.acquisition.sources import SourceSpec
from bci_app.calibration.profiles.store import UserStore
from bci_app.gui.application import errors_shown_in
from bci_app.gui.main_window import MainWindow
from bci_app.gui.theme import LIGHT, apply_theme
from bci_app.live.stream_watch import StreamWatch

# Each frame of the window is then 0.4 s of the simulated person, however slow the computer.
QUICK_PERSON = SourceSpec(speed=20, skill=1)


@pytest.fixture(scope="session", autouse=True)
def themed(qapp):
    apply_theme(qapp, LIGHT)


@pytest.fixture
def open_window(qtbot, qapp, monkeypatch):
    """Open a window that moves on only when `wait` ticks it, and that searches for no streams."""
    monkeypatch.setattr(StreamWatch, "restart", lambda self: None)
    hooks = ExitStack()
    opened = []

    def open_it(person=QUICK_PERSON, **options):
        window = MainWindow(person, InlineSession(), **options)
        window.timer.stop()
        hooks.enter_context(errors_shown_in(window))
        qtbot.addWidget(window)
        window.show()
        window.activateWindow()
        qapp.processEvents()
        window.tick()  # connects
        window.tick()
        opened.append(window)
        return window

    open_it.opened = opened
    with hooks:
        yield open_it


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def wait(qapp, open_window):
    """Tick the newest window until a condition holds. An error that it shows meanwhile fails the test."""

    def wait_for(condition):
        window = open_window.opened[-1]

        def step():
            assert not window.alert.isVisible(), window.message.text()
            until(lambda: not is_training(window), 120, lambda: time.sleep(0.001))
            window.tick()
            qapp.processEvents()

        window.tick()
        return until(condition, 120, step)

    return wait_for


@pytest.fixture
def click(qtbot, open_window):
    def press(button):
        open_window.opened[-1].tick()
        assert button.isVisible() and button.isEnabled()
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    return press


@pytest.fixture
def simulated_profile(profile):
    """The simulated person has calibrated."""
    made = replace(profile, simulated=True)
    UserStore("simulated").save(made)
    return made


@pytest.fixture
def put_on_headset(open_window, wait):
    """Make the window's source count as a real headset."""

    def put_on():
        window = open_window.opened[-1]
        wait(lambda: window.session.status.info)
        source = window.session.loop.source
        source.info = replace(source.info, name="Headset", simulated=False)
        window.session.loop.update_status(info=source.info)
        wait(lambda: not window.active.simulated)

    return put_on
