"""Replay: open recordings, watch the decoder on them, and export the results."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QStackedLayout, QWidget

from bci_app.acquisition.files.formats import SUFFIXES
from bci_app.acquisition.files.recording import Recording, open_recordings
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore
from bci_app.errors import BciError
from bci_app.gui.active_profile import calibrated_users
from bci_app.gui.playback import Playback
from bci_app.gui.screens.replay_results import ReplayResults
from bci_app.gui.screens.screen import Screen
from bci_app.gui.widgets.controls import button, card, choice, column, label, row
from bci_app.gui.widgets.file_help import FileHelp
from bci_app.gui.widgets.task_bar import TaskBar
from bci_app.home import Kind, check_output
from bci_app.offline.replay_result import ReplayResult
from bci_app.offline.report import write_report, write_trials

_SELF_SCORING = "Calibrate on the earlier part"
_FORMATS = "GDF, EDF, BDF, FIF, BrainVision, EEGLAB, XDF, BIDS, tables, MATLAB files, and all else that MNE reads."
_FIGURE_FORMATS = {"SVG (*.svg)": "svg", "PDF (*.pdf)": "pdf"}
_SELF_SCORING_HINT = (
    "Choose a profile above to score it. With none, the decoder is calibrated on all files but the last, "
    "or on a single file's first half, and scored on the rest."
)


class ReplayScreen(Screen):
    """Opens files and runs the replay. `ReplayResults` shows it, or `FileHelp` asks for what the files do not say.

    Attributes
    ----------
    result : ReplayResult or None
    """

    def __init__(self) -> None:
        super().__init__()
        self.result: ReplayResult | None = None
        self._files: list[str] = []
        self._recordings: Sequence[Recording] = ()
        self._options: dict[str, Any] = {}

        open_button = button("Open…", self._ask_for_files)
        self.decoder = choice("Whose decoder", [_SELF_SCORING])
        self.decoder.setMinimumWidth(220)
        self.decoder.activated.connect(lambda: self._run())
        self.trials_button = button(
            "Export trials…", lambda: self._export("trials.csv", Kind.TRIAL_TABLE, write_trials)
        )
        self.report_button = button(
            "Export report…", lambda: self._export("report.html", Kind.REPORT, self._write_report)
        )
        self.figures_button = button("Export figures…", self._export_figures)
        self.details_button = button("File details", self._show_help)
        self.saved = label(kind="muted")
        self._exports = (self.trials_button, self.figures_button, self.report_button)
        tools = row(open_button, self.details_button, self.decoder, (self.saved, 1), *self._exports, spacing=8)
        self.task = TaskBar()

        self.welcome = self._welcome()
        self.help = FileHelp()
        self.help.accepted.connect(self._take_choices)
        self.results = ReplayResults()
        self.pages = QStackedLayout()
        for page in (self.welcome, self.help, self.results):
            self.pages.addWidget(page)
        self.setLayout(column(tools, self.task, (self.pages, 1)))

    def _welcome(self) -> QWidget:
        lines = [label("Drop recordings here", "title"), label(_FORMATS, "muted"), label(_SELF_SCORING_HINT, "muted")]
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        return card("", None, *lines, row(None, button("Open recordings…", self._ask_for_files, "primary"), None), None)

    @property
    def busy(self) -> bool:
        """Whether a replay or an export is under way."""
        return self.task.busy

    def entered(self) -> None:
        """Offer everyone's profile."""
        chosen = self.decoder.currentText()
        self.decoder.clear()
        self.decoder.addItems([_SELF_SCORING, *calibrated_users()])
        self.decoder.setCurrentText(chosen)

    def stop(self) -> None:
        """Cancel the work, and pause the player."""
        self.task.cancel()
        self.results.player.playing = False

    def tick(self) -> None:
        """Follow the work, and move the play head."""
        self.task.tick()
        self.results.player.tick()
        self.details_button.setEnabled(bool(self._files))
        for each in self._exports:
            each.setEnabled(self.result is not None)

    def _ask_for_files(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
        files, _ = QFileDialog.getOpenFileNames(self, "Open recordings", "", f"Recordings ({patterns});;All files (*)")
        self.open(files)

    def open(self, files: Sequence[str]) -> None:
        """Replay these files, in the order of their names."""
        if files:
            self._files = sorted(files)
            self._options = {}
            self.help.reset()
            self._run()

    def _profile(self) -> Profile | None:
        return UserStore(self.decoder.currentText()).load() if self.decoder.currentIndex() else None

    def _show_help(self, problem: str = "") -> None:
        self.stop()
        profile = self._profile()
        self.help.show_files(self._files, problem, profile.classes if profile else ())
        self.pages.setCurrentWidget(self.help)

    def _take_choices(self) -> None:
        self._options = self.help.options()
        self._run()

    def _run(self) -> None:
        if not (files := self._files):
            return
        profile = self._profile()
        options: dict[str, Any] = self._options | ({"classes": profile.classes} if profile else {})

        def work(progress: Callable[[float], None]) -> Playback | BciError:
            try:
                return Playback.of(open_recordings(files, **options), profile, progress)
            except BciError as error:
                return error

        self.stop()
        self.result = None
        self.saved.clear()
        self.pages.setCurrentWidget(self.welcome)
        doing = "Replaying" if profile else "Calibrating and replaying"
        self.task.start(f"{doing} {Path(files[-1]).name}", work, self._conclude)

    def _conclude(self, outcome: Playback | BciError) -> None:
        if isinstance(outcome, BciError):
            if not all(Path(file).exists() for file in self._files):
                raise outcome
            self._show_help(str(outcome))
        elif outcome.lacks_meanings and not self._options:
            self._show_help()
        else:
            self._show(outcome)

    def _show(self, playback: Playback) -> None:
        self.result = playback.result
        self._recordings = playback.recordings
        self.results.show_playback(playback)
        self.pages.setCurrentWidget(self.results)
        self.results.player.play_button.setFocus()

    def _write_report(self, result: ReplayResult, path: str) -> None:
        write_report(result, path, recordings=self._recordings)

    def _export_figures(self) -> None:
        title = "Name a folder for the figures"
        folder, chosen = QFileDialog.getSaveFileName(self, title, "figures", ";;".join(_FIGURE_FORMATS))
        if not folder:
            return
        format = _FIGURE_FORMATS.get(chosen, "svg")
        folder = folder.removesuffix(f".{format}")  # some systems' dialogs add it
        result = self.result
        recordings = self._recordings

        def work(_: object) -> list[Path]:
            from bci_app.offline.paper_figures import Figures  # Matplotlib is slow to load

            return Figures(result, recordings).save(folder, format)

        self.task.start(
            "Drawing the figures",
            work,
            lambda paths: self.saved.setText(f"Saved {len(paths)} figures in {Path(folder).name}."),
        )

    def _export(self, name: str, kind: Kind, write: Callable[[ReplayResult, str], None]) -> None:
        path, _ = QFileDialog.getSaveFileName(self, "Export", name)
        if path and (result := self.result):
            check_output(path, kind)
            self.task.start(
                f"Writing {Path(path).name}",
                lambda _: write(result, path),
                lambda _: self.saved.setText(f"Saved {Path(path).name}."),
            )
