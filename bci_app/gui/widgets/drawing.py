"""The base of the widgets that paint themselves, and the strokes that they share."""

import math
from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QWidget

from bci_app.calibration.paradigm import Task
from bci_app.gui.theme import colours

CENTRED = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

_SMALLEST_TEXT_PX = 6

# Each Matplotlib marker as a ring of corners: their distances from the centre, which repeat; how many there are; and
# the angle of the first, in degrees anticlockwise from the right. A plus is no such ring.
_RINGS = {
    ">": ((1.0,), 3, 0),
    "^": ((1.0,), 3, 90),
    "<": ((1.0,), 3, 180),
    "v": ((1.0,), 3, 270),
    "D": ((1.0,), 4, 0),
    "s": ((1.0,), 4, 45),
    "*": ((1.0, 0.5), 10, 90),
    "o": ((1.0,), 72, 0),
}
_PLUS_ARM = np.array([1 - 1j, 3 - 1j, 3 + 1j])


class Drawing(QWidget):
    """A widget that paints itself in `draw`.

    Parameters
    ----------
    name : str
        What screen readers call it.
    minimum : tuple of int
        Its least width and height, in pixels.
    """

    def __init__(self, name: str, minimum: tuple[int, int] = (120, 120)) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(*minimum)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Hand a smoothing painter to `draw`."""
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter, QRectF(self.rect()))

    def draw(self, painter: QPainter, area: QRectF) -> None:
        """Paint the whole widget, which fills `area`."""
        raise NotImplementedError


def ink(painter: QPainter, fill: str | QColor | None, outline: str | None = None, width: float = 1.5) -> None:
    """Choose the fill and the outline of the shapes that follow. None leaves either out."""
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
    """Paint text that is `size` pixels high, wrapped to `area`."""
    _choose_font(painter, size, bold)
    painter.setPen(QColor(colour or colours().text))
    painter.drawText(area, int(align) | int(Qt.TextFlag.TextWordWrap), text)


def write_fitted(
    painter: QPainter,
    area: QRectF,
    text: str,
    size: float = 13,
    colour: str | None = None,
    align: Qt.AlignmentFlag = CENTRED,
    *,
    bold: bool = False,
) -> None:
    """Paint text as `write` does, but smaller if that is what it takes to fit `area`."""
    while size > _SMALLEST_TEXT_PX:
        _choose_font(painter, size, bold)
        needed = QFontMetricsF(painter.font()).boundingRect(area, int(align) | int(Qt.TextFlag.TextWordWrap), text)
        if needed.width() <= area.width() and needed.height() <= area.height():
            break
        size *= 0.92
    write(painter, area, text, size, colour, align, bold=bold)


def write_message(painter: QPainter, area: QRectF, message: str) -> None:
    """Paint a message in the middle of an area: its first line large, and the others under it."""
    headline, _, detail = message.partition("\n")
    unit = min(area.width() / 1.1, area.height()) / 100
    upper = around(area.center() - QPointF(0, 15 * unit), 0.9 * area.width(), 30 * unit)
    across = Qt.AlignmentFlag.AlignHCenter
    write_fitted(painter, upper, headline, 7 * unit, align=across | Qt.AlignmentFlag.AlignBottom, bold=True)
    lower = upper.translated(0, 33 * unit)
    write_fitted(painter, lower, detail, max(13, 3.6 * unit), align=across | Qt.AlignmentFlag.AlignTop)


def _choose_font(painter: QPainter, size: float, bold: bool) -> None:
    font = painter.font()
    font.setPixelSize(max(_SMALLEST_TEXT_PX, round(size)))
    font.setBold(bold)
    painter.setFont(font)


def around(centre: QPointF, width: float, height: float) -> QRectF:
    """Return the rectangle of this size with this centre."""
    return QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)


def titled(task: Task) -> str:
    """Return a class's symbol and name, such as ``◀ Left hand``."""
    return f"{task.symbol} {task.title}"


def symbol_outline(task: Task, centre: QPointF, size: float) -> QPolygonF:
    """Return a class's shape. Every shape has the area of a circle whose radius is `size`."""
    placing = QTransform().translate(centre.x(), centre.y()).scale(size, size)
    return placing.map(_unit_outline(task.marker))


def draw_symbol(
    painter: QPainter, task: Task, centre: QPointF, size: float, colour: str | QColor | None = None
) -> None:
    """Paint a class's shape, in its own colour unless another is given."""
    ink(painter, colour or task.colour)
    painter.drawPolygon(symbol_outline(task, centre, size))


@cache
def _unit_outline(marker: str) -> QPolygonF:
    if marker == "P":
        corners = np.concatenate([_PLUS_ARM * 1j**turn for turn in range(4)])
    else:
        distances, count, first_degrees = _RINGS.get(marker, _RINGS["o"])
        angles = math.radians(first_degrees) + np.linspace(0, 2 * math.pi, count, endpoint=False)
        corners = np.resize(distances, count) * np.exp(1j * angles)
    area = (corners.conj() * np.roll(corners, -1)).imag.sum() / 2  # the shoelace formula
    corners = corners * math.sqrt(math.pi / area)
    return QPolygonF([QPointF(corner.real, -corner.imag) for corner in corners])


def draw_head(painter: QPainter, centre: QPointF, radius: float) -> None:
    """Paint the outline of a head from above, with the nose at the top."""
    ink(painter, None, colours().muted)
    painter.drawEllipse(centre, radius, radius)
    nose = ((-0.12, -0.99), (0, -1.11), (0.12, -0.99))
    painter.drawPolyline([centre + QPointF(x, y) * radius for x, y in nose])
