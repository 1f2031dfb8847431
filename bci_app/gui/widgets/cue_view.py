"""The cue that the person follows."""

import base64
import io
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from PIL import Image
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from bci_app.calibration.paradigm import MAX_CLASSES, Task
from bci_app.gui.theme import colours
from bci_app.gui.widgets.drawing import Drawing, around, draw_symbol, write_fitted, write_message

# The relative luminance of every cue's shape: that of rest's grey, which stands out on both themes.
_LUMINANCE = 0.29
_LUMINANCE_WEIGHTS = np.array([0.2126, 0.7152, 0.0722])
_GAMMA = 2.2


@dataclass(frozen=True)
class Cue:
    """What to show for one step.

    Attributes
    ----------
    task : Task
        Gives the shape and its hue, or the picture.
    title, hint : str
        The large and the small line under the shape.
    feedback : float or None
        How well the decoder reads what was asked for, from 0 to 1.
    caption : str
        The bottom line, which explains the feedback unless another is given.
    """

    task: Task
    title: str
    hint: str
    feedback: float | None = None
    caption: str = ""


@cache
def equally_bright(colour: str) -> QColor:
    """Mix a colour with black or white until it has the luminance that all cues share."""
    given = QColor(colour)
    linear = np.array([given.redF(), given.greenF(), given.blueF()]) ** _GAMMA
    luminance = linear @ _LUMINANCE_WEIGHTS
    if luminance > _LUMINANCE:
        linear = linear * _LUMINANCE / luminance
    else:
        linear = 1 - (1 - linear) * (1 - _LUMINANCE) / (1 - luminance)
    return QColor.fromRgbF(*linear ** (1 / _GAMMA))


class CueView(Drawing):
    """A shape in a ring, over two lines of text.

    Rest and imagery give the eyes the same to look at: a shape of the same area and brightness in the same place.
    Otherwise the decoder could learn looking in place of imagining. The feedback ring fills evenly on both sides, so
    that it draws the gaze to neither.

    Attributes
    ----------
    painted : Signal
        Emitted whenever a cue has been painted, which is the moment to stamp it.
    cue : Cue or None
    message : str
        Shown while there is no cue.
    """

    painted = Signal()

    def __init__(self) -> None:
        super().__init__("Cue", (280, 220))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.cue: Cue | None = None
        self.message = ""

    def show_cue(self, cue: Cue) -> None:
        """Show a cue."""
        self.cue = cue
        self.setAccessibleDescription(f"{cue.title}. {cue.hint}")
        self.update()

    def show_message(self, message: str) -> None:
        """Show a message in the cue's place. Its first line is large."""
        self.cue = None
        self.message = message
        self.setAccessibleDescription(message)
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        """Paint the cue or the message, scaled to the area."""
        theme = colours()
        painter.fillRect(area, theme.card)
        unit = min(area.width() / 1.1, area.height()) / 100
        if (cue := self.cue) is None:
            write_message(painter, area, self.message)
            return
        centre = area.center() - QPointF(0, 14 * unit)
        colour = equally_bright(cue.task.colour)
        if cue.task.picture:
            _draw_picture(painter, _decoded(cue.task.picture), centre, 51 * unit)
        else:
            draw_symbol(painter, cue.task, centre, 13 * unit, colour)
        _draw_ring(painter, around(centre, 54 * unit, 54 * unit), cue.feedback, colour, 2.4 * unit)

        def line(below: float, height: float) -> QRectF:
            return around(centre + QPointF(0, below * unit), 0.94 * area.width(), height * unit)

        write_fitted(painter, line(37, 10), cue.title, 7 * unit, bold=True)
        write_fitted(painter, line(47, 10), cue.hint, max(13, 3.6 * unit))
        explanation = "" if cue.feedback is None else "The ring fills as the decoder recognises it."
        write_fitted(painter, line(58, 11), cue.caption or explanation, max(12, 2.9 * unit), theme.muted)
        self.painted.emit()


@lru_cache(MAX_CLASSES + 1)
def _decoded(picture: str) -> QImage:
    # Qt reads WebP only with a plug-in that not every installation has.
    with Image.open(io.BytesIO(base64.b64decode(picture)), formats=("WEBP",)) as image:
        pixels = image.convert("RGBA").tobytes()
        return QImage(pixels, image.width, image.height, QImage.Format.Format_RGBA8888).copy()


def _draw_picture(painter: QPainter, image: QImage, centre: QPointF, diagonal: float) -> None:
    scale = diagonal / np.hypot(image.width(), image.height())
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(around(centre, scale * image.width(), scale * image.height()), image)


def _draw_ring(painter: QPainter, bounds: QRectF, filled: float | None, colour: QColor, width: float) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(colours().line), width))
    painter.drawEllipse(bounds)
    if filled:
        painter.setPen(QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        # Qt counts sixteenths of a degree, anticlockwise from the right, so 270 degrees is the bottom.
        painter.drawArc(bounds, round(16 * (270 - 180 * filled)), round(16 * 360 * filled))
