"""A replay's cues, probabilities and commands over time."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QGraphicsRectItem

from bci_app.acquisition.markers import REST
from bci_app.calibration.paradigm import Paradigm, Task
from bci_app.gui.theme import colours
from bci_app.gui.widgets.drawing import symbol_outline
from bci_app.gui.widgets.plot import Plot
from bci_app.offline.replay_result import Timeline

_CUE_ROW = 1.2
_COMMAND_ROW = -0.2
_LINE_STYLES = (
    Qt.PenStyle.SolidLine,
    Qt.PenStyle.DashLine,
    Qt.PenStyle.DotLine,
    Qt.PenStyle.DashDotLine,
    Qt.PenStyle.DashDotDotLine,
)


class TimelinePlot(Plot):
    """Cues as bands, each class's probability as a line, and commands underneath.

    Attributes
    ----------
    sought : Signal
        Carries the time that was clicked, in seconds.
    """

    sought = Signal(float)

    def __init__(self) -> None:
        super().__init__("Timeline of cues, probabilities and commands", "Seconds")
        rows = [(_CUE_ROW, "Cue"), (1, "100%"), (0.5, "50%"), (0, "0%"), (_COMMAND_ROW, "Command")]
        self.getAxis("left").setTicks([rows])
        self.setYRange(_COMMAND_ROW - 0.15, _CUE_ROW + 0.15, padding=0)
        self.scene().sigMouseClicked.connect(self._clicked)
        self._head = pg.InfiniteLine(pen=pg.mkPen(colours().text, width=2))

    def _clicked(self, event: pg.GraphicsScene) -> None:
        self.sought.emit(self.getPlotItem().vb.mapSceneToView(event.scenePos()).x())

    def show_time(self, time_s: float) -> None:
        """Move the play head."""
        self._head.setValue(time_s)

    def show_page(self, timeline: Timeline, paradigm: Paradigm, span_s: tuple[float, float]) -> None:
        """Draw the part of a recording between two times."""
        self.clear()
        for span in timeline.spans:
            if span.label != REST and span.end_s > span_s[0] and span.onset_s < span_s[1]:
                self._draw_cue(paradigm.task(span.label), span.onset_s, span.end_s)
        decisions = timeline.decisions
        page = slice(*np.searchsorted(decisions.times_s, span_s))
        times_s = decisions.times_s[page]
        for index, task in enumerate(paradigm.tasks):
            pen = pg.mkPen(task.colour, width=2, style=_LINE_STYLES[index % len(_LINE_STYLES)])
            self.plot(times_s, decisions.probabilities[page, index], pen=pen, antialias=True)
            held = decisions.commands[page] == index
            self.plot(times_s, np.full(len(times_s), _COMMAND_ROW), connect=held, pen=pg.mkPen(task.colour, width=4))
            self._draw_symbols(task, times_s[held & decisions.starts[page]].tolist(), _COMMAND_ROW)
        self.addItem(self._head)
        self.setXRange(*span_s, padding=0)

    def _draw_cue(self, task: Task, start_s: float, end_s: float) -> None:
        shade = pg.mkColor(task.colour)
        shade.setAlpha(40)
        band = QGraphicsRectItem(start_s, 0, end_s - start_s, _CUE_ROW + 0.15)
        band.setBrush(shade)
        band.setPen(pg.mkPen(None))
        self.addItem(band)
        self._draw_symbols(task, [(start_s + end_s) / 2], _CUE_ROW)

    def _draw_symbols(self, task: Task, times_s: list[float], row: float) -> None:
        shape = QPainterPath()
        shape.addPolygon(symbol_outline(task, QPointF(), 0.32))
        rows = [row] * len(times_s)
        self.addItem(pg.ScatterPlotItem(times_s, rows, symbol=shape, size=15, brush=task.colour, pen=None))
