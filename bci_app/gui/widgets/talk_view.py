"""What the person who talks looks at: their words, the board or the wake-up cue, and what to do now."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from bci_app.calibration.paradigm import Paradigm
from bci_app.gui.theme import colours
from bci_app.gui.widgets.drawing import LEFT, RIGHT, Drawing, draw_symbol, ink, write, write_fitted
from bci_app.gui.widgets.talk_tiles import draw_board
from bci_app.live.choosing_rounds import Phase
from bci_app.live.talking import TalkState, WakeRound
from bci_app.live.talking_boards import Page, menu_board

# The parts from top to bottom, as shares of the height.
_CAPTION_HEIGHT = 0.06
_WORDS_HEIGHT = 0.12
_PROMPT_HEIGHT = 0.065
_FOOT_HEIGHT = 0.06

_SIGNAL_PROMPTS = {
    "settling": "Rest a moment while the signal settles.",
    "missing": "Paused: no signal is arriving.",
    "late": "Paused: catching up with the signal.",
    "flat": "Paused: an electrode is flat or loose.",
    "noisy": "Paused: the signal is too noisy.",
    "off scalp": "Paused: the headset seems to be off.",
}


def prompt_for(state: TalkState) -> str:
    """Return the sentence that says what to do now."""
    if state.signal != "ok":
        return _SIGNAL_PROMPTS.get(state.signal, f"Paused: the signal is {state.signal}.")
    if state.cue is None:
        return "Asleep. To wake Talk, follow the cues until the bar is full."
    if state.cue.phase is Phase.IMAGINING:
        return "Now: do what the symbol on your choice says."
    return "Relax, and find your choice." if state.cue.number == 1 else "Relax. See which symbol your choice has now."


class TalkView(Drawing):
    """Paints a `TalkState`, in type that grows with the widget.

    Attributes
    ----------
    state : TalkState or None
        What is on show.
    """

    def __init__(self) -> None:
        super().__init__("Talk board", (480, 340))
        # It holds the focus while Talk types, so that the keys press none of this window's buttons.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.state: TalkState | None = None
        self._paradigm: Paradigm | None = None
        self._idle_prompt = ""

    def show_state(self, state: TalkState | None, paradigm: Paradigm | None, idle_prompt: str = "") -> None:
        """Show a running Talk or, with no state, a plain menu under `idle_prompt`."""
        if (state, paradigm, idle_prompt) != (self.state, self._paradigm, self._idle_prompt):
            self.state = state
            self._paradigm = paradigm
            self._idle_prompt = idle_prompt
            self.setAccessibleDescription(" ".join([*_headline(state), prompt_for(state)]) if state else idle_prompt)
            self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        """Paint the parts. Each keeps its place whatever the others hold."""
        board_height = 1 - _CAPTION_HEIGHT - _WORDS_HEIGHT - _PROMPT_HEIGHT - _FOOT_HEIGHT
        caption, words, prompt, board, foot = _stacked(
            area, _CAPTION_HEIGHT, _WORDS_HEIGHT, _PROMPT_HEIGHT, board_height, _FOOT_HEIGHT
        )
        state = self.state
        if state is None or self._paradigm is None:
            write_fitted(painter, caption.united(prompt), self._idle_prompt, words.height() * 0.28, colours().muted)
            draw_board(painter, board, menu_board(), None, None)
            return
        _draw_words(painter, caption, words, state)
        colour = colours().text if state.signal == "ok" else colours().warning
        write_fitted(
            painter, prompt, prompt_for(state), prompt.height() * 0.52, colour, LEFT, bold=state.signal != "ok"
        )
        if state.waking:
            _draw_wake_cue(painter, board, state.waking, self._paradigm)
            _draw_foot(painter, foot, self._paradigm, "Waking", state.waking.progress)
        elif state.cue:
            draw_board(painter, board, state.board, state.cue, self._paradigm)
            _draw_foot(painter, foot, self._paradigm, "How sure", state.cue.progress)
            countdown = _columns(prompt, 0.8, 0.2)[1]
            if state.cue.phase is Phase.LOOKING:
                _draw_bar(painter, countdown, state.cue.time_left, colours().muted)


def _headline(state: TalkState) -> tuple[str, str]:
    """Return the small line and the large line at the top."""
    if state.board.page is Page.QUESTION:
        return "Question", state.question or "Yes or no?"
    if state.board.page is Page.LETTERS:
        return "Your message", state.message
    if state.question and not state.said:
        return state.question, "No answer"
    return state.question or ("You said" if state.said else state.board.page), state.said


def _draw_words(painter: QPainter, caption: QRectF, words: QRectF, state: TalkState) -> None:
    small, large = _headline(state)
    left, right = _columns(caption, 0.55, 0.45) if state.notice else (caption, caption)
    write_fitted(painter, left, small, caption.height() * 0.62, colours().muted, LEFT)
    write_fitted(painter, right, state.notice, caption.height() * 0.62, colours().warning, RIGHT, bold=True)
    if state.board.page is Page.LETTERS:
        _draw_message(painter, words, state.message, state.confirmed_length)
    else:
        write_fitted(painter, words, large, words.height() * 0.75, colours().accent, LEFT, bold=True)


def _draw_message(painter: QPainter, area: QRectF, message: str, confirmed_length: int) -> None:
    """Paint the message on one line with a caret, scrolled to its end. What is not confirmed is underlined."""
    ink(painter, colours().window, colours().line)
    painter.drawRoundedRect(area, 10, 10)
    inner = area.adjusted(area.height() * 0.2, 0, -area.height() * 0.2, 0)
    size = area.height() * 0.6
    write(painter, inner, "", size)  # chooses the font that is measured below
    shown = message.replace("\n", "¶")
    metrics = painter.fontMetrics()
    start = inner.left() - max(0.0, metrics.horizontalAdvance(shown) - inner.width())
    baseline = inner.center().y() + (metrics.ascent() - metrics.descent()) / 2
    painter.save()
    painter.setClipRect(inner)
    painter.drawText(QPointF(start, baseline), shown[:confirmed_length])
    painter.setPen(QColor(colours().accent))
    font = painter.font()
    font.setUnderline(True)
    painter.setFont(font)
    painter.drawText(
        QPointF(start + metrics.horizontalAdvance(shown[:confirmed_length]), baseline), shown[confirmed_length:]
    )
    painter.restore()
    ink(painter, colours().text)
    painter.drawRect(
        QRectF(start + metrics.horizontalAdvance(shown) + 2, inner.center().y() - size / 2, size / 16, size)
    )


def _draw_wake_cue(painter: QPainter, area: QRectF, waking: WakeRound, paradigm: Paradigm) -> None:
    ink(painter, colours().window, colours().line)
    painter.drawRoundedRect(area, 14, 14)
    _, symbol, title, instruction, _ = _stacked(area, 0.08, 0.52, 0.18, 0.12, 0.1)
    if waking.label is None:
        write(painter, symbol, "+", symbol.height() * 0.4, colours().muted)
        return
    task = paradigm.task(waking.label)
    draw_symbol(painter, task, symbol.center(), symbol.height() * 0.3)
    write_fitted(painter, title, task.title, title.height() * 0.7, bold=True)
    write_fitted(painter, instruction, task.instruction, instruction.height() * 0.5, colours().muted)


def _draw_foot(painter: QPainter, area: QRectF, paradigm: Paradigm, name: str, progress: float) -> None:
    """Paint what each symbol means, and a named bar."""
    legend, name_area, bar = _columns(area, 0.64, 0.16, 0.2)
    size = area.height() * 0.52
    shares = [1 / max(3, len(paradigm.labels))] * len(paradigm.labels)
    for label, place in zip(paradigm.labels, _columns(legend, *shares), strict=True):
        task = paradigm.task(label)
        draw_symbol(painter, task, QPointF(place.left() + size * 0.7, place.center().y()), size * 0.4)
        write_fitted(painter, place.adjusted(size * 1.6, 0, 0, 0), task.title, size, None, LEFT)
    write_fitted(painter, name_area.adjusted(0, 0, -size / 2, 0), name, size, colours().muted, RIGHT)
    _draw_bar(painter, bar, progress, colours().good)


def _draw_bar(painter: QPainter, area: QRectF, share: float, colour: str) -> None:
    height = area.height() * 0.25
    for fill, width in ((colours().line, area.width()), (colour, area.width() * share)):
        ink(painter, fill)
        painter.drawRoundedRect(
            QRectF(area.left(), area.center().y() - height / 2, width, height), height / 2, height / 2
        )


def _stacked(area: QRectF, *shares: float) -> list[QRectF]:
    """Cut an area into bands, from the top."""
    tops = [area.top() + area.height() * sum(shares[:index]) for index in range(len(shares))]
    return [
        QRectF(area.left(), top, area.width(), area.height() * share) for top, share in zip(tops, shares, strict=True)
    ]


def _columns(area: QRectF, *shares: float) -> list[QRectF]:
    """Cut an area into columns, from the left."""
    lefts = [area.left() + area.width() * sum(shares[:index]) for index in range(len(shares))]
    return [
        QRectF(left, area.top(), area.width() * share, area.height()) for left, share in zip(lefts, shares, strict=True)
    ]
