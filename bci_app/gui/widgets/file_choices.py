"""The drop-downs with which a user says what a file leaves open."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QFormLayout, QWidget

from bci_app.acquisition.channels import PRESETS
from bci_app.acquisition.files.options import ROLES
from bci_app.acquisition.files.survey import MarkerCount
from bci_app.acquisition.markers import IGNORED, MOVEMENTS, PAUSE, REST, class_in_words
from bci_app.errors import RecordingError
from bci_app.gui.widgets.controls import button, checkbox, choice, label, retitle

_AUTOMATIC = "Automatic"
_USUAL_RATES_HZ = ("125", "128", "200", "250", "256", "500", "512", "1000")
_NO_LABEL_FILE = "Choose a file…"
# More kinds than this are serial numbers or times, not classes.
_MOST_MARKERS = 40
_LONGEST_MARKER = 28


class FileChoices(QWidget):
    """The stream, marker column, variables, rate, channels and label file. A list shows only while it offers a choice.

    Attributes
    ----------
    changed : Signal
        The user changed something.
    """

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.stream = self._add_list("EEG stream")
        self.markers = self._add_list("Markers are in")
        self.variables = {role: self._add_list(f"Variable for the {role}") for role in ROLES}
        self.rate = self._add_field("Rate in Hz", _USUAL_RATES_HZ, "As the file says")
        self.channels = self._add_field("Channels", list(PRESETS), "As the file says, or C3,Cz,C4")
        self.rename = checkbox("These replace the file's own labels")
        self.rename.clicked.connect(self.changed)
        self._form.addRow("", self.rename)
        self._label_button = button(_NO_LABEL_FILE, self._ask_for_label_file)
        self._form.addRow("Labels or events table", self._label_button)
        self._label_files: list[str] = []
        self.reset()

    def reset(self) -> None:
        """Forget every choice and every offer."""
        for box in (self.stream, self.markers, *self.variables.values()):
            box.clear()
            box.addItem(_AUTOMATIC)
            self._form.setRowVisible(box, False)
        self.rate.setCurrentText("")
        self.channels.setCurrentText("")
        self.rename.setChecked(False)
        self._show_label_files([])

    def offer(self, option: str, names: Sequence[str]) -> None:
        """Add to what can be chosen for the option ``stream``, ``markers`` or ``variables``."""
        boxes = {"stream": [self.stream], "markers": [self.markers], "variables": list(self.variables.values())}
        for box in boxes.get(option, ()):
            box.addItems([name for name in names if box.findText(name) < 0])
            self._form.setRowVisible(box, box.count() > 2)

    def set_label_files(self, paths: Sequence[str]) -> None:
        """Take the cues from these label files or events tables."""
        self._show_label_files(paths)
        self.changed.emit()

    def options(self) -> dict[str, Any]:
        """Return the choices as keywords for `open_recordings`.

        Raises
        ------
        RecordingError
            If the rate is no number.
        """
        variables = {role: name for role, box in self.variables.items() if (name := _chosen(box))}
        options = {
            "stream": _chosen(self.stream),
            "markers": _chosen(self.markers),
            "variables": variables,
            "rate_hz": self._rate_hz(),
            "rename_channels" if self.rename.isChecked() else "channels": self.channels.currentText().strip(),
            "labels": list(self._label_files),
        }
        return {name: value for name, value in options.items() if value not in (None, "", {}, [])}

    def _rate_hz(self) -> float | None:
        text = self.rate.currentText().lower().replace("hz", "").strip()
        try:
            return float(text.replace(",", ".")) if text else None
        except ValueError:
            raise RecordingError(f"The rate '{text}' is not a number; give it in Hz, such as 250.") from None

    def _add_list(self, title: str) -> QComboBox:
        box = choice(title)
        box.activated.connect(self.changed)
        self._form.addRow(title, box)
        return box

    def _add_field(self, title: str, usual: Sequence[str], hint: str) -> QComboBox:
        box = self._add_list(title)
        box.addItems(list(usual))
        box.setEditable(True)
        box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        # Completion would turn a typed 25 into 250, and cyton into cyton-daisy.
        box.setCompleter(None)  # type: ignore[arg-type]
        if field := box.lineEdit():
            field.setPlaceholderText(hint)
            field.editingFinished.connect(self.changed)
        return box

    def _ask_for_label_file(self) -> None:
        if self._label_files:
            self.set_label_files([])
        elif paths := QFileDialog.getOpenFileNames(self, "Labels", "", "Labels (*.mat *.tsv *.csv *.txt)")[0]:
            self.set_label_files(paths)

    def _show_label_files(self, paths: Sequence[str]) -> None:
        self._label_files = list(paths)
        what = Path(paths[0]).name[:_LONGEST_MARKER] if len(paths) == 1 else f"{len(paths)} files"
        retitle(self._label_button, f"Remove {what}" if paths else _NO_LABEL_FILE)


class MarkerMap(QWidget):
    """A drop-down for each marker, to say which class it cues.

    Attributes
    ----------
    changed : Signal
        The user changed a meaning.
    boxes : dict
        Each marker's drop-down, by the marker's text.
    events : dict
        The meanings that the user chose, as the option ``events``.
    """

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.boxes: dict[str, QComboBox] = {}
        self.events: dict[str, str] = {}
        self._shown: object = None

    def reset(self) -> None:
        """Forget the markers and their meanings."""
        self.events = {}
        self.show_markers([], ())

    def show_markers(self, markers: Sequence[MarkerCount], own_classes: Sequence[str]) -> None:
        """Offer the movements and `own_classes` for each of these markers."""
        commonest = sorted(markers, key=lambda marker: -marker.count)[:_MOST_MARKERS]
        listed = sorted(commonest, key=lambda marker: (len(marker.text), marker.text))
        # Making the rows again would take the keyboard's focus from the one in use.
        if self._shown == (shown := ([(marker.text, marker.count) for marker in listed], own_classes)):
            return
        self._shown = shown
        while self._form.rowCount():
            self._form.removeRow(0)
        self.boxes = {marker.text: self._add_row(marker, own_classes) for marker in listed}

    def _add_row(self, marker: MarkerCount, own_classes: Sequence[str]) -> QComboBox:
        box = choice(f"Meaning of the marker {marker.text}")
        box.addItem("Not a cue", IGNORED)
        for name in dict.fromkeys([*MOVEMENTS, *own_classes, REST, PAUSE, marker.meaning or IGNORED]):
            if name != IGNORED:
                box.addItem(class_in_words(name).capitalize(), name)
        box.setCurrentIndex(box.findData(marker.meaning or IGNORED))
        box.activated.connect(lambda: self._choose(marker, box.currentData()))
        text = marker.text if len(marker.text) <= _LONGEST_MARKER else f"{marker.text[: _LONGEST_MARKER - 1]}…"
        self._form.addRow(label(f"{text}  ({marker.count}×)", wrap=False), box)
        return box

    def _choose(self, marker: MarkerCount, meaning: str) -> None:
        # Meanings such as "rejected" cannot be given, only left as they were.
        if meaning == marker.meaning and meaning not in (*MOVEMENTS, REST, PAUSE, IGNORED):
            self.events.pop(marker.text, None)
        else:
            self.events[marker.text] = meaning
        self.changed.emit()


def _chosen(box: QComboBox) -> str | None:
    return box.currentText() if box.currentIndex() > 0 else None
