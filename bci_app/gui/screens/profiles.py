"""Profiles: everyone's calibrations and progress, and what can be done with them."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox

from bci_app.acquisition.files.bids import export_bids
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore, users
from bci_app.errors import BciError
from bci_app.gui.active_profile import ActiveProfile
from bci_app.gui.screens.screen import Screen
from bci_app.gui.widgets.controls import button, card, column, label, listing, row
from bci_app.gui.widgets.progress_charts import ProgressCharts
from bci_app.gui.widgets.task_bar import TaskBar
from bci_app.gui.wording import describe_entry
from bci_app.home import Kind, check_output, home
from bci_app.live.progress import days

_FILTER = "Profiles (*.safetensors)"


class ProfilesScreen(Screen):
    """People on the left; the chosen person's progress and calibrations on the right.

    Parameters
    ----------
    active : ActiveProfile
    """

    def __init__(self, active: ActiveProfile) -> None:
        super().__init__()
        self._active = active
        self._paths: list[Path] = []

        self.people = listing("People")
        self.people.currentRowChanged.connect(lambda: self._show_person())
        self.import_button = button("Import a profile…", self._import)
        self.bids_button = button("Recordings as BIDS…", self._export_bids)
        self.delete_button = button("Delete this person…", self._delete)
        people = card("People", (self.people, 1), self.import_button, self.bids_button, self.delete_button, width=250)

        self.progress = ProgressCharts()
        self.history = listing("Calibrations, newest first")
        self.task = TaskBar()
        self.status = label(kind="muted")
        self.export_button = button("Export…", self._export)
        self.use_button = button("Control with this profile", self._use, "primary")
        actions = row((self.status, 1), self.export_button, self.use_button)
        calibrations = card("Calibrations", (self.history, 1), self.task, actions)

        where = label(f"Profiles and recordings stay on this computer, in {home()}", "muted")
        where.setMinimumWidth(1)  # a long path has no space to break at
        person = column((self.progress, 2), (calibrations, 3))
        self.setLayout(column((row(people, (person, 1)), 1), where))

    @property
    def busy(self) -> bool:
        """Whether an export is under way."""
        return self.task.busy

    @property
    def _store(self) -> UserStore:
        return UserStore(self.people.currentItem().text())

    @property
    def _selected(self) -> Path:
        return self._paths[self.history.currentRow()]

    def entered(self) -> None:
        """List everyone, and select the active person."""
        self._list_people(self._active.user)

    def stop(self) -> None:
        """Cancel the export."""
        self.task.cancel()

    def tick(self) -> None:
        """Follow the export."""
        self.task.tick()

    def _list_people(self, select: str) -> None:
        names = users()
        self.people.blockSignals(True)
        self.people.clear()
        self.people.addItems(names)
        self.people.setCurrentRow(names.index(select) if select in names else 0)
        self.people.blockSignals(False)
        self._show_person()

    def _show_person(self) -> None:
        store = self._store if self.people.currentRow() >= 0 else None
        stored = store.entries() if store else {}
        self._paths = list(stored)
        entries = stored.values()
        self.history.clear()
        self.history.addItems([describe_entry(entry) for entry in entries])
        self.history.setCurrentRow(next((row for row, entry in enumerate(entries) if entry.current), 0))

        self.progress.show_days(days(store) if store else [])

        recordings = len(store.recorded()) if store else 0
        nobody = "Nobody has calibrated yet. Calibrate, or import a profile."
        self.status.setText(f"Recordings: {recordings}" if store else nobody)
        self.use_button.setEnabled(bool(entries))
        self.export_button.setEnabled(bool(entries))
        self.bids_button.setEnabled(bool(recordings))
        self.delete_button.setEnabled(store is not None)

    def _require_idle(self, doing: str) -> None:
        if self._active.locked:
            raise BciError(f"Stop what is running before {doing}.")

    def _use(self) -> None:
        self._require_idle("changing the profile")
        self._store.use(self._selected)
        self._active.choose(self._store.user)
        self.go_to.emit("Control")

    def _export(self) -> None:
        suggestion = f"{self._store.folder.name}.safetensors"
        path, _ = QFileDialog.getSaveFileName(self, "Export the profile", suggestion, _FILTER)
        if path:
            Profile.load(self._selected).save(check_output(path, Kind.PROFILE))
            self.status.setText(f"Saved {Path(path).name}.")

    def _import(self) -> None:
        self._require_idle("importing a profile")
        path, _ = QFileDialog.getOpenFileName(self, "Import a profile", "", _FILTER)
        if not path:
            return
        profile = Profile.load(path)
        name, confirmed = QInputDialog.getText(self, "Import a profile", "Whose profile is it?", text=Path(path).stem)
        if confirmed:
            store = UserStore(name)
            store.save(profile)
            self._list_people(store.user)

    def _export_bids(self) -> None:
        chosen = QFileDialog.getExistingDirectory(self, "Choose the BIDS folder")
        if not chosen:
            return
        folder = Path(chosen)
        recordings = self._store.recorded()
        # After the highest number, since one in a gap or at the count may be taken.
        numbers = [path.name.removeprefix("sub-") for path in folder.glob("sub-*")]
        subject = f"{max((int(number) for number in numbers if number.isdecimal()), default=0) + 1:02}"
        self.task.start(
            "Exporting",
            lambda progress: export_bids(recordings, folder, subject, progress),
            lambda count: self.status.setText(f"Recordings exported as sub-{subject}: {count}."),
        )

    def _delete(self) -> None:
        self._require_idle("deleting a person")
        answers = QMessageBox.StandardButton
        text = f"Delete every profile and recording of '{self._store.user}'? This cannot be undone."
        question = QMessageBox(QMessageBox.Icon.Warning, "Delete person", text, answers.Yes | answers.Cancel, self)
        question.setTextFormat(Qt.TextFormat.PlainText)
        question.setDefaultButton(answers.Cancel)
        if question.exec() == answers.Yes:
            self._store.delete()
            self._list_people("")
