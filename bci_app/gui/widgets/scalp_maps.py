"""Where on the head each class changes the rhythm."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QLinearGradient, QPainter, QPainterPath

from bci_app.acquisition.channels import have_positions, scalp_positions
from bci_app.acquisition.chunks import Samples
from bci_app.calibration.profiles.profile import Profile
from bci_app.gui.power_changes import PowerChange, power_changes
from bci_app.gui.theme import colours
from bci_app.gui.widgets.drawing import LEFT, RIGHT, Drawing, draw_head, ink, write, write_fitted

# The scale is fixed, so that a weak change looks weak. Strong imagery about halves the power.
_FULL_SCALE = 0.5
# Violet for less power and grey for more: neither is a movement's colour.
_LESS = "#7B4FD6"
_PIXELS = 48
# Each electrode colours a patch of about the distance to its neighbours in the 10-10 system.
_PATCH_VARIANCE = 0.035
_CAPTION_PX = 34
_SCALE_PX = 22
_MOST_IN_ONE_ROW = 4


def _picture(places: Samples, changes: Samples) -> QImage:
    grid = np.stack(np.meshgrid(np.linspace(-1, 1, _PIXELS), np.linspace(1, -1, _PIXELS)), axis=-1)
    nearness = np.exp(-np.square(grid[:, :, None] - places).sum(axis=3) / _PATCH_VARIANCE)
    # The added constant fades the colour out where no electrode is near.
    values = nearness @ changes / (nearness.sum(axis=2) + 0.1) / _FULL_SCALE
    less = QColor(_LESS)
    more = QColor(colours().muted)
    tints = np.where(
        values[..., None] < 0, [less.red(), less.green(), less.blue()], [more.red(), more.green(), more.blue()]
    )
    pixels = np.dstack([tints, np.abs(values).clip(0, 1) * 255]).astype(np.uint8)
    return QImage(pixels.data, _PIXELS, _PIXELS, QImage.Format.Format_RGBA8888).copy()


class ScalpMaps(Drawing):
    """One head a class, over a colour scale. A calibration at chance gets a sentence in their place."""

    def __init__(self) -> None:
        super().__init__("Scalp maps of the change in power", (200, 130))
        self._maps: list[tuple[PowerChange, QImage]] = []
        self._instead = ""

    def show_profile(self, profile: Profile) -> None:
        """Draw what the profile's trials show."""
        self._maps = []
        self._instead = "Scalp maps need channels with known positions."
        if have_positions(profile.channels):
            self._places = scalp_positions(profile.channels)
            self._maps = [(change, _picture(self._places, change.shares)) for change in power_changes(profile)]
            self._instead = "No map yet: these trials do not show control by the brain."
        self.setAccessibleDescription("; ".join(str(change) for change, _ in self._maps) or self._instead)
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        """Paint the heads and the scale, or say why there are none."""
        if not self._maps:
            write(painter, area, self._instead, colour=colours().muted)
            return
        rows = 1 if len(self._maps) <= _MOST_IN_ONE_ROW else 2
        columns = math.ceil(len(self._maps) / rows)
        width = area.width() / columns
        height = (area.height() - _SCALE_PX) / rows
        radius = min(width, height - _CAPTION_PX) / 2.2
        for index, (change, picture) in enumerate(self._maps):
            row, column = divmod(index, columns)
            centre = QPointF((column + 0.5) * width, (row + 0.5) * height - _CAPTION_PX / 2 + 0.06 * radius)
            self._draw_map(painter, picture, centre, radius)
            caption = QRectF(column * width + 2, centre.y() + radius + 2, width - 4, _CAPTION_PX - 2)
            write_fitted(painter, caption, str(change).replace(": ", "\n"), 12)
        _draw_scale(painter, QRectF(0, area.bottom() - _SCALE_PX, area.width(), _SCALE_PX))

    def _draw_map(self, painter: QPainter, picture: QImage, centre: QPointF, radius: float) -> None:
        head = QPainterPath()
        head.addEllipse(centre, radius, radius)
        painter.setClipPath(head)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(head.boundingRect(), picture)
        painter.setClipping(False)
        draw_head(painter, centre, radius)
        ink(painter, colours().text)
        for x, y in self._places:
            painter.drawEllipse(centre + QPointF(x, -y) * radius, 1.2, 1.2)


def _draw_scale(painter: QPainter, area: QRectF) -> None:
    theme = colours()
    bar = QRectF(area.center().x() - 50, area.center().y() - 4, 100, 8)
    gradient = QLinearGradient(bar.topLeft(), bar.topRight())
    for position, colour in ((0, _LESS), (0.5, theme.card), (1, theme.muted)):
        gradient.setColorAt(position, QColor(colour))
    painter.fillRect(bar, gradient)
    side = bar.left() - 6
    write_fitted(
        painter, QRectF(0, area.top(), side, area.height()), f"{_FULL_SCALE:.0%} less power", 11, theme.muted, RIGHT
    )
    write_fitted(
        painter,
        QRectF(bar.right() + 6, area.top(), side, area.height()),
        f"{_FULL_SCALE:.0%} more",
        11,
        theme.muted,
        LEFT,
    )
