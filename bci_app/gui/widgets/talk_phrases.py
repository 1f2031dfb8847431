"""The dialog in which a person's phrases are edited."""

from pathlib import Path

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from bci_app.control.phrases import MAX_PHRASES, load_phrases, save_phrases
from bci_app.errors import BciError
from bci_app.gui.widgets.controls import button, column, label, named, row, say


class PhraseEditor(QDialog):
    """Edits the file of phrases. It stays open, with the text, for as long as that cannot be saved.

    Parameters
    ----------
    parent : QWidget
    path : Path
    """

    def __init__(self, parent: QWidget, path: Path) -> None:
        phrases = load_phrases(path)
        super().__init__(parent)
        self.setWindowTitle("Phrases")
        self._path = path
        self.text = named(QPlainTextEdit("\n".join(phrases)), "Phrases, one on each line")
        self.text.setTabChangesFocus(True)
        self.problem = label(kind="warning")
        self.save_button = button("Save", self._save, "primary")
        hint = label(f"One phrase on each line, in any language. Up to {MAX_PHRASES}; fewer are quicker.", "muted")
        layout = column(hint, (self.text, 1), self.problem, row(None, button("Cancel", self.reject), self.save_button))
        layout.setContentsMargins(16, 16, 16, 16)
        self.setLayout(layout)
        self.problem.hide()
        self.resize(520, 480)

    def _save(self) -> None:
        try:
            save_phrases(self._path, self.text.toPlainText())
        except BciError as error:
            say(self.problem, str(error))
        else:
            self.accept()
