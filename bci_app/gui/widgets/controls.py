"""Small widgets in the house style. Each has an accessible name, and shows users' text as plain text."""

from collections.abc import Callable, Iterable
from typing import TypeVar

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
    QProgressBar,
    QPushButton,
    QSlider,
    QVBoxLayout,
    QWidget,
)

W = TypeVar("W", bound=QWidget)
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # a pair has a stretch factor; None is free space


def named(widget: W, name: str) -> W:
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", kind: str = "", *, wrap: bool = True) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("kind", kind)
    return made


def say(target: QLabel, text: str) -> None:
    """Show a label only while it has something to say."""
    target.setText(text)
    target.setVisible(bool(text))


def button(text: str, action: Callable[[], object], kind: str = "") -> QPushButton:
    made = named(QPushButton(text), text)
    made.setProperty("kind", kind)
    made.setAutoDefault(True)  # so that Enter presses it
    made.clicked.connect(lambda: action())
    return made


def retitle(target: QPushButton, text: str) -> None:
    named(target, text).setText(text)


def checkbox(text: str, *, checked: bool = False) -> QCheckBox:
    made = named(QCheckBox(text), text)
    made.setChecked(checked)
    return made


def text_field(name: str, text: str = "", hint: str = "") -> QLineEdit:
    return named(QLineEdit(text, placeholderText=hint), name)


def choice(name: str, options: Iterable[str] = ()) -> QComboBox:
    made = named(QComboBox(minimumContentsLength=8), name)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.addItems(list(options))
    return made


def slider(name: str, maximum: int, step: int, page: int) -> QSlider:
    made = named(QSlider(Qt.Orientation.Horizontal), name)
    made.setMaximum(maximum)
    made.setSingleStep(step)
    made.setPageStep(page)
    return made


def progress_bar(name: str) -> QProgressBar:
    return named(QProgressBar(maximum=1000, textVisible=False), name)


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
    return _filled(QHBoxLayout(), items, spacing)


def column(*items: Item, spacing: int = 12) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, spacing)


def panel(layout: QLayout, kind: str = "", *, margin: int = 0, width: int | None = None) -> QFrame:
    frame = QFrame()
    frame.setProperty("kind", kind)
    layout.setContentsMargins(margin, margin, margin, margin)
    frame.setLayout(layout)
    if width:
        frame.setFixedWidth(width)
    return frame


def card(title: str, *items: Item, width: int | None = None) -> QFrame:
    heading = [label(title, "heading")] if title else []
    return panel(column(*heading, *items, spacing=8), "card", margin=14, width=width)
