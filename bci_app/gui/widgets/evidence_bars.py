"""How near each class is to giving its command."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from bci_app.calibration.paradigm import Task
from bci_app.calibration.profiles.profile import Profile
from bci_app.control.controller import Decision
from bci_app.gui.theme import colours
from bci_app.gui.widgets.drawing import LEFT, RIGHT, Drawing, around, draw_symbol, ink, write, write_fitted

_ROW_PX = 26
_CAPTION_PX = 18
_NAME_PX = 116
_NUMBER_PX = 46


class EvidenceBars(Drawing):
    """One bar a class, crossed by the threshold at which a command starts.

    A bar shows the very number that is compared with the threshold, so a full bar never goes with "Rest".

    Attributes
    ----------
    evidence : dict of str to float
        What is shown for each class, from 0 to 1.
    threshold : float
    """

    def __init__(self) -> None:
        super().__init__("Evidence for each command", (240, 2 * _ROW_PX + _CAPTION_PX))
        self._tasks: tuple[Task, ...] = ()
        self.evidence: dict[str, float] = {}
        self.threshold = 0.0

    def show_profile(self, profile: Profile | None) -> None:
        """Show empty bars for a profile's classes, and its threshold."""
        self._tasks = profile.paradigm.tasks if profile else ()
        self.threshold = profile.thresholds.start if profile else 0.0
        self.setFixedHeight(max(1, len(self._tasks)) * _ROW_PX + _CAPTION_PX)
        self.show_decision(None)
        self.update()

    def show_decision(self, decision: Decision | None) -> None:
        """Fill the bars. With no decision, or a bad signal, they are empty."""
        evidence = {task.name: 0.0 for task in self._tasks}
        if decision and decision.signal == "ok" and decision.evidence.keys() == evidence.keys():
            evidence = decision.evidence
        if evidence != self.evidence:
            self.evidence = evidence
            self.setAccessibleDescription(", ".join(f"{task.title} {evidence[task.name]:.0%}" for task in self._tasks))
            self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        """Paint the bars, and the threshold across them."""
        if not self._tasks:
            return
        theme = colours()
        length = area.width() - _NAME_PX - _NUMBER_PX
        for index, task in enumerate(self._tasks):
            top = index * _ROW_PX
            share = self.evidence[task.name]
            draw_symbol(painter, task, QPointF(8, top + _ROW_PX / 2), 4.5)
            write_fitted(painter, QRectF(20, top, _NAME_PX - 24, _ROW_PX), task.title, align=LEFT)
            for colour, part in ((theme.line, 1.0), (task.colour, share)):
                ink(painter, colour)
                painter.drawRoundedRect(QRectF(_NAME_PX, top + 6, length * part, _ROW_PX - 12), 4, 4)
            write(painter, QRectF(area.width() - _NUMBER_PX, top, _NUMBER_PX, _ROW_PX), f"{share:.0%}", align=RIGHT)
        x = _NAME_PX + length * self.threshold
        bottom = len(self._tasks) * _ROW_PX
        ink(painter, None, theme.text, 2)
        painter.drawLine(QPointF(x, 2), QPointF(x, bottom))
        caption = around(QPointF(min(x, area.width() - 75), bottom + _CAPTION_PX / 2), 150, _CAPTION_PX)
        write_fitted(painter, caption, "a command starts here", 11, theme.muted)
