"""The base of the widgets that paint themselves."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from bci_app.gui.theme import colours
from bci_app.live.practice import DIRECTIONS

CENTRED = Qt.AlignmentFlag.AlignCenter
_ARROW = ((1, 0), (0.1, 0.8), (0.1, 0.32), (-1, 0.32), (-1, -0.32), (0.1, -0.32), (0.1, -0.8))


class Drawing(QWidget):
    def __init__(self, name: str, minimum: tuple[int, int] = (120, 120)) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(*minimum)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter, QRectF(self.rect()))

    def draw(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError


def ink(painter: QPainter, fill: str | QColor | None, outline: str | None = None, width: float = 1.5) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else QColor(fill))
    painter.setPen(Qt.PenStyle.NoPen if outline is None else QPen(QColor(outline), width))


def write(
    painter: QPainter,
    area: QRectF,
    text: str,
    size: float = 13,
    colour: str | None = None,
    align: Qt.AlignmentFlag = CENTRED,
    *,
    bold: bool = False,
) -> None:
    font = painter.font()
    font.setPixelSize(max(6, round(size)))
    font.setBold(bold)
    painter.setFont(font)
    painter.setPen(QColor(colour or colours().text))
    painter.drawText(area, int(align) | int(Qt.TextFlag.TextWordWrap), text)


def around(centre: QPointF, width: float, height: float) -> QRectF:
    return QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)


def arrow(name: str, centre: QPointF, size: float) -> QPolygonF:
    """An arrow in the direction that a class steers."""
    turn = complex(DIRECTIONS[name][0], -DIRECTIONS[name][1]) * size / math.hypot(*DIRECTIONS[name])
    return QPolygonF([centre + QPointF((z := complex(x, y) * turn).real, z.imag) for x, y in _ARROW])
