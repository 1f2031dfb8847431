"""Light and dark colours, and the style sheet made from them."""

from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Theme:
    """The window's colours, each as ``#RRGGBB``. The classes' own colours belong to their `Task`."""

    window: str
    card: str
    line: str
    text: str
    muted: str
    accent: str
    good: str
    warning: str
    danger: str


LIGHT = Theme("#F2F4F8", "#FFFFFF", "#D5DAE3", "#1C2330", "#5A6475", "#2458C6", "#00795A", "#9A5B00", "#B92D1E")
DARK = Theme("#14171D", "#1E232C", "#39414F", "#E8EBF0", "#A3ACBA", "#7AA7FF", "#43C59E", "#F0B04A", "#FF8577")
_active = [LIGHT]


def colours() -> Theme:
    """Return the theme in use."""
    return _active[0]


def apply_theme(application: QApplication, theme: Theme) -> None:
    """Colour the whole program. Call it before making widgets: plots take their colours once."""
    _active[0] = theme
    application.setStyle("Fusion")
    application.setPalette(_palette(theme))
    application.setStyleSheet(_style_sheet(theme))
    pg.setConfigOptions(background=theme.card, foreground=theme.muted, imageAxisOrder="row-major")


def _palette(theme: Theme) -> QPalette:
    palette = QPalette(QColor(theme.card), QColor(theme.window))
    role = QPalette.ColorRole
    roles_by_colour = {
        theme.text: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        theme.card: (role.Base, role.HighlightedText, role.ToolTipBase),
        theme.accent: (role.Highlight, role.Accent),
        theme.muted: (role.PlaceholderText,),
    }
    for colour, roles in roles_by_colour.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.muted))
    return palette


def _style_sheet(t: Theme) -> str:
    return f"""
        QWidget {{ font-size: 13px; }}
        QFrame[kind=card] {{ background: {t.card}; border: 1px solid {t.line}; border-radius: 10px; }}
        QFrame[kind=alert] {{ background: {t.card}; border: 2px solid {t.danger}; border-radius: 10px; }}
        QFrame[kind=sidebar] {{ background: {t.card}; border-right: 1px solid {t.line}; }}
        QFrame[kind=stage] {{ background: {t.card}; }}
        QLabel[kind=title] {{ font-size: 22px; font-weight: 600; }}
        QLabel[kind=heading] {{ font-size: 14px; font-weight: 600; }}
        QLabel[kind=step] {{ font-size: 18px; font-weight: 600; color: {t.accent}; }}
        QLabel[kind=reading] {{ font-size: 16px; }}
        QLabel[kind=figure] {{ font-size: 24px; font-weight: 600; }}
        QLabel[kind=banner] {{
            background: {t.warning}; color: {t.card}; font-size: 18px; font-weight: 600;
            border-radius: 7px; padding: 8px;
        }}
        QLabel[kind=muted] {{ color: {t.muted}; }}
        QLabel[kind=warning] {{ color: {t.warning}; font-weight: 600; }}
        QPushButton {{ background: {t.card}; border: 1px solid {t.line}; border-radius: 7px; padding: 7px 14px; }}
        QPushButton:hover {{ border-color: {t.accent}; }}
        QPushButton[kind=primary] {{ background: {t.accent}; color: {t.card}; font-weight: 600; padding: 9px 18px; }}
        QPushButton[kind=stop] {{
            background: {t.danger}; color: {t.card}; font-size: 19px; font-weight: 700; padding: 18px 6px;
        }}
        QPushButton[kind=tab] {{ border: 2px solid transparent; text-align: left; padding: 10px; font-size: 14px; }}
        QPushButton[kind=tab]:checked {{ background: {t.window}; color: {t.accent}; font-weight: 600; }}
        QPushButton:focus, QPushButton[kind]:focus {{ border: 2px solid {t.text}; }}
        QPushButton:disabled, QPushButton[kind]:disabled {{ background: {t.window}; color: {t.muted}; }}
        QLineEdit {{ background: {t.card}; border: 1px solid {t.line}; border-radius: 6px; padding: 5px; }}
        QLineEdit:focus {{ border-color: {t.accent}; }}
        QCheckBox::indicator:unchecked {{ border: 1px solid {t.muted}; border-radius: 2px; width: 12px; height: 12px; }}
        QCheckBox:focus {{ color: {t.accent}; text-decoration: underline; }}
        QComboBox {{ min-height: 26px; }}
        QListWidget, QTableWidget {{ border: 1px solid {t.line}; border-radius: 6px; }}
        QListWidget::item {{ padding: 7px; border: 2px solid transparent; }}
        QListWidget::item:selected {{ background: {t.accent}; color: {t.card}; }}
        QListWidget::item:focus {{ border-color: {t.text}; }}
        QListWidget {{ outline: none; }}
        QProgressBar {{ background: {t.line}; border: none; border-radius: 4px; max-height: 8px; }}
        QProgressBar::chunk {{ background: {t.accent}; border-radius: 4px; }}
    """
