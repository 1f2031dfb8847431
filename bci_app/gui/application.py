"""Starting Qt."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from bci_app.error_log import explain, watch_threads
from bci_app.errors import BciError
from bci_app.gui.main_window import MainWindow
from bci_app.gui.theme import DARK, LIGHT, apply_theme


@contextmanager
def errors_shown_in(window: MainWindow) -> Iterator[None]:
    """Within this block, show every error that nothing caught. An unexpected one is logged, and stops what runs."""

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        window.show_error(explain(error))
        if not isinstance(error, BciError):
            window.session.stop()

    # Qt hands whatever a handler raises to this hook.
    previous = sys.excepthook
    sys.excepthook = show
    try:
        with watch_threads(window.failed.emit):
            yield
    finally:
        sys.excepthook = previous


def run_window(resume: bool = False) -> None:
    """Open the window, and return when it is closed.

    Parameters
    ----------
    resume : bool
        Whether to carry on with the last headset, profile, sensitivity and screen, with outputs asleep.
    """
    application = QApplication(["bci-app"])
    apply_theme(application, DARK if application.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT)
    window = MainWindow(resume=resume)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: window.close())
    window.show()
    with errors_shown_in(window):
        application.exec()
