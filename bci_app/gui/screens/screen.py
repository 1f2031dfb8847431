"""What the screens have in common."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget


class Screen(QWidget):
    """One page of the window. A `BciError` raised in any of its handlers is shown by the window.

    Attributes
    ----------
    go_to : Signal
        Emit another screen's name to bring it to the front.
    """

    go_to = Signal(str)

    def entered(self) -> None:
        """Called when the screen comes to the front."""

    def resume(self) -> None:
        """Called once the signal is there, if the program was started to carry on at this screen."""

    def tick(self) -> None:
        """Called for every frame, also while the screen is hidden."""

    def stop(self) -> None:
        """End whatever is running, keeping its results."""

    @property
    def busy(self) -> bool:
        """Whether `stop` has anything to end."""
        return False
