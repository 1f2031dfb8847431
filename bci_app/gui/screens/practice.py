"""Practice: rounds of steering a cursor, and the returning user's one-minute check."""

from datetime import date

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedLayout

from bci_app.errors import BciError
from bci_app.gui.active_profile import ActiveProfile
from bci_app.gui.screens.screen import Screen
from bci_app.gui.widgets.controls import button, card, checkbox, column, label, panel, restyle, row, scrolling
from bci_app.gui.widgets.figures import Figures
from bci_app.gui.widgets.practice_view import PracticeView
from bci_app.gui.widgets.profile_chooser import ProfileChooser
from bci_app.gui.widgets.progress_charts import ProgressCharts
from bci_app.gui.widgets.stage import Stage
from bci_app.gui.wording import practice_figures
from bci_app.live.guided_practice import LivePractice
from bci_app.live.messages import Link
from bci_app.live.progress import days
from bci_app.live.session import Session

_INTRODUCTION = (
    "A target lights up, and you steer the dot to it by imagining its movement. The dot follows whatever the decoder "
    "reads, so you can find out what moves it best.\n\n"
    "The decoder learns from you meanwhile, and your profile changes only if that made it no worse. "
    "The levels follow how well you do."
)
_CHECK_HEADLINES = {True: "✓ Ready to go", None: "The check could not tell", False: "Not working today"}


class PracticeScreen(Screen):
    """The choices on the left; on the right the introduction, the field or the summary.

    Parameters
    ----------
    session : Session
    active : ActiveProfile

    Attributes
    ----------
    practice : LivePractice or None
        The one that is running.
    """

    def __init__(self, session: Session, active: ActiveProfile) -> None:
        super().__init__()
        self._session = session
        self._active = active
        self._summarised: object = None
        self._checking = False
        self.practice: LivePractice | None = None

        self.chooser = ProfileChooser(active)
        self.full_screen = checkbox("Full screen (F11)")
        self.calibrate_button = button("Calibrate", lambda: self.go_to.emit("Calibrate"), "primary")
        self.check_button = button("One-minute check", lambda: self.start(check=True))
        self.start_button = button("Start practice", self.start, "primary")
        check_hint = label("Back on another day? The check tells whether your profile still works.", "muted")
        buttons = (check_hint, self.check_button, self.start_button, self.calibrate_button)
        self._choices = card("Profile", self.chooser, self.full_screen, None, *buttons, width=280)

        self.headline = label(kind="title")
        self.figures = Figures(columns=3)
        self.text = label(kind="reading")
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.next_button = button("Next: control", lambda: self.go_to.emit("Control"))
        words = column(self.headline, self.figures, (self.text, 1), row(None, self.next_button), spacing=20)
        self.progress = ProgressCharts()
        self.words = panel(column((card("", (scrolling(words), 1)), 5), (self.progress, 3)))
        self.field = PracticeView()
        self.stage = Stage(self.field)
        actions = row(button("Full screen (F11)", self.stage.toggle), None, button("End now", self.stop))
        self.playing = card("", (self.stage, 1), actions)
        self.pages = QStackedLayout()
        self.pages.addWidget(self.words)
        self.pages.addWidget(self.playing)
        self.setLayout(row(self._choices, (self.pages, 1)))
        self._introduce()

    @property
    def busy(self) -> bool:
        """Whether a practice or a check is running, or being scored."""
        return self.practice is not None

    def start(self, *, check: bool = False) -> None:
        """Begin practice, or the check, with the active profile."""
        if self._active.store is None:
            raise BciError(self._active.problem)
        self.practice = LivePractice(self._session, self._active.store, check=check)
        self._checking = check
        self._choices.hide()
        self.pages.setCurrentWidget(self.playing)
        self.field.setFocus()
        if self.full_screen.isChecked():
            self.stage.enter_full_screen()

    def stop(self) -> None:
        """End it early, and keep the score so far."""
        if self.practice:
            self.practice.finish()

    def tick(self) -> None:
        """Move the practice on, or keep the choices up to date."""
        if self.practice:
            self._advance(self.practice)
        elif self.isVisible():
            self.chooser.tick()
            self.start_button.setEnabled(self._active.ready)
            self.check_button.setEnabled(self._active.ready)
            if self._summarised is not self._active.profile:
                self._introduce()  # a score belongs to the profile that earned it

    def _advance(self, practice: LivePractice) -> None:
        if not self.stage.on_show:
            practice.finish()  # targets that nobody sees would teach the decoder nonsense
        practice.update()
        if practice.done:
            self._conclude(practice)
            return
        status = self._session.status
        state = practice.state if status.link is Link.LIVE and not practice.finishing else None
        waiting = "One moment…" if status.link is Link.LIVE else f"Waiting for the signal\n{status.reason}"
        self.field.show_state(state, practice.paradigm, waiting)

    def _introduce(self) -> None:
        self._summarised = self._active.profile
        self.headline.setText("Practice trains both you and the decoder")
        self.figures.hide()
        self.next_button.hide()
        self.text.setText(_INTRODUCTION)
        history = days(self._active.store) if self._active.store else []
        self.progress.show_days(history)
        returning = bool(history) and history[-1].date < date.today()
        restyle(self.check_button, "primary" if returning else "")
        restyle(self.start_button, "" if returning else "primary")
        self.calibrate_button.setVisible(self._active.profile is None)

    def _conclude(self, practice: LivePractice) -> None:
        self.practice = None
        self.stage.leave_full_screen()
        self._active.reload()
        self._choices.show()
        self.pages.setCurrentWidget(self.words)
        self._introduce()
        if practice.summary:
            check_headline = _CHECK_HEADLINES[practice.summary.still_works]
            self.headline.setText(check_headline if self._checking else "Practice is over")
            self.next_button.setVisible(practice.summary.still_works is not False)
            self.calibrate_button.setVisible(practice.summary.still_works is False)
            self.figures.show_figures(practice_figures(practice.summary))
            self.figures.show()
            self.text.setText("\n\n".join(practice.summary.lines))
        if practice.error:
            raise BciError(practice.error)
