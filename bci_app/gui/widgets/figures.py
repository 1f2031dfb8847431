"""Headline numbers, each with what it is and how to read it."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QWidget

from bci_app.gui.widgets.controls import column, label, panel
from bci_app.gui.wording import Figure


class Figures(QWidget):
    """A grid of figures.

    Parameters
    ----------
    columns : int
        How many stand side by side.

    Attributes
    ----------
    figures : sequence of Figure
        What is shown.
    """

    def __init__(self, columns: int) -> None:
        super().__init__()
        self._columns = columns
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(12)
        for place in range(columns):
            self._grid.setColumnStretch(place, 1)
        self._tiles: list[tuple[QFrame, list[QLabel]]] = []
        self.figures: Sequence[Figure] = ()

    def show_figures(self, figures: Sequence[Figure]) -> None:
        """Show these in place of the earlier ones."""
        if figures == self.figures:
            return
        self.figures = figures
        while len(self._tiles) < len(figures):
            lines = [label(kind="heading"), label(kind="figure"), label(kind="muted")]
            tile = panel(column(*lines, None, spacing=0))
            self._grid.addWidget(tile, *divmod(len(self._tiles), self._columns))
            self._tiles.append((tile, lines))
        for index, (tile, _) in enumerate(self._tiles):
            tile.setVisible(index < len(figures))
        for (_, lines), figure in zip(self._tiles, figures, strict=False):
            for line, text in zip(lines, (figure.name, figure.value, figure.detail), strict=True):
                line.setText(text)
