"""The window's left edge: a tab for each screen, the state of the signal, and Stop."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtWidgets import QFrame

from bci_app.gui.widgets.controls import button, column, label, say
from bci_app.gui.wording import describe_link
from bci_app.live.messages import Status

_WIDTH_PX = 170
_LONGEST_NAME = 40


class Sidebar(QFrame):
    """Always in view, so that the signal can be seen, and anything stopped, from every screen.

    Parameters
    ----------
    names : iterable of str
        The screens, in the order of their keys.
    go_to : callable
        Is given the name of the screen whose tab is pressed.
    stop : callable
    """

    def __init__(self, names: Iterable[str], go_to: Callable[[str], None], stop: Callable[[], None]) -> None:
        super().__init__()
        self.tabs = {name: button(name, partial(go_to, name), "tab") for name in names}
        for number, tab in enumerate(self.tabs.values(), 1):
            tab.setCheckable(True)
            tab.setToolTip(f"Ctrl+{number}")
        self.simulated = label(kind="warning")
        self.source = label(kind="muted")
        self.stop_button = button("Stop (Esc)", stop, "stop")
        brand = label("bci-app", "title")
        brand.setContentsMargins(10, 6, 0, 12)
        layout = column(brand, *self.tabs.values(), None, self.simulated, self.source, self.stop_button, spacing=4)
        layout.setContentsMargins(10, 10, 10, 10)
        self.setLayout(layout)
        self.setProperty("kind", "sidebar")
        self.setFixedWidth(_WIDTH_PX)

    def show_screen(self, name: str) -> None:
        """Mark the tab of the screen in front."""
        for other, tab in self.tabs.items():
            tab.setChecked(other == name)

    def show_status(self, status: Status, *, busy: bool) -> None:
        """Show the source, and let Stop be pressed if anything runs."""
        name = f"\n{status.info.name[:_LONGEST_NAME]}" if status.info else ""
        self.source.setText(describe_link(status) + name)
        say(self.simulated, "Simulated signal, not real EEG" if status.info and status.info.simulated else "")
        self.stop_button.setEnabled(busy)
