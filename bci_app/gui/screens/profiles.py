"""Profiles: everyone's calibrations, and what can be done with them."""

from datetime import datetime
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QListWidget, QMessageBox

from bci_app.acquisition.files.bids import export_bids
from bci_app.acquisition.markers import spoken
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import Entry, UserStore, users
from bci_app.errors import BciError
from bci_app.gui.screens.screen import Screen
from bci_app.gui.task import TaskBar
from bci_app.gui.widgets.controls import button, card, column, label, named, row
from bci_app.home import home
from bci_app.live.session import Session
from bci_app.settings import Settings

_FILTER = "Profiles (*.safetensors)"


def _two_lines(entry: Entry, in_use: bool) -> str:
    if not entry.created:
        return entry.verdict
    when = datetime.fromisoformat(entry.created).astimezone().strftime("%d %b %Y, %H:%M")
    score = "no trials" if entry.accuracy is None else f"{entry.accuracy:.0%} of {entry.trial_count} trials"
    marks = "  (in use)" * in_use + "  (simulated)" * entry.simulated
    return f"{when}{marks}\n{entry.verdict.capitalize()}: {score}; {', '.join(map(spoken, entry.classes))}"


class ProfilesScreen(Screen):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.people, self.history = named(QListWidget(), "People"), named(QListWidget(), "Calibrations, newest first")
        self.people.currentRowChanged.connect(lambda: self._show_person())
        self.status, self.task = label(kind="muted"), TaskBar()
        self.use_button = button("Control with this profile", self._use, "primary")
        self.back_button, self.export_button = (
            button("Go back to the one before", self._go_back),
            button("Export…", self._export),
        )
        self.bids_button, self.delete_button = (
            button("Recordings as BIDS…", self._export_bids),
            button("Delete person…", self._delete),
        )
        self.import_button = button("Import a profile…", self._import)
        actions = row(self.back_button, self.export_button, self.bids_button, self.delete_button, None, spacing=8)
        person = card("Calibrations", (self.history, 1), self.task, actions, row((self.status, 1), self.use_button))
        where = label(f"Profiles and recordings stay on this computer, in {home()}", "muted")
        self.setLayout(
            column((row(card("People", (self.people, 1), self.import_button, width=270), (person, 1)), 1), where)
        )

    @property
    def _store(self) -> UserStore:
        return UserStore(self.people.currentItem().text())

    def entered(self, select: str = "") -> None:
        names, select = users(), select or (self._store.user if self.people.currentRow() >= 0 else "")
        self.people.setCurrentRow(-1)
        self.people.clear()
        self.people.addItems(names)
        self.people.setCurrentRow(names.index(select) if select in names else 0)
        self._show_person()

    def _show_person(self) -> None:
        store = self._store if self.people.currentRow() >= 0 else None
        paths = store.history()[::-1] if store else []
        recordings = len(list(store.recordings.glob("*.vhdr"))) if store else 0
        self.history.clear()
        self.history.addItems([_two_lines(store.entry(path), i == 0) for i, path in enumerate(paths) if store])
        self.status.setText(
            f"Recordings: {recordings}" if store else "Nobody has calibrated yet. Calibrate, or import a profile."
        )
        needs = {
            self.use_button: paths,
            self.export_button: paths,
            self.back_button: paths[1:],
            self.bids_button: recordings,
        }
        for each, possible in (*needs.items(), (self.delete_button, store)):
            each.setEnabled(bool(possible))

    def _use(self) -> None:
        Settings.change(user=self._store.user)
        self.go_to.emit("Control")

    def _go_back(self) -> None:
        self._store.go_back()
        self._show_person()

    def _export(self) -> None:
        if path := QFileDialog.getSaveFileName(
            self, "Export the profile", f"{self._store.folder.name}.safetensors", _FILTER
        )[0]:
            self._store.load().save(path)
            self.status.setText(f"Exported to {path}.")

    def _import(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Import a profile", "", _FILTER)[0]:
            profile = Profile.load(path)
            name, confirmed = QInputDialog.getText(
                self, "Import a profile", "Whose profile is it?", text=Path(path).stem
            )
            if confirmed:
                (store := UserStore(name)).save(profile)
                self.entered(store.user)

    def _export_bids(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose the BIDS folder"):
            recordings, subject = (
                sorted(self._store.recordings.glob("*.vhdr")),
                f"{len(list(Path(folder).glob('sub-*'))) + 1:02}",
            )
            self.task.start(
                "Exporting",
                lambda progress: export_bids(recordings, Path(folder), subject, progress),
                lambda count: self.status.setText(f"Recordings exported as sub-{subject}: {count}."),
            )

    def _delete(self) -> None:
        if self._session.in_use:
            raise BciError("Stop the calibration or control before deleting a person.")
        answers = QMessageBox.StandardButton
        text = f"Delete every profile and recording of '{self._store.user}'? This cannot be undone."
        question = QMessageBox(QMessageBox.Icon.Warning, "Delete person", text, answers.Yes | answers.Cancel, self)
        question.setTextFormat(Qt.TextFormat.PlainText)
        question.setDefaultButton(answers.Cancel)
        if question.exec() == answers.Yes:
            self._store.delete()
            self.entered()

    def stop(self) -> None:
        self.task.cancel()

    def tick(self) -> None:
        self.task.tick()
