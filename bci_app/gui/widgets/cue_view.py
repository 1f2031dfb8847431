"""The cue that the person follows."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter

from bci_app.acquisition.markers import REST, spoken
from bci_app.calibration.protocol import Step
from bci_app.gui.theme import colours
from bci_app.gui.widgets.drawing import Drawing, around, arrow, ink, write
from bci_app.palette import COLOURS

_FEELINGS = {
    "left_hand": "Feel it squeezing a ball, again and again.",
    "right_hand": "Feel it squeezing a ball, again and again.",
    "both_hands": "Feel both squeezing a ball, again and again.",
    "feet": "Feel your toes curling, again and again.",
    "tongue": "Feel it pressing the roof of your mouth.",
}
_LONG_REST_S = 10


class CueView(Drawing):
    """The cue stays in the middle of the screen, so that the eyes have no reason to move."""

    painted = Signal()

    def __init__(self) -> None:
        super().__init__("Cue", (320, 260))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._state: tuple[Step | None, float, str, float | None] = (None, 0.0, "", None)

    def show_step(self, step: Step | None, done: float, message: str, feedback: float | None) -> None:
        """A `message` takes the cue's place. `feedback` is the cued class's probability."""
        self._state = step, done, message, feedback
        self.setAccessibleDescription(message or (spoken(step.label) if step else ""))
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        (step, done, message, feedback), theme = self._state, colours()
        painter.fillRect(area, theme.card)
        unit = min(area.width() / 1.3, area.height()) / 100
        centre = area.center() - QPointF(0, 10 * unit)
        if message or step is None:
            write(painter, area, message, 5 * unit, theme.muted)
            return
        if step.label == REST:
            ink(painter, theme.muted)
            painter.drawRoundedRect(around(centre, 16 * unit, 1.6 * unit), 2, 2)
            painter.drawRoundedRect(around(centre, 1.6 * unit, 16 * unit), 2, 2)
            long = step.duration_s >= _LONG_REST_S
            title, hint = "Rest", "Eyes open, on the cross. Let your mind wander." * long
            share = done if long else None
        else:
            ink(painter, COLOURS[step.label])
            painter.drawPolygon(arrow(step.label, centre, 21 * unit))
            title, hint, share = spoken(step.label).capitalize(), _FEELINGS[step.label], feedback
        write(painter, around(centre + QPointF(0, 29 * unit), area.width(), 12 * unit), title, 7 * unit, bold=True)
        write(painter, around(centre + QPointF(0, 38 * unit), area.width(), 10 * unit), hint, 3.4 * unit, theme.muted)
        if share is not None:
            bar = around(centre + QPointF(0, 47 * unit), 60 * unit, 2.2 * unit)
            for colour, part in ((theme.line, 1.0), (COLOURS.get(step.label, theme.muted), share)):
                ink(painter, colour)
                painter.drawRoundedRect(QRectF(bar.x(), bar.y(), bar.width() * part, bar.height()), unit, unit)
        self.painted.emit()
