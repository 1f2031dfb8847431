"""The GH-N map: class regions, one point per trial, and a live dot."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter
from scipy.special import softmax

from bci_app.acquisition.markers import spoken
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.trials import Trial
from bci_app.gui.theme import colours
from bci_app.gui.widgets.drawing import Drawing, around, ink, symbol_outline, write
from bci_app.gui.widgets.score_views import titled
from bci_app.palette import COLOURS, NEUTRAL

_REACH, _GRID, _LEGEND_HEIGHT = 1.3, 96, 22


def describe_trial(number: int, trial: Trial) -> str:
    cued = f"cued {spoken(trial.label)}" if trial.label else "class unknown"
    return (
        f"Trial {number + 1}: {cued}, read as {spoken(trial.predicted)} ({trial.probabilities[trial.predicted]:.0%})."
    )


class MapView(Drawing):
    """A click, or the arrow keys, choose a trial."""

    chosen = Signal(int)

    def __init__(self, empty_text: str) -> None:
        super().__init__("Map of trials", (200, 150))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._empty_text = empty_text
        self._profile: Profile | None = None
        self.trials: Sequence[Trial] = ()
        self.selected: int | None = None
        self.live_point: tuple[float, float] | None = None

    def show_trials(self, profile: Profile | None, trials: Sequence[Trial] | None = None) -> None:
        self._profile, self.selected = profile, None
        self.trials = trials if trials is not None else profile.trials if profile else ()
        if profile:
            grid = np.stack(
                np.meshgrid(np.linspace(-_REACH, _REACH, _GRID), np.linspace(_REACH, -_REACH, _GRID)), axis=-1
            )
            shares = softmax(25 * profile.map.region_logits(grid), axis=-1)
            tints = shares @ [QColor(COLOURS[name]).getRgb()[:3] for name in profile.classes]  # type: ignore[index]
            pixels = np.dstack([tints, 42 * shares.max(axis=-1) ** 3]).astype(np.uint8)
            self._regions = QImage(pixels.data, _GRID, _GRID, QImage.Format.Format_RGBA8888).copy()
        self.update()

    def show_live(self, point: tuple[float, float] | None) -> None:
        if point != self.live_point:
            self.live_point = point
            self.update()

    def position_of(self, point: tuple[float, float]) -> QPointF:
        x, y = (max(-0.94, min(0.94, value / _REACH)) for value in point)
        return QPointF((1 + x) * self.width() / 2, (1 - y) * (self.height() - _LEGEND_HEIGHT) / 2)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        theme = colours()
        if self._profile is None:
            write(painter, area, self._empty_text, colour=theme.muted)
            return
        field = area.adjusted(1, 1, -1, -_LEGEND_HEIGHT)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(field, self._regions)
        if self.hasFocus():
            ink(painter, None, theme.accent)
            painter.drawRect(field)
        for trial in self.trials:
            ink(painter, COLOURS.get(trial.label or "", NEUTRAL), theme.card, 0.8)
            if trial.label:
                painter.drawPolygon(
                    symbol_outline(self._profile.paradigm.task(trial.label), self.position_of(trial.point), 5)
                )
            else:
                painter.drawEllipse(self.position_of(trial.point), 5, 5)
        if self.selected is not None:
            ink(painter, None, theme.text, 2)
            painter.drawEllipse(self.position_of(self.trials[self.selected].point), 13, 13)
        if self.live_point:
            ink(painter, theme.text, theme.card, 2)
            painter.drawEllipse(self.position_of(self.live_point), 9, 9)
        width = area.width() / len(self._profile.classes)
        for i, name in enumerate(self._profile.classes):
            place = QPointF((i + 0.5) * width, area.bottom() - 9)
            write(painter, around(place, width + 20, 18), titled(name), min(12, width / 7.5), COLOURS[name], bold=True)

    def choose(self, index: int) -> None:
        self.selected = index
        self.setAccessibleDescription(describe_trial(index, self.trials[index]))
        self.update()
        self.chosen.emit(index)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        distances = [(self.position_of(trial.point) - event.position()).manhattanLength() for trial in self.trials]
        if distances and min(distances) < 24:
            self.choose(int(np.argmin(distances)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step and self.trials:
            self.choose(0 if self.selected is None else (self.selected + step) % len(self.trials))
        else:
            super().keyPressEvent(event)
