"""The base of the widgets that pyqtgraph draws."""

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy


class Plot(pg.PlotWidget):
    """A plot with fixed axes, which the mouse can neither drag nor zoom.

    Parameters
    ----------
    name : str
        What screen readers call it.
    x_label : str
        The text under the horizontal axis, which may be empty.
    """

    def __init__(self, name: str, x_label: str) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        if x_label:
            self.setLabel("bottom", x_label)
        self.setMinimumHeight(100)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.getPlotItem().disableAutoRange()
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(maxTickLevel=0)
