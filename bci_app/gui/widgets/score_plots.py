"""Scores as curves: kappa after the cue, and a person's progress over days."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from bci_app.gui.theme import colours
from bci_app.gui.widgets.plot import Plot

_MOST_DATE_LABELS = 4


class KappaPlot(Plot):
    """How well the continuous output agrees with the cue, at each moment after it."""

    def __init__(self) -> None:
        super().__init__("Kappa over time", "Seconds after the cue")
        self.getAxis("left").setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        self.getAxis("bottom").setTickSpacing(1, 1)
        guide = pg.mkPen(colours().muted, style=Qt.PenStyle.DotLine)
        self.addItem(pg.InfiniteLine(0, angle=0, pen=guide))
        self.addItem(pg.InfiniteLine(0, angle=90, pen=guide))
        self.curve = self.plot(pen=pg.mkPen(colours().accent, width=2), antialias=True)

    def show_kappa(self, course: Sequence[tuple[float, float]]) -> None:
        """Draw (seconds after the cue, kappa) points."""
        times_s, kappas = np.reshape(course, (-1, 2)).T
        self.curve.setData(times_s, kappas)
        x_range = (times_s.min(initial=-1), times_s.max(initial=5))
        self.getPlotItem().setRange(xRange=x_range, yRange=(kappas.min(initial=-0.1), 1), padding=0.06)


class DailyPlot(Plot):
    """One figure for each day of use, with the days evenly spaced.

    Parameters
    ----------
    name : str
        What screen readers call it.
    top : float or None
        The top of the scale. None follows the figures.
    unit : str
        Follows each number on the scale.
    """

    def __init__(self, name: str, top: float | None = None, unit: str = "") -> None:
        super().__init__(name, "")
        self._top = top
        self._unit = unit
        accent = colours().accent
        self.curve = self.plot(
            pen=pg.mkPen(accent, width=2), symbol="o", symbolSize=8, symbolBrush=accent, symbolPen=None, antialias=True
        )
        self.showGrid(y=True, alpha=0.2)

    def show_days(self, days: Sequence[date], values: Sequence[float | None]) -> None:
        """Draw a point for each day that has a value."""
        known = [(index, value) for index, value in enumerate(values) if value is not None]
        places, heights = np.reshape(known, (-1, 2)).T
        self.curve.setData(places, heights)
        top = self._top or 2 * np.ceil(heights.max(initial=4) / 2)
        self.getAxis("left").setTicks([[(level, f"{level:g}{self._unit}") for level in (0, top / 2, top)]])
        every = 1 + (len(days) - 1) // _MOST_DATE_LABELS
        labels = [(index, f"{day.day} {day:%b}") for index, day in enumerate(days)]
        self.getAxis("bottom").setTicks([labels[:: -max(every, 1)]])
        margin = 0.5 + 0.1 * len(days)
        x_range = (-margin, len(days) - 1 + margin)
        self.getPlotItem().setRange(xRange=x_range, yRange=(-0.08 * top, 1.08 * top), padding=0)
        self.setAccessibleDescription(", ".join(f"{days[index]}: {value:.0f}{self._unit}" for index, value in known))
