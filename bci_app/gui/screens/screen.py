"""What the five screens have in common."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget


class Screen(QWidget):
    """A `BciError` raised in any of its handlers is shown by the window."""

    go_to = Signal(str)

    def entered(self) -> None:
        """Called when the screen comes to the front."""

    def tick(self) -> None:
        """Called for every frame, also while the screen is hidden."""

    def stop(self) -> None:
        """End whatever is running, keeping its results."""

    @property
    def busy(self) -> bool:
        return False
