"""Painting Talk's tiles. They stay where they are; only their colours and symbols change."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from bci_app.calibration.paradigm import Paradigm, Task
from bci_app.gui.theme import colours
from bci_app.gui.widgets.drawing import draw_symbol, ink, write_fitted
from bci_app.live.choosing import RoundCue
from bci_app.live.choosing_rounds import Phase
from bci_app.live.talking_boards import Board, Page, Tile

# Dark enough to read on every class's colour, in both themes.
_ON_COLOUR = "#10141B"
_TINT = 0.14
# Under yes and no, the way back needs little room.
_BACK_ROW_HEIGHT = 0.3


def tile_areas(board: Board, area: QRectF) -> dict[Tile, QRectF]:
    """Return where each tile lies when the board fills `area`."""
    heights = [1.0, _BACK_ROW_HEIGHT] if board.page is Page.YES_NO else [1.0] * len(board.rows)
    margin = area.height() / 220
    areas = {}
    top = area.top()
    for tiles, share in zip(board.rows, heights, strict=True):
        height = area.height() * share / sum(heights)
        width = area.width() / len(tiles)
        for place, tile in enumerate(tiles):
            if tile:
                cell = QRectF(area.left() + place * width, top, width, height)
                areas[tile] = cell.adjusted(margin, margin, -margin, -margin)
        top += height
    return areas


def draw_board(painter: QPainter, area: QRectF, board: Board, cue: RoundCue | None, paradigm: Paradigm | None) -> None:
    """Paint every tile: plain while no round is on, outlined in its class's colour to look, and filled to imagine."""
    tasks: dict[Tile, Task] = {}
    if cue and paradigm and cue.phase is not Phase.WAITING:
        tasks = {tile: paradigm.task(label) for label, group in cue.groups.items() for tile in group}
    is_now = cue is not None and cue.phase is Phase.IMAGINING
    for tile, place in tile_areas(board, area).items():
        _draw_tile(painter, place, tile.title, tasks.get(tile), is_now)


def _draw_tile(painter: QPainter, area: QRectF, title: str, task: Task | None, is_now: bool) -> None:
    short_side = min(area.width(), area.height())
    outline = max(2.0, short_side / 60)
    if task is None:
        ink(painter, colours().window, colours().line)
    else:
        fill = QColor(task.colour)
        fill.setAlphaF(1.0 if is_now else _TINT)
        ink(painter, fill, task.colour, outline)
    radius = min(14, short_side / 8)
    painter.drawRoundedRect(area.adjusted(outline / 2, outline / 2, -outline / 2, -outline / 2), radius, radius)

    # The symbol goes beside the text in a flat tile, and under it in any other. Its room is kept when it is absent.
    inner = area.adjusted(short_side * 0.06, short_side * 0.04, -short_side * 0.06, -short_side * 0.04)
    if area.width() > 2.2 * area.height():
        symbol_size = short_side * 0.15
        symbol_at = QPointF(inner.left() + 1.9 * symbol_size, inner.center().y())
        text_area = inner.adjusted(3.8 * symbol_size, 0, 0, 0)
    else:
        symbol_size = short_side * 0.105
        symbol_at = QPointF(inner.center().x(), inner.top() + inner.height() * 0.79)
        text_area = inner.adjusted(0, 0, 0, -inner.height() * 0.38)
    if task:
        draw_symbol(painter, task, symbol_at, symbol_size, _ON_COLOUR if is_now else None)
    colour = _ON_COLOUR if task and is_now else colours().text if task else colours().muted
    # Titles of one kind get one size, unless they must shrink to fit: letters and yes, words, and phrases.
    widths_in_tile = 2.6 if len(title) <= 3 else 9.5 if title.count(" ") > 2 or title[-1] in ".?!" else 7
    size = min(short_side * 0.48, area.width() / widths_in_tile)
    write_fitted(painter, text_area, title, size, colour, bold=True)
