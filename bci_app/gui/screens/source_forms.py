"""What a signal source may need before it can be used: a board's port, channel names, and a marker stream."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from bci_app.acquisition.boards import Board, list_boards
from bci_app.acquisition.channels import PRESETS
from bci_app.errors import StreamError
from bci_app.gui.widgets.controls import button, choice, column, label, panel, text_field

_UNTRIED = "This has been tried only with BrainFlow's synthetic board, and with no real one."
_USUAL_BOARD = "cyton"
_OWN_MARKERS = "The headset's own, if any"


class BoardForm(QWidget):
    """The choice of a BrainFlow board, or the way to install BrainFlow.

    Attributes
    ----------
    chosen : Signal
        Carries the board's address, to connect to.
    """

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._boards: dict[str, Board] = {}
        self.board = choice("Board")
        self.board.currentTextChanged.connect(self._show_needs)
        self.port = text_field("The board's port or options")
        self.port.returnPressed.connect(self._choose)
        self.connect_button = button("Connect to the board", self._choose)
        self.hint = label(kind="muted")
        self._fields = panel(column(self.board, self.port, self.connect_button, spacing=6))
        self.setLayout(column(label("Which board", "heading"), self._fields, self.hint, spacing=6))
        self.hide()

    def open(self) -> None:
        """Show the form. BrainFlow is loaded only now, since most people never need it."""
        self.show()
        if self._boards:
            return
        try:
            self._boards = {board.name: board for board in list_boards()}
        except StreamError as error:
            self._fields.hide()
            self.hint.setText(str(error))
            return
        self.board.addItems(list(self._boards))
        self.board.setCurrentText(_USUAL_BOARD)

    def channel_count(self, address: str) -> int | None:
        """Return how many EEG channels the board at an address has, if this form has listed it."""
        kind = address.partition(",")[0]
        return next((board.channel_count for board in self._boards.values() if board.address() == kind), None)

    def _show_needs(self, name: str) -> None:
        needs = self._boards[name].needs
        self.port.setPlaceholderText("Port" if needs else "option=value, if needed")
        self.hint.setText(f"Type its {needs}. {_UNTRIED}" if needs else _UNTRIED)

    def _choose(self) -> None:
        self.chosen.emit(self._boards[self.board.currentText()].address(self.port.text()))


class NamingForm(QWidget):
    """Names for the channels of a source that has none.

    Attributes
    ----------
    chosen : Signal
        Carries the names as they were typed.
    """

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.preset = choice("Headset preset", PRESETS)
        self.preset.setPlaceholderText("Choose a headset…")
        self.preset.setCurrentIndex(-1)
        self.names = text_field("Channel names", hint="C3, Cz, C4, …  ( - skips one)")
        self.preset.textActivated.connect(lambda name: self.names.setText(", ".join(PRESETS[name])))
        self.remember_button = button("Remember these names", lambda: self.chosen.emit(self.names.text()))
        heading = label("Name the channels, in order", "heading")
        self.setLayout(column(heading, self.preset, self.names, self.remember_button, spacing=6))
        self.hide()


class MarkerForm(QWidget):
    """The choice of the marker stream or trigger channel that gives cues. It is hidden while there is none.

    Attributes
    ----------
    chosen : Signal
        Carries its name, or an empty one for the headset's own.
    """

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.markers = choice("Marker stream")
        self.markers.activated.connect(lambda index: self.chosen.emit(self.markers.itemText(index) if index else ""))
        self.setLayout(column(label("Cues from another program", "heading"), self.markers, spacing=6))

    def offer(self, names: Sequence[str], current: str | None) -> None:
        """List the candidates, and show the one in use."""
        self.setVisible(bool(names or current))
        if self.markers.view().isVisible():
            return  # somebody is choosing
        options = list(dict.fromkeys([_OWN_MARKERS, *names, current or _OWN_MARKERS]))
        if options != [self.markers.itemText(index) for index in range(self.markers.count())]:
            self.markers.clear()
            self.markers.addItems(options)
        self.markers.setCurrentText(current or _OWN_MARKERS)
