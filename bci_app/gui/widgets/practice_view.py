"""The field of a practice round."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from bci_app.acquisition.markers import REST
from bci_app.calibration.paradigm import Paradigm
from bci_app.gui.cues import practice_words
from bci_app.gui.theme import colours
from bci_app.gui.widgets.cue_view import equally_bright
from bci_app.gui.widgets.drawing import LEFT, RIGHT, Drawing, draw_symbol, ink, write_fitted, write_message
from bci_app.live.practice import TARGET_RADIUS, PracticeState

# In the field's units, in which a target's place is 1 from the centre.
_CURSOR_RADIUS = 0.07
_FIELD_WIDTH = 2.6


class PracticeView(Drawing):
    """The cursor and the targets, between a line of score and a line of instruction.

    Attributes
    ----------
    state : PracticeState or None
    """

    def __init__(self) -> None:
        super().__init__("Practice", (280, 220))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._paradigm = Paradigm(())
        self._waiting = ""
        self.state: PracticeState | None = None

    def show_state(self, state: PracticeState | None, paradigm: Paradigm, waiting: str) -> None:
        """Draw a moment of a round. With no state, `waiting` says why."""
        self.state = state
        self._paradigm = paradigm
        self._waiting = waiting
        self.setAccessibleDescription(". ".join(practice_words(state, paradigm)) if state else waiting)
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        """Paint the score, the field and the instruction."""
        theme = colours()
        painter.fillRect(area, theme.card)
        unit = min(area.width() / 1.3, area.height()) / 100
        if (state := self.state) is None:
            write_message(painter, area, self._waiting)
            return
        top = QRectF(0, 0, area.width(), 7 * unit)
        write_fitted(
            painter,
            top,
            f"Round {state.round} of {state.round_count}, level {state.level}",
            3.4 * unit,
            theme.muted,
            LEFT,
        )
        if state.attempts:
            write_fitted(painter, top, f"{state.hits} of {state.attempts} hit", 3.4 * unit, theme.muted, RIGHT)
        self._draw_field(painter, area.adjusted(0, 7 * unit, 0, -19 * unit), state)
        colour = theme.good if state.target is None and state.last_hit else theme.text
        title, hint = practice_words(state, self._paradigm)
        title_line = QRectF(0, area.bottom() - 19 * unit, area.width(), 10 * unit)
        write_fitted(painter, title_line, title, 6 * unit, colour, bold=True)
        write_fitted(painter, QRectF(0, title_line.bottom(), area.width(), 8 * unit), hint, 3.4 * unit)

    def _draw_field(self, painter: QPainter, area: QRectF, state: PracticeState) -> None:
        theme = colours()
        is_tall = any(y for _, y in state.places.values())
        # A wide field is kept narrower than the screen, so that following the cursor moves the eyes little.
        scale = min(area.width(), area.height() * (1 if is_tall else 1.5)) / _FIELD_WIDTH

        def at(place: tuple[float, float]) -> QPointF:
            return area.center() + QPointF(place[0], -place[1]) * scale

        radius = TARGET_RADIUS * scale
        ink(painter, None, theme.line, 2)
        for place in state.places.values():
            painter.drawLine(at((0, 0)), at(place))
        # At rest a target is lit as well, so that rest gives the eyes as much to look at as imagery does.
        lit = state.target or REST
        places = {REST: (0.0, 0.0)} | state.places if lit == REST else state.places
        for name, place in places.items():
            task = self._paradigm.task(name)
            wanted = name == lit
            ink(painter, equally_bright(task.colour) if wanted else theme.card, None if wanted else theme.line, 2)
            painter.drawEllipse(at(place), radius, radius)
            draw_symbol(painter, task, at(place), 0.42 * radius, theme.card if wanted else theme.line)
            if wanted:
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.setPen(QPen(equally_bright(task.colour), 0.1 * radius, c=Qt.PenCapStyle.RoundCap))
                clock = QRectF(at(place) - QPointF(1.2, 1.2) * radius, at(place) + QPointF(1.2, 1.2) * radius)
                painter.drawArc(clock, 90 * 16, round(360 * 16 * state.time_left))
        ink(painter, theme.text, theme.card, 2)
        painter.drawEllipse(at(state.cursor), _CURSOR_RADIUS * scale, _CURSOR_RADIUS * scale)
