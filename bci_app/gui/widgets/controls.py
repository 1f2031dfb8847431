"""Small widgets in the house style. Each has an accessible name, and shows users' text as plain text."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListWidget,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSlider,
    QVBoxLayout,
    QWidget,
)

# A part of a row or column. A pair adds a stretch factor, and None is free space.
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None

_PROGRESS_STEPS = 1000


def named[W: QWidget](widget: W, name: str) -> W:
    """Give a widget the name that screen readers speak, and return it."""
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", kind: str = "", *, wrap: bool = True) -> QLabel:
    """Make a plain-text label. `kind` is a style of the theme: title, heading, figure, muted, warning and others."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("kind", kind)
    return made


def say(target: QLabel, text: str) -> None:
    """Show a label only while it has something to say."""
    target.setText(text)
    target.setVisible(bool(text))


def button(text: str, action: Callable[[], object], kind: str = "") -> QPushButton:
    """Make a button that calls `action`. `kind` picks a style of the theme: primary, stop or tab."""
    made = named(QPushButton(_literal(text)), text)
    made.setProperty("kind", kind)
    made.setAutoDefault(True)  # so that Enter presses it
    made.clicked.connect(lambda: action())
    return made


def retitle(target: QPushButton, text: str) -> None:
    """Change a button's text, and its spoken name with it."""
    named(target, text).setText(_literal(text))


def restyle(target: QWidget, kind: str) -> None:
    """Give a widget another of the theme's styles."""
    if target.property("kind") != kind:
        target.setProperty("kind", kind)
        target.style().unpolish(target)
        target.style().polish(target)


def _literal(text: str) -> str:
    """Qt takes a button's single ampersand for the mark of a shortcut."""
    return text.replace("&", "&&")


def checkbox(text: str, *, checked: bool = False) -> QCheckBox:
    """Make a box to tick."""
    made = named(QCheckBox(_literal(text)), text)
    made.setChecked(checked)
    return made


def text_field(name: str, text: str = "", hint: str = "") -> QLineEdit:
    """Make a one-line field. `name` is for screen readers, and `hint` shows while it is empty."""
    return named(QLineEdit(text, placeholderText=hint), name)


def choice(name: str, options: Iterable[str] = ()) -> QComboBox:
    """Make a drop-down list whose width does not follow its longest option."""
    made = named(QComboBox(minimumContentsLength=8), name)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.addItems(list(options))
    return made


def listing(name: str) -> QListWidget:
    """Make a list whose long lines wrap."""
    made = named(QListWidget(), name)
    made.setWordWrap(True)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return made


def slider(name: str, maximum: int, step: int, page: int) -> QSlider:
    """Make a slider from 0 to `maximum`. Arrow keys move it by `step`, and page keys by `page`."""
    made = named(QSlider(Qt.Orientation.Horizontal), name)
    made.setMaximum(maximum)
    made.setSingleStep(step)
    made.setPageStep(page)
    return made


def progress_bar(name: str) -> QProgressBar:
    """Make a thin bar; set it with `show_progress`."""
    return named(QProgressBar(maximum=_PROGRESS_STEPS, textVisible=False), name)


def show_progress(bar: QProgressBar, done: float | None) -> None:
    """Fill a bar to `done`, from 0 to 1. None shows activity of unknown length."""
    bar.setMaximum(0 if done is None else _PROGRESS_STEPS)
    bar.setValue(round(_PROGRESS_STEPS * (done or 0)))


def scrolling(layout: QLayout) -> QScrollArea:
    """Hold a layout whose size depends on data and fonts, so that it cannot push the window off a small screen."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    content = panel(layout)
    area.setWidget(content)
    content.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    return area


def _filled(layout: QBoxLayout, items: Iterable[Item], spacing: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(0, 0, 0, 0)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, stretch)
        else:
            layout.addLayout(part, stretch)
    return layout


def row(*items: Item, spacing: int = 12) -> QBoxLayout:
    """Lay items out from left to right. See `Item`."""
    return _filled(QHBoxLayout(), items, spacing)


def column(*items: Item, spacing: int = 12) -> QBoxLayout:
    """Lay items out from top to bottom. See `Item`."""
    return _filled(QVBoxLayout(), items, spacing)


def panel(layout: QLayout, kind: str = "", *, margin: int = 0, width: int | None = None) -> QFrame:
    """Turn a layout into a widget. `kind` picks a style of the theme: card, alert or sidebar."""
    frame = QFrame()
    frame.setProperty("kind", kind)
    layout.setContentsMargins(margin, margin, margin, margin)
    frame.setLayout(layout)
    if width:
        frame.setFixedWidth(width)
    return frame


def card(title: str, *items: Item, width: int | None = None) -> QFrame:
    """Make a framed column under a heading, which may be empty."""
    heading = [label(title, "heading")] if title else []
    return panel(column(*heading, *items, spacing=8), "card", margin=14, width=width)
