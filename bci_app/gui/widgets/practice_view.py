"""The practice game's field."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from bci_app.calibration.paradigm import Paradigm
from bci_app.gui.theme import colours
from bci_app.gui.widgets.drawing import Drawing, around, ink, symbol_outline, write
from bci_app.live.practice import DIRECTIONS, TARGET_RADIUS, Practice
from bci_app.palette import COLOURS


class PracticeView(Drawing):
    def __init__(self) -> None:
        super().__init__("Practice game", (240, 180))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.game: Practice | None = None

    def draw(self, painter: QPainter, area: QRectF) -> None:
        theme, game = colours(), self.game
        if game is None:
            write(painter, area, "Start control, then steer the dot to each target.", colour=theme.muted)
            return
        tall = any(DIRECTIONS[name][1] for name in game.classes)
        scale = min(area.width(), area.height() * (1 if tall else 2)) / 2.6

        def at(x: float, y: float) -> QPointF:
            return area.center() + QPointF(x, -y) * scale

        for name in game.classes:
            place, wanted = at(*DIRECTIONS[name]), name == game.target
            ink(painter, COLOURS[name] if wanted else None, None if wanted else theme.line, 2)
            painter.drawEllipse(place, TARGET_RADIUS * scale, TARGET_RADIUS * scale)
            ink(painter, theme.card if wanted else theme.line)
            painter.drawPolygon(symbol_outline(Paradigm.of([name]).task(name), place, 0.1 * scale))
        ink(painter, theme.text, theme.card, 2)
        painter.drawEllipse(at(*game.cursor), 0.07 * scale + 3, 0.07 * scale + 3)
        if game.target is None:
            words = {None: "Get ready", True: "Hit", False: "Missed"}[game.last_hit]
            write(
                painter,
                around(at(0, 0.35), 200, 40),
                words,
                22,
                theme.good if game.last_hit else theme.muted,
                bold=True,
            )
