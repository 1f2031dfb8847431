"""The choice of outputs."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFormLayout, QWidget

from bci_app.acquisition.markers import CLASSES, spoken
from bci_app.control.outputs.settings import DEFAULT_KEYS, DEFAULT_OSC, OutputSettings
from bci_app.gui.widgets.controls import checkbox, column, label, panel, row, text_field
from bci_app.gui.widgets.score_views import titled
from bci_app.settings import Settings


class OutputPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lsl, self.osc = checkbox("LSL: probabilities and commands"), checkbox("OSC to")
        self.address = text_field("OSC address", DEFAULT_OSC)
        self.keys, self.hold = checkbox("Key presses"), checkbox("Hold keys instead of tapping")
        self.record = checkbox("Record the signal and decisions")
        remembered = DEFAULT_KEYS | Settings.load().keys
        self.key_fields = {name: text_field(f"Key for {spoken(name)}", remembered[name], "none") for name in CLASSES}
        self._form = QFormLayout(verticalSpacing=3)
        for name, field in self.key_fields.items():
            self._form.addRow(titled(name), field)
        mapping = panel(column(self._form, self.hold, label("Esc stops control from any window.", "muted"), spacing=4))
        mapping.setContentsMargins(22, 0, 0, 0)
        mapping.hide()
        self.keys.toggled.connect(mapping.setVisible)
        self.setLayout(column(self.lsl, row(self.osc, self.address), self.keys, mapping, self.record, spacing=6))
        self._classes: Sequence[str] = ()

    def show_classes(self, classes: Sequence[str]) -> None:
        self._classes = classes
        for name, field in self.key_fields.items():
            self._form.setRowVisible(field, name in classes)

    def chosen(self) -> OutputSettings:
        keys = {}
        if self.keys.isChecked():
            typed = {name: field.text().strip() for name, field in self.key_fields.items()}
            Settings.change(keys=typed)
            keys = {name: typed[name] for name in self._classes if typed[name]}
        address = (self.address.text() or DEFAULT_OSC) if self.osc.isChecked() else None
        return OutputSettings(self.lsl.isChecked(), address, keys, self.hold.isChecked())
