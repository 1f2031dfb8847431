"""The choice of outputs."""

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from bci_app.calibration.paradigm import Task
from bci_app.control.outputs.settings import DEFAULT_OSC, OutputSettings
from bci_app.gui.widgets.controls import checkbox, column, label, panel, row, text_field
from bci_app.gui.widgets.drawing import titled
from bci_app.settings import Settings


class OutputPanel(QWidget):
    """Boxes for keys, LSL, OSC and recording, all off at first.

    Attributes
    ----------
    key_fields : dict of str to QLineEdit
        The key of each class.
    """

    def __init__(self) -> None:
        super().__init__()
        self.keys = checkbox("Key presses")
        self.hold = checkbox("Hold keys, do not tap")
        self.lsl = checkbox("LSL streams")
        self.osc = checkbox("OSC to")
        self.address = text_field("OSC address", DEFAULT_OSC)
        self.record = checkbox("A recording")
        self.record.setToolTip("The signal and the decisions, saved in your folder")
        self.key_fields: dict[str, QLineEdit] = {}
        self._form = QFormLayout(verticalSpacing=3)
        mapping = panel(column(self._form, self.hold, label("Esc stops control from any window.", "muted"), spacing=4))
        mapping.setContentsMargins(22, 0, 0, 0)
        mapping.hide()
        self.keys.toggled.connect(mapping.setVisible)
        self.setLayout(column(self.keys, mapping, self.lsl, row(self.osc, self.address), self.record, spacing=6))

    def show_tasks(self, tasks: tuple[Task, ...]) -> None:
        """Offer a key for each class: the one chosen last time, or the class's own."""
        while self._form.rowCount():
            self._form.removeRow(0)
        remembered = Settings.load().keys
        self.key_fields = {}
        before: QWidget = self.keys
        for task in tasks:
            field = text_field(f"Key for {task.title}", remembered.get(task.name, task.key), "none")
            self._form.addRow(label(titled(task)), field)
            self.key_fields[task.name] = field
            self.setTabOrder(before, field)
            before = field

    def show_settings(self, settings: OutputSettings) -> None:
        """Set the boxes to an earlier choice."""
        self.lsl.setChecked(settings.lsl)
        self.osc.setChecked(settings.osc is not None)
        self.address.setText(settings.osc or DEFAULT_OSC)
        self.keys.setChecked(bool(settings.keys))
        self.hold.setChecked(settings.hold_keys)
        if settings.keys:
            for name, field in self.key_fields.items():
                field.setText(settings.keys.get(name, ""))

    def chosen(self) -> OutputSettings:
        """Return what is ticked, and remember the keys for next time."""
        keys = {}
        if self.keys.isChecked():
            typed = {name: field.text().strip() for name, field in self.key_fields.items()}
            Settings.change(keys=Settings.load().keys | typed)
            keys = {name: key for name, key in typed.items() if key}
        address = (self.address.text().strip() or DEFAULT_OSC) if self.osc.isChecked() else None
        return OutputSettings(self.lsl.isChecked(), address, keys, self.hold.isChecked())
