"""The head from above: electrode quality, and what the decoder uses."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath

from bci_app.acquisition.channels import have_positions, scalp_positions
from bci_app.acquisition.markers import spoken
from bci_app.acquisition.quality import Quality
from bci_app.calibration.profiles.profile import Profile
from bci_app.gui.theme import colours
from bci_app.gui.widgets.drawing import Drawing, around, ink, write

QUALITY_SIGNS = {Quality.FLAT: "–", Quality.RAILED: "×", Quality.HUM: "~", Quality.NOISY: "!"}
_LESS, _MORE = np.array([33, 102, 172]), np.array([214, 96, 0])


def _outline(painter: QPainter, centre: QPointF, radius: float) -> None:
    ink(painter, None, colours().muted)
    painter.drawEllipse(centre, radius, radius)
    painter.drawPolyline([centre + QPointF(x, y) * radius for x, y in ((-0.12, -0.99), (0, -1.11), (0.12, -0.99))])


class QualityMap(Drawing):
    def __init__(self) -> None:
        super().__init__("Electrode quality", (200, 200))
        self._states: list[tuple[str, Quality]] = []

    def show_quality(self, channels: Sequence[str], qualities: Sequence[Quality]) -> None:
        self._states = list(zip(channels, qualities, strict=False))
        self._on_head = have_positions(channels)
        if self._on_head:
            self._places = scalp_positions(channels)
        else:
            side = math.ceil(math.sqrt(len(channels)))
            rows, columns = np.divmod(np.arange(len(channels)), side)
            self._places = (np.column_stack([columns, side - 1 - rows]) + 0.5) / side * 2 - 1
        distances = np.linalg.norm(self._places[:, None] - self._places, axis=2)
        self._spacing = float(distances[distances > 0].min(initial=0.3))
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        theme, centre, radius = colours(), area.center() + QPointF(0, 5), min(area.width(), area.height()) / 2.3
        if not self._states or self._on_head:
            _outline(painter, centre, radius)
        for i, (name, quality) in enumerate(self._states):
            x, y = self._places[i]
            at, size = centre + QPointF(x, -y) * radius, max(5, 0.5 * self._spacing * radius)
            good = quality is Quality.GOOD
            ink(painter, theme.card if good else theme.danger, theme.good if good else theme.danger)
            painter.drawEllipse(at, size, size)
            text = (name if self._on_head else str(i + 1)) if good else QUALITY_SIGNS[quality]
            if not good or size >= 8:
                shade = theme.text if good else theme.card
                write(painter, around(at, 60, 30), text, size * (0.78 if good else 1.6), shade, bold=not good)


class PatternMaps(Drawing):
    def __init__(self) -> None:
        super().__init__("Scalp maps of what the decoder uses", (200, 130))
        self._profile: Profile | None = None

    def show_profile(self, profile: Profile) -> None:
        self._profile = profile
        pairs = zip(profile.classes, profile.patterns, strict=True)
        self._captions = [f"{spoken(name)}: less at {profile.channels[pattern.argmin()]}" for name, pattern in pairs]
        self.setAccessibleDescription("; ".join(self._captions))
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if (profile := self._profile) is None or not have_positions(profile.channels):
            write(painter, area, "Scalp maps need channels with known positions.", colour=colours().muted)
            return
        places, width = scalp_positions(profile.channels), area.width() / len(profile.classes)
        grid = np.stack(np.meshgrid(np.linspace(-1, 1, 48), np.linspace(1, -1, 48)), axis=-1)
        nearness = np.exp(-np.square(grid[:, :, None] - places).sum(axis=3) / 0.035)
        radius = min(width / 2.2, (area.height() - 40) / 2.15)
        for i, pattern in enumerate(profile.patterns):
            centre = QPointF((i + 0.5) * width, area.height() / 2 - 12)
            values = nearness @ pattern / (nearness.sum(axis=2) + 0.1)
            pixels = np.dstack([np.where(values[..., None] < 0, _LESS, _MORE), np.abs(values).clip(0, 1) * 255]).astype(
                np.uint8
            )
            head = QPainterPath()
            head.addEllipse(centre, radius, radius)
            painter.setClipPath(head)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(head.boundingRect(), QImage(pixels.data, 48, 48, QImage.Format.Format_RGBA8888))
            painter.setClipping(False)
            _outline(painter, centre, radius)
            ink(painter, QColor(colours().muted))
            for x, y in places:
                painter.drawEllipse(centre + QPointF(x, -y) * radius, 1.5, 1.5)
            write(painter, QRectF(i * width, centre.y() + radius + 2, width, 34), self._captions[i], 12)
