"""The window: a sidebar, one screen at a time, and a place for errors."""

import time
from collections.abc import Callable
from functools import partial
from importlib import resources

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from bci_app.acquisition.sources import SourceSpec
from bci_app.errors import BciError
from bci_app.gui.active_profile import ActiveProfile
from bci_app.gui.resuming import Resumption
from bci_app.gui.screens.calibrate import CalibrateScreen
from bci_app.gui.screens.connect import ConnectScreen
from bci_app.gui.screens.control import ControlScreen
from bci_app.gui.screens.practice import PracticeScreen
from bci_app.gui.screens.profiles import ProfilesScreen
from bci_app.gui.screens.replay import ReplayScreen
from bci_app.gui.screens.screen import Screen
from bci_app.gui.screens.talk import TalkScreen
from bci_app.gui.sidebar import Sidebar
from bci_app.gui.widgets.controls import button, column, label, panel, row
from bci_app.gui.widgets.stage import Stage
from bci_app.live.messages import Message
from bci_app.live.session import Session

_FRAME_MS = 30
_SIZE_PX = (1280, 680)
# Enough for a slow computer to finish training on the last trials, and save them.
_SAVE_PATIENCE_S = 30


class MainWindow(QWidget):
    """Holds the screens, and gives each a tick for every frame.

    Parameters
    ----------
    simulated : SourceSpec, optional
        The simulated person, to whom it connects at first.
    session : Session, optional
    resume : bool
        Whether to carry on with the last headset, profile and screen instead, with outputs asleep.

    Attributes
    ----------
    failed : Signal
        Shows a sentence as an error. Any thread may emit it.
    screens : dict of str to Screen
    """

    failed = Signal(str)

    def __init__(
        self, simulated: SourceSpec | None = None, session: Session | None = None, *, resume: bool = False
    ) -> None:
        super().__init__(windowTitle="bci-app", acceptDrops=True)
        self.setWindowIcon(QIcon(str(resources.files("bci_app.assets") / "icon.svg")))
        self.session = session or Session()
        self.session.listeners.append(self._on_message)
        self.active = ActiveProfile(self.session)
        self._resume = resume
        self._must_start_up = False
        self._resumption: Resumption | None = None

        self.connect_screen = ConnectScreen(self.session, self.active, simulated or SourceSpec())
        self.calibrate_screen = CalibrateScreen(self.session, self.active)
        self.practice_screen = PracticeScreen(self.session, self.active)
        self.talk_screen = TalkScreen(self.session, self.active)
        self.control_screen = ControlScreen(self.session, self.active)
        self.replay_screen = ReplayScreen()
        self.profiles_screen = ProfilesScreen(self.active)
        self.screens: dict[str, Screen] = {
            "Connect": self.connect_screen,
            "Calibrate": self.calibrate_screen,
            "Practice": self.practice_screen,
            "Talk": self.talk_screen,
            "Control": self.control_screen,
            "Replay": self.replay_screen,
            "Profiles": self.profiles_screen,
        }
        self._lay_out()
        self._bind_keys()
        self.failed.connect(self.show_error)
        self.go_to("Connect")

        self.timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.tick)
        self.timer.start()
        self.tick()
        # Not before the next tick, so that the window is painted first.
        self._must_start_up = True

    def _lay_out(self) -> None:
        self._stack = QStackedWidget()
        for screen in self.screens.values():
            self._stack.addWidget(screen)
            screen.go_to.connect(self.go_to)
        self.sidebar = Sidebar(self.screens, self.go_to, self.stop)
        self.message = label()
        self.message.setMinimumWidth(1)  # a long path has no space to break at
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.alert = panel(row((self.message, 1), button("Dismiss", lambda: self.alert.hide())), "alert", margin=8)
        content = panel(column(self.alert, (self._stack, 1)), margin=14)
        self.setLayout(row(self.sidebar, (content, 1), spacing=0))
        self.resize(QSize(*_SIZE_PX).boundedTo(self.screen().availableSize()))

    def _bind_keys(self) -> None:
        keys: dict[str, Callable[[], None]] = {"Esc": self.stop, "F11": self._toggle_full_screen}
        for number, name in enumerate(self.screens, 1):
            keys[f"Ctrl+{number}"] = partial(self.go_to, name)
        for key, action in keys.items():
            # For the whole program, so that they work on the full screen too.
            QShortcut(QKeySequence(key), self, action).setContext(Qt.ShortcutContext.ApplicationShortcut)

    def _start_up(self) -> None:
        if not self._must_start_up:
            return
        self._must_start_up = False
        self.connect_screen.sources.watch.restart()
        if self._resume:
            self._resumption = Resumption(self.session, self.active)
        else:
            self.connect_screen.sources.choose_row(0)

    def go_to(self, name: str) -> None:
        """Bring a screen to the front."""
        self.alert.hide()
        self._leave_full_screen()
        self.sidebar.show_screen(name)
        self.active.reload()
        self._stack.setCurrentWidget(self.screens[name])
        self.screens[name].entered()

    def stop(self) -> None:
        """End whatever runs on any screen, keeping its results."""
        self._resumption = None
        self._leave_full_screen()
        for screen in self.screens.values():
            screen.stop()

    def show_error(self, sentence: str) -> None:
        """Show a sentence above the screen until it is dismissed."""
        self._leave_full_screen()
        self.message.setText(f"⚠ {sentence}")
        self.alert.setAccessibleName(sentence)
        self.alert.show()

    def _toggle_full_screen(self) -> None:
        for stage in self.findChildren(Stage):
            if stage.isVisible() or stage.full_screen:
                stage.toggle()

    def _leave_full_screen(self) -> None:
        for stage in self.findChildren(Stage):
            stage.leave_full_screen()

    def _on_message(self, message: Message) -> None:
        if isinstance(message, BciError):
            self.show_error(str(message))

    def tick(self) -> None:
        """Take the news from the live loop, and let every screen draw them."""
        self.session.poll()
        self.active.follow_source()
        for step in (self._start_up, self._advance_resumption, *(screen.tick for screen in self.screens.values())):
            try:
                step()
            except BciError as error:
                self.show_error(str(error))
        busy = self._resumption is not None or any(screen.busy for screen in self.screens.values())
        self.sidebar.show_status(self.session.status, busy=busy)

    def _advance_resumption(self) -> None:
        resumption = self._resumption
        if resumption and resumption.overruled:
            self._resumption = None
        elif resumption and resumption.advance():
            self._resumption = None
            name = resumption.setup.screen if resumption.setup.screen in self.screens else "Control"
            self.go_to(name)
            self.screens[name].resume()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Accept files from this computer."""
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        """Replay the dropped files."""
        self.go_to("Replay")
        self.replay_screen.open([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        """Stop, wait for any trials to be saved, and release the outputs."""
        self.stop()
        deadline_s = time.monotonic() + _SAVE_PATIENCE_S
        while (self.calibrate_screen.busy or self.practice_screen.busy) and time.monotonic() < deadline_s:
            self.tick()
            QApplication.processEvents()
            time.sleep(0.01)
        self.timer.stop()
        self.session.close()
        self.connect_screen.sources.watch.close()
