"""What was understood of the opened files, beside the choices that complete it."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from bci_app.acquisition.files.contents import ChoiceError
from bci_app.acquisition.files.opening import FilePath
from bci_app.acquisition.files.recording import Recording, open_recordings
from bci_app.acquisition.files.survey import MarkerCount, Survey
from bci_app.errors import BciError
from bci_app.gui.widgets.controls import button, card, choice, column, label, row, say, scrolling
from bci_app.gui.widgets.file_choices import FileChoices, MarkerMap

_POLL_MS = 50
# In place of the messages' command-line options, which mean nothing here.
_ASKING = {
    "stream": "There are several EEG streams. Choose one under “EEG stream”.",
    "markers": "The cues could be in several places. Choose one under “Markers are in”.",
    "rate_hz": "The sampling rate is not stated. Give it under “Rate in Hz”.",
}


class FileHelp(QWidget):
    """Shows what `bci-app info` shows, and reads the files again, on a thread, after each choice.

    Attributes
    ----------
    accepted : Signal
        The user wants to go on with these choices; `opener` then opens the files.
    choices : FileChoices
    marker_map : MarkerMap
    surveys : list of Survey
        One for each file, or none while they cannot be read.
    """

    accepted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.surveys: list[Survey] = []
        self._paths: list[FilePath] = []
        self._classes: tuple[str, ...] = ()
        self._read_with: dict[str, Any] | None = None
        self._first_problem = ""
        self._pool = ThreadPoolExecutor(1)
        self._reading: Future[list[Survey]] | None = None
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._collect)

        self.problem = label(kind="warning")
        self._file = choice("File")
        self._file.activated.connect(self._show_facts)
        self._facts = QFormLayout()
        self._notes = label()
        self.choices = FileChoices()
        self.marker_map = MarkerMap()
        self._marker_heading = label("What the markers mean", "heading")
        self.choices.changed.connect(self._read)
        self.marker_map.changed.connect(self._read)
        self.accept_button = button("Use these choices", self.accepted.emit, "primary")

        understood = scrolling(column(self._notes, self._facts, None))
        asked = scrolling(column(self.choices, self._marker_heading, self.marker_map, None))
        cards = row(
            (card("What was understood", self._file, (understood, 1)), 1), (card("Your choices", (asked, 1)), 1)
        )
        self.setLayout(column(self.problem, (cards, 1), row(None, self.accept_button)))
        self.reset()

    @property
    def busy(self) -> bool:
        """Whether the files are being read."""
        return self._reading is not None

    def reset(self) -> None:
        """Forget the files and every choice."""
        self._paths = []
        self._reading = None
        self._read_with = None
        self.choices.reset()
        self.marker_map.reset()
        self._show([], "")

    def show_files(self, paths: Sequence[FilePath], problem: str = "", classes: Sequence[str] = ()) -> None:
        """Read files and show them. The choices stay only if they are the same files as before.

        Parameters
        ----------
        paths : sequence of path-like
        problem : str
            Why they could not be used. It shows until a choice changes, unless reading them meets a problem itself.
        classes : sequence of str
            The profile's classes, so that a user's own can be chosen.
        """
        if [*map(Path, paths)] != self._paths:
            self.reset()
        self._paths = [*map(Path, paths)]
        self._classes = tuple(classes)
        self._read_with = None
        self._read()
        self._first_problem = problem

    def options(self) -> dict[str, Any]:
        """Return the user's choices as keywords for `open_recordings`."""
        return self.choices.options() | {"events": dict(self.marker_map.events), "classes": self._classes}

    def opener(self) -> Callable[[], list[Recording]]:
        """Return a function that opens the files with the present choices, and that any thread may call."""
        return partial(open_recordings, list(self._paths), **self.options())

    def _read(self) -> None:
        try:
            options = self.options()
        except BciError as error:
            self._reading = None
            self._read_with = None
            self._show([], str(error))
            return
        if not self._paths or options == self._read_with:
            return
        self._read_with = options
        self._first_problem = ""
        if self._reading:
            self._reading.cancel()
        open_files = self.opener()
        self._reading = self._pool.submit(lambda: [Survey.of(recording) for recording in open_files()])
        say(self._notes, "Reading…")
        self._timer.start()

    def _collect(self) -> None:
        reading = self._reading
        if reading and not reading.done():
            return
        self._timer.stop()
        self._reading = None
        try:
            if reading:
                self._show(reading.result(), self._first_problem)
        except ChoiceError as error:
            self.choices.offer(error.option, error.candidates)
            # A variable's shape is in the message, and helps to choose it.
            self._show([], _ASKING.get(error.option, str(error)))
        except BciError as error:
            self._show([], str(error))

    def _show(self, surveys: list[Survey], problem: str) -> None:
        self.surveys = surveys
        counts: Counter[str] = Counter()
        meanings: dict[str, str | None] = {}
        for survey in surveys:
            self.choices.offer("stream", survey.streams)
            self.choices.offer("markers", survey.marker_choices)
            self.choices.offer("variables", survey.variables)
            counts.update({marker.text: marker.count for marker in survey.markers})
            meanings |= {marker.text: marker.meaning for marker in survey.markers}
        if surveys:
            markers = [MarkerCount(text, count, meanings[text]) for text, count in counts.items()]
            self.marker_map.show_markers(markers, self._classes)
        if counts and not any(survey.has_imagery for survey in surveys):
            problem = "No marker is known to start imagery. Say what the markers mean."
        say(self.problem, problem)
        self._marker_heading.setVisible(bool(self.marker_map.boxes))
        self.accept_button.setEnabled(bool(surveys))

        shown = max(self._file.currentIndex(), 0)
        self._file.clear()
        self._file.addItems([survey.name for survey in surveys])
        self._file.setCurrentIndex(min(shown, len(surveys) - 1))
        self._file.setVisible(len(surveys) > 1)
        self._show_facts()

    def _show_facts(self) -> None:
        while self._facts.rowCount():
            self._facts.removeRow(0)
        if not self.surveys:
            say(self._notes, "Nothing yet: the files cannot be read as they are." if self._paths else "")
            return
        survey = self.surveys[self._file.currentIndex()]
        for heading, text in {"File": survey.name, **survey.facts()}.items():
            title = label(heading, "muted", wrap=False)
            title.setAlignment(Qt.AlignmentFlag.AlignTop)
            self._facts.addRow(title, label(text))
        say(self._notes, "\n".join(survey.notes))
