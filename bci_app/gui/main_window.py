"""The window: a sidebar, one screen at a time, and a place for errors."""

import time
from functools import partial
from importlib import resources

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from bci_app.errors import BciError
from bci_app.gui.active_profile import ActiveProfile
from bci_app.gui.screens.calibrate import CalibrateScreen
from bci_app.gui.screens.connect import ConnectScreen
from bci_app.gui.screens.control import ControlScreen
from bci_app.gui.screens.profiles import ProfilesScreen
from bci_app.gui.screens.replay import ReplayScreen
from bci_app.gui.screens.screen import Screen
from bci_app.gui.widgets.controls import button, column, label, panel, row, say
from bci_app.live.loop import Event, Link, SourceSpec
from bci_app.live.session import Session

_FRAME_MS, _SAVE_PATIENCE_S = 30, 30
_LINK_SIGNS = {Link.NONE: "○", Link.CONNECTING: "◌", Link.LIVE: "●", Link.STALLED: "▲", Link.LOST: "▲"}


class MainWindow(QWidget):
    def __init__(self, simulated: SourceSpec | None = None) -> None:
        super().__init__(windowTitle="bci-app", acceptDrops=True)
        self.setWindowIcon(QIcon(str(resources.files("bci_app.assets") / "icon.svg")))
        self.session = session = Session()
        session.listeners.append(self._on_event)
        self.active = ActiveProfile(session)
        self.connect_screen = ConnectScreen(session, simulated or SourceSpec())
        self.calibrate_screen, self.control_screen = CalibrateScreen(session), ControlScreen(session)
        self.replay_screen, self.profiles_screen = ReplayScreen(), ProfilesScreen(session)
        self.screens: dict[str, Screen] = {
            "Connect": self.connect_screen,
            "Calibrate": self.calibrate_screen,
            "Control": self.control_screen,
            "Replay": self.replay_screen,
            "Profiles": self.profiles_screen,
        }
        self._stack, self.tabs = QStackedWidget(), {}
        for number, (name, screen) in enumerate(self.screens.items(), 1):
            self._stack.addWidget(screen)
            screen.go_to.connect(self.go_to)
            self.tabs[name] = tab = button(name, partial(self.go_to, name), "tab")
            tab.setCheckable(True)
            tab.setToolTip(f"Ctrl+{number}")
            QShortcut(QKeySequence(f"Ctrl+{number}"), self, partial(self.go_to, name))

        self.source, self.simulated = label(kind="muted"), label(kind="warning")
        self.stop_button = button("Stop (Esc)", self.stop, "stop")
        QShortcut(QKeySequence("Esc"), self, self.stop)
        brand = label("bci-app", "title")
        brand.setContentsMargins(10, 6, 0, 12)
        sidebar = column(brand, *self.tabs.values(), None, self.simulated, self.source, self.stop_button, spacing=6)
        self.message = label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.alert = panel(row((self.message, 1), button("Dismiss", lambda: self.alert.hide())), "alert", margin=8)
        self.alert.hide()
        content = panel(column(self.alert, (self._stack, 1)), margin=14)
        self.setLayout(row(panel(sidebar, "sidebar", margin=10, width=170), (content, 1), spacing=0))
        self.resize(1280, 700)

        self.go_to("Connect")
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self._tick()
        QTimer.singleShot(0, self, self._start_up)

    def _start_up(self) -> None:
        self.connect_screen.connect_chosen()
        self.connect_screen.watch.restart()

    def go_to(self, name: str) -> None:
        self.alert.hide()
        for other, tab in self.tabs.items():
            tab.setChecked(other == name)
        self._stack.setCurrentWidget(self.screens[name])
        self.active.reload()
        self.screens[name].entered()

    def stop(self) -> None:
        for screen in self.screens.values():
            screen.stop()

    def show_error(self, error: BaseException) -> None:
        self.message.setText(
            f"⚠ {error}" if isinstance(error, BciError) else f"⚠ Something went wrong in the program: {error!r}"
        )
        self.alert.setAccessibleName(self.message.text())
        self.alert.show()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, BciError):
            self.show_error(event)

    def _tick(self) -> None:
        self.session.poll()
        self.active.follow_source()
        for screen in self.screens.values():
            try:
                screen.tick()
            except BciError as error:
                self.show_error(error)
        status = self.session.status
        self.source.setText(
            f"{_LINK_SIGNS[status.link]} {status.link.capitalize()}"
            + (f"\n{status.info.name[:40]}" if status.info else "")
        )
        say(self.simulated, "Simulated signal, not real EEG" if status.info and status.info.simulated else "")
        self.stop_button.setEnabled(any(screen.busy for screen in self.screens.values()))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.go_to("Replay")
        self.replay_screen.open([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        self.stop()
        deadline = time.monotonic() + _SAVE_PATIENCE_S
        while self.calibrate_screen.busy and time.monotonic() < deadline:  # the trials so far become a profile
            self._tick()
            QApplication.processEvents()
            time.sleep(0.01)
        self._timer.stop()
        self.session.close()
        self.connect_screen.watch.close()
