"""Starting Qt."""

import signal
import sys
from types import TracebackType

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from bci_app.errors import BciError
from bci_app.gui.main_window import MainWindow
from bci_app.gui.theme import DARK, LIGHT, apply_theme


def show_errors_in(window: MainWindow) -> None:
    """Qt hands whatever a handler raises to `sys.excepthook`."""

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        window.show_error(error)
        if not isinstance(error, BciError):
            window.session.stop_control()
            sys.__excepthook__(kind, error, trace)

    sys.excepthook = show


def run_window(resume: bool = False) -> None:
    application = QApplication(["bci-app"])
    apply_theme(application, DARK if application.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT)
    window = MainWindow()
    show_errors_in(window)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: window.close())
    window.show()
    application.exec()
