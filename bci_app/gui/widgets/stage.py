"""A place for a widget that can take the full screen."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QFrame, QWidget

from bci_app.gui.widgets.controls import button, column, label, row


class _FullScreen(QFrame):
    closed = Signal()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()


class Stage(QWidget):
    """Holds a widget, and lends it to the full screen.

    The window's keys work there too: F11 comes back, and Esc comes back and stops whatever runs.

    Parameters
    ----------
    content : QWidget
    """

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self._home = column((content, 1))
        self.setLayout(self._home)

        way_out = row(
            label("Esc stops.", "muted", wrap=False), None, button("Leave the full screen (F11)", self.toggle)
        )
        self._away = column(way_out)
        self._away.setContentsMargins(16, 16, 16, 16)
        self._window = _FullScreen(self, Qt.WindowType.Window)
        self._window.setWindowTitle("bci-app")
        self._window.setProperty("kind", "stage")
        self._window.setLayout(self._away)
        self._window.closed.connect(self.leave_full_screen)

    @property
    def full_screen(self) -> bool:
        """Whether the widget has the full screen."""
        return self._content.parentWidget() is self._window

    @property
    def on_show(self) -> bool:
        """Whether anybody can see the widget."""
        return self._content.isVisible() and not self._content.window().isMinimized()

    def enter_full_screen(self) -> None:
        """Give the widget the whole of the screen that the window is on."""
        if not self.full_screen:
            self._away.insertWidget(0, self._content, 1)
            self._window.setScreen(self.screen())
            self._window.setGeometry(self.screen().geometry())  # a kiosk may have no window manager to do this
            self._window.showFullScreen()
            self._window.activateWindow()
            self._content.setFocus()

    def leave_full_screen(self) -> None:
        """Bring the widget back into the window."""
        if self.full_screen:
            self._home.addWidget(self._content, 1)
            self._content.show()
            self._window.hide()
            self.activateWindow()
            self._content.setFocus()

    def toggle(self) -> None:
        """Enter the full screen, or leave it."""
        if self.full_screen:
            self.leave_full_screen()
        else:
            self.enter_full_screen()
