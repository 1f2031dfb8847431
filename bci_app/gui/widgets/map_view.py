"""The GH-N map: class regions, one point per trial, and a live dot."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter
from scipy.special import softmax

from bci_app.calibration.paradigm import Task
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.trial_map import FITTED_TRIALS
from bci_app.calibration.trials import Trial
from bci_app.gui.theme import colours
from bci_app.gui.widgets.drawing import LEFT, Drawing, draw_symbol, ink, symbol_outline, write, write_fitted
from bci_app.gui.wording import describe_trial

# The map's edge, in its own units. Points beyond it are drawn just inside.
_REACH = 1.3
_PIXELS = 96
# Keeps the blur between two regions to a thin line.
_BORDER_SHARPNESS = 25
_REGION_OPACITY = 42
_LEGEND_ROW_PX = 20
_LEGEND_ITEM_PX = 96
_CLICK_REACH_PX = 24


def _regions(profile: Profile, tasks: Sequence[Task]) -> QImage:
    across = np.linspace(-_REACH, _REACH, _PIXELS)
    grid = np.stack(np.meshgrid(across, across[::-1]), axis=-1)
    shares = softmax(_BORDER_SHARPNESS * profile.map.region_logits(grid), axis=-1)
    hues = [QColor(task.colour) for task in tasks]
    tints = shares @ [(hue.red(), hue.green(), hue.blue()) for hue in hues]
    pixels = np.dstack([tints, _REGION_OPACITY * shares.max(axis=-1) ** 3]).astype(np.uint8)
    return QImage(pixels.data, _PIXELS, _PIXELS, QImage.Format.Format_RGBA8888).copy()


class MapView(Drawing):
    """Each trial as its cue's shape, in the region of the class that the decoder chose.

    Parameters
    ----------
    empty_text : str
        Shown while there is no profile.

    Attributes
    ----------
    chosen : Signal
        Carries a trial's index when a click or an arrow key chooses it.
    trials : sequence of Trial
    live_point : tuple of float or None
    """

    chosen = Signal(int)

    def __init__(self, empty_text: str) -> None:
        super().__init__("Map of trials", (170, 110))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._empty_text = empty_text
        self.live_point: tuple[float, float] | None = None
        self.show_trials(None)

    def show_trials(self, profile: Profile | None, trials: Sequence[Trial] | None = None) -> None:
        """Draw a profile's regions, with the trials that they were fitted on unless others are given."""
        self._profile = profile
        self._selected: int | None = None
        self._tasks: list[Task] = []
        self.trials: Sequence[Trial] = ()
        if profile:
            self.trials = profile.latest_trials(FITTED_TRIALS) if trials is None else trials
            self._tasks = [profile.paradigm.task(name) for name in profile.paradigm.labels]
            self._regions = _regions(profile, self._tasks)
        self.update()

    def show_live(self, point: tuple[float, float] | None) -> None:
        """Move the dot that stands for this moment, or remove it."""
        if point != self.live_point:
            self.live_point = point
            self.update()

    def choose(self, index: int) -> None:
        """Ring a trial, and emit `chosen`."""
        self._selected = index
        self.setAccessibleDescription(describe_trial(index, self.trials[index]))
        self.update()
        self.chosen.emit(index)

    def position_of(self, point: tuple[float, float]) -> QPointF:
        """Return where a point of the map is drawn, in pixels."""
        x, y = np.clip(np.divide(point, _REACH), -0.94, 0.94).tolist()
        return QPointF((1 + x) * self.width() / 2, (1 - y) * self._field_height() / 2)

    def _legend_columns(self) -> int:
        return max(1, min(len(self._tasks), self.width() // _LEGEND_ITEM_PX))

    def _field_height(self) -> int:
        legend_rows = -(-len(self._tasks) // self._legend_columns())
        return self.height() - legend_rows * _LEGEND_ROW_PX - 2

    def draw(self, painter: QPainter, area: QRectF) -> None:
        """Paint the regions, the trials and the legend."""
        theme = colours()
        if self._profile is None:
            write(painter, area, self._empty_text, colour=theme.muted)
            return
        field = QRectF(1, 1, area.width() - 2, self._field_height() - 1)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(field, self._regions)
        if self.hasFocus():
            ink(painter, None, theme.accent)
            painter.drawRect(field)
        for trial in self.trials:
            task = self._profile.paradigm.task(trial.label or "")
            ink(painter, task.colour, theme.card, 0.8)
            painter.drawPolygon(symbol_outline(task, self.position_of(trial.point), 5.5))
        if self._selected is not None:
            ink(painter, None, theme.text, 2)
            painter.drawEllipse(self.position_of(self.trials[self._selected].point), 13, 13)
        if self.live_point:
            ink(painter, theme.text, theme.card, 2)
            painter.drawEllipse(self.position_of(self.live_point), 9, 9)
        self._draw_legend(painter)

    def _draw_legend(self, painter: QPainter) -> None:
        columns = self._legend_columns()
        width = self.width() / columns
        for index, task in enumerate(self._tasks):
            row, column = divmod(index, columns)
            left = column * width + max(0, (width - _LEGEND_ITEM_PX) / 2)
            top = self._field_height() + 2 + row * _LEGEND_ROW_PX
            draw_symbol(painter, task, QPointF(left + 8, top + _LEGEND_ROW_PX / 2), 4.5)
            name = QRectF(left + 19, top, (column + 1) * width - left - 19, _LEGEND_ROW_PX)
            write_fitted(painter, name, task.title, 12, align=LEFT)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Choose the nearest trial, if one is near."""
        distances = [(self.position_of(trial.point) - event.position()).manhattanLength() for trial in self.trials]
        if distances and min(distances) < _CLICK_REACH_PX:
            self.choose(int(np.argmin(distances)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Step through the trials with the left and right keys."""
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step and self.trials:
            self.choose(0 if self._selected is None else (self._selected + step) % len(self.trials))
        else:
            super().keyPressEvent(event)
