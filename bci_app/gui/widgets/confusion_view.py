"""A score as a confusion matrix."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from bci_app.calibration.paradigm import Paradigm, Task
from bci_app.calibration.scoring import Score
from bci_app.gui.theme import colours
from bci_app.gui.widgets.drawing import LEFT, Drawing, draw_symbol, ink, write, write_fitted

CONFUSION_TITLE = "Right and wrong"

_NAMES_PX = 100
_HEADER_PX = 38
_LARGEST_CELL_PX = (90, 60)


class ConfusionView(Drawing):
    """A row for each class that was asked for, and a column for each that the decoder chose."""

    def __init__(self) -> None:
        super().__init__("Confusion matrix", (180, 110))
        self._score: Score | None = None
        self._tasks: list[Task] = []

    def show_score(self, score: Score, paradigm: Paradigm) -> None:
        """Draw a score, with each class as the paradigm shows it."""
        self._score = score if score.count else None
        self._tasks = [paradigm.task(name) for name in score.classes]
        totals = score.confusion.sum(axis=1)
        spoken_rows = [
            f"{task.title}: {score.confusion[index, index]} of {totals[index]} right"
            for index, task in enumerate(self._tasks)
        ]
        self.setAccessibleDescription("; ".join(spoken_rows))
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        """Paint the counts, with the right ones in green."""
        theme = colours()
        if (score := self._score) is None:
            write(painter, area, "No scored trials.", colour=theme.muted)
            return
        count = len(self._tasks)
        width = min(_LARGEST_CELL_PX[0], (area.width() - _NAMES_PX) / count)
        height = min(_LARGEST_CELL_PX[1], (area.height() - _HEADER_PX) / count)
        left = (area.width() + _NAMES_PX - count * width) / 2
        top = (area.height() + _HEADER_PX - count * height) / 2
        write_fitted(painter, QRectF(left, top - _HEADER_PX, count * width, 18), "The decoder chose", 12, theme.muted)
        write_fitted(painter, QRectF(left - _NAMES_PX, top - 20, _NAMES_PX, 18), "Asked for", 12, theme.muted, LEFT)
        for row, task in enumerate(self._tasks):
            y = top + row * height
            draw_symbol(painter, task, QPointF(left - _NAMES_PX + 7, y + height / 2), 4.5)
            write_fitted(painter, QRectF(left - _NAMES_PX + 18, y, _NAMES_PX - 22, height), task.title, 12, align=LEFT)
            draw_symbol(painter, task, QPointF(left + (row + 0.5) * width, top - 11), 4.5)
            for column, trials in enumerate(score.confusion[row]):
                shade = QColor(theme.good if row == column else theme.muted)
                shade.setAlphaF(0.07 + 0.35 * trials / max(1, score.confusion[row].sum()))
                cell = QRectF(left + column * width, y, width - 3, height - 3)
                ink(painter, shade)
                painter.drawRoundedRect(cell, 5, 5)
                write_fitted(painter, cell, str(trials), 15, bold=row == column)
