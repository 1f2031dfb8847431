"""Each electrode's state, on the head from above."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from bci_app.acquisition.channels import have_positions, scalp_positions
from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.quality import Quality
from bci_app.gui.theme import colours
from bci_app.gui.widgets.drawing import Drawing, around, draw_head, ink, write, write_fitted
from bci_app.gui.wording import quality_sign

# Smaller circles hold no legible name.
_NAMED_RADIUS_PX = 8


def _grid_places(count: int) -> Samples:
    side = math.ceil(math.sqrt(count))
    rows, columns = np.divmod(np.arange(count), side)
    return (np.column_stack([columns, side - 1 - rows]) + 0.5) / side * 2 - 1


class QualityMap(Drawing):
    """Good electrodes show their name, and others a sign for their fault. Unplaced channels form a numbered grid."""

    def __init__(self) -> None:
        super().__init__("Electrode quality", (180, 180))
        self.show_quality((), ())

    def show_quality(self, channels: Sequence[str], qualities: Sequence[Quality]) -> None:
        """Draw one circle a channel."""
        self._qualities = qualities
        self._on_head = have_positions(channels)
        self._names = channels if self._on_head else [str(number + 1) for number in range(len(channels))]
        self._places = scalp_positions(channels) if self._on_head else _grid_places(len(channels))
        distances = np.linalg.norm(self._places[:, None] - self._places, axis=2)
        self._spacing = float(distances[distances > 0].min(initial=0.3))
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        """Paint the head and its electrodes."""
        theme = colours()
        centre = area.center() + QPointF(0, 5)
        radius = min(area.width(), area.height()) / 2.3
        size = max(5, 0.5 * self._spacing * radius)
        if self._on_head:
            draw_head(painter, centre, radius)
        for name, quality, (x, y) in zip(self._names, self._qualities, self._places, strict=True):
            place = centre + QPointF(x, -y) * radius
            if quality is Quality.GOOD:
                ink(painter, theme.card, theme.good)
                painter.drawEllipse(place, size, size)
                if size >= _NAMED_RADIUS_PX:
                    write_fitted(painter, around(place, 1.8 * size, 2 * size), name, 0.8 * size)
            else:
                ink(painter, theme.danger, theme.danger)
                painter.drawEllipse(place, size, size)
                write(painter, around(place, 60, 60), quality_sign(quality), 1.6 * size, theme.card, bold=True)
