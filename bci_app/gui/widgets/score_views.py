"""Probabilities as bars, and a score as a confusion matrix."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from bci_app.acquisition.markers import spoken
from bci_app.calibration.scoring import Score
from bci_app.gui.theme import colours
from bci_app.gui.widgets.drawing import Drawing, ink, write
from bci_app.palette import ARROWS, COLOURS, NEUTRAL

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_BAR_HEIGHT = 26


def titled(name: str) -> str:
    return f"{ARROWS[name]} {spoken(name).capitalize()}" if name in ARROWS else name.capitalize()


class ProbabilityBars(Drawing):
    def __init__(self) -> None:
        super().__init__("Probabilities", (220, 3 * _BAR_HEIGHT))
        self.shares: Mapping[str, float] = {}

    def show_shares(self, shares: Mapping[str, float]) -> None:
        if shares != self.shares:
            self.shares = shares
            self.setFixedHeight(max(3, len(shares)) * _BAR_HEIGHT)
            self.setAccessibleDescription(", ".join(f"{spoken(name)} {share:.0%}" for name, share in shares.items()))
            self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        for i, (name, share) in enumerate(self.shares.items()):
            top, length = i * _BAR_HEIGHT, area.width() - 160
            write(painter, QRectF(0, top, 112, _BAR_HEIGHT), titled(name), align=_LEFT)
            for colour, part in ((colours().line, 1.0), (COLOURS.get(name, NEUTRAL), share)):
                ink(painter, colour)
                painter.drawRoundedRect(QRectF(112, top + 6, length * part, 14), 5, 5)
            write(painter, QRectF(area.width() - 42, top, 42, _BAR_HEIGHT), f"{share:.0%}", align=_LEFT)


class ConfusionView(Drawing):
    def __init__(self) -> None:
        super().__init__("Confusion matrix", (210, 120))
        self._score: Score | None = None

    def show_score(self, score: Score | None) -> None:
        self._score = score if score and score.count else None
        rows = zip(score.classes, score.confusion.tolist(), strict=True) if score else ()
        self.setAccessibleDescription("; ".join(f"{spoken(name)} predicted as {counts}" for name, counts in rows))
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if (score := self._score) is None:
            write(painter, area, "No scored trials.", colour=colours().muted)
            return
        count = len(score.classes)
        width, height = min(90, (area.width() - 104) / count), min(64, (area.height() - 26) / count)
        left, top = (area.width() + 104 - count * width) / 2, (area.height() + 26 - count * height) / 2
        write(painter, QRectF(left - 104, top - 26, 104, 24), "cued ↓ read →", 11, colours().muted, _LEFT)
        for i, name in enumerate(score.classes):
            write(painter, QRectF(left - 104, top + i * height, 104, height), titled(name), 12, align=_LEFT)
            write(painter, QRectF(left + i * width, top - 26, width, 24), ARROWS[name], 13, COLOURS[name])
            for j, trials in enumerate(score.confusion[i]):
                shade = QColor(colours().accent)
                shade.setAlphaF(0.06 + 0.45 * trials / max(1, score.confusion[i].sum()))
                cell = QRectF(left + j * width, top + i * height, width - 3, height - 3)
                ink(painter, shade)
                painter.drawRoundedRect(cell, 5, 5)
                write(painter, cell, str(trials), 15, bold=i == j)
