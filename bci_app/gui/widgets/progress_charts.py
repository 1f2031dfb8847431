"""A person's progress, day by day."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from bci_app.gui.widgets.controls import card, row
from bci_app.gui.widgets.score_plots import DailyPlot
from bci_app.live.progress import Day


class ProgressCharts(QWidget):
    """Each day's own accuracy, beside its speed in practice. It is hidden while there are no days."""

    def __init__(self) -> None:
        super().__init__()
        self.accuracy = DailyPlot("Accuracy on each day", 100, "%")
        self.speed = DailyPlot("Bits a minute on each day")
        accuracy = card("Trials right, day by day", (self.accuracy, 1))
        speed = card("Bits a minute in practice", (self.speed, 1))
        self.setLayout(row((accuracy, 1), (speed, 1)))

    def show_days(self, days: Sequence[Day]) -> None:
        """Draw these days, the oldest first."""
        self.setVisible(bool(days))
        dates = [day.date for day in days]
        self.accuracy.show_days(dates, [100 * day.accuracy for day in days])
        self.speed.show_days(dates, [day.bits_per_minute for day in days])
