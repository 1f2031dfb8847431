"""Talk: answer yes or no, pick a phrase, or spell."""

from functools import partial

from PySide6.QtCore import Qt

from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.standing import standing_verdict
from bci_app.calibration.verdict import Verdict
from bci_app.control.outputs.settings import OutputSettings
from bci_app.gui.active_profile import ActiveProfile
from bci_app.gui.resuming import remember_setup
from bci_app.gui.screens.screen import Screen
from bci_app.gui.sound import play_tone
from bci_app.gui.widgets.controls import (
    button,
    card,
    checkbox,
    choice,
    column,
    label,
    panel,
    retitle,
    row,
    text_field,
)
from bci_app.gui.widgets.profile_chooser import ProfileChooser
from bci_app.gui.widgets.stage import Stage
from bci_app.gui.widgets.talk_phrases import PhraseEditor
from bci_app.gui.widgets.talk_view import TalkView
from bci_app.live.choosing import ChoiceSettings
from bci_app.live.messages import Link, Sleep, Wake
from bci_app.live.session import Session
from bci_app.live.talking import TALKING, AskQuestion, OpenPage, ReloadPhrases, StartTalking, TalkState, Wish
from bci_app.live.talking_boards import Page
from bci_app.live.talking_conversation import phrases_path, talk_folder
from bci_app.live.talking_preferences import Preferences

_LOOK_TIMES_S = (1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 10.0)
_CONFIDENCES = (0.9, 0.95, 0.99)


class TalkScreen(Screen):
    """The board, a row for a helper's hands, and the settings. Once it is started, the board alone reaches everything.

    Parameters
    ----------
    session : Session
    active : ActiveProfile
    """

    def __init__(self, session: Session, active: ActiveProfile) -> None:
        super().__init__()
        self._session = session
        self._active = active
        self._profile: Profile | None = None
        self._said_count = 0
        self._was_on_show = False

        self.view = TalkView()
        self.question = text_field("Question", hint="A helper's question; it may be spoken instead")
        self.question.returnPressed.connect(self.ask)
        self.ask_button = button("Ask yes or no", self.ask)
        self.page_buttons = {page: button(page, partial(self._open, page)) for page in (Page.PHRASES, Page.LETTERS)}
        self.sleep_button = button("Sleep", self._sleep_or_wake)
        helper_row = row((self.question, 1), self.ask_button, *self.page_buttons.values(), self.sleep_button, spacing=8)
        self._helper_row = panel(helper_row)
        self.stage = Stage(panel(column((self.view, 1), self._helper_row, spacing=8)))

        self.people = ProfileChooser(active)
        self.look = choice("Time to find your choice", (f"{seconds:g} s" for seconds in _LOOK_TIMES_S))
        self.confidence = choice("How sure a choice must be", (f"{share:.0%}" for share in _CONFIDENCES))
        self.typing = checkbox("Type into other programs")
        self.insist = checkbox("Use this profile anyway")
        self._typing_hint = label("After starting, click where the text is to go. Keep this board in sight.", "muted")
        self._settings = panel(
            column(
                self.insist,
                label("Time to find your choice", "heading"),
                self.look,
                label("How sure a choice must be", "heading"),
                self.confidence,
                self.typing,
                spacing=8,
            )
        )
        self.phrases_button = button("Edit the phrases…", self.edit_phrases)
        self.wish = text_field("What the simulated person wants to say", hint="yes, a phrase or any text; then Enter")
        self.wish.returnPressed.connect(self._tell_wish)
        self._simulation = panel(column(label("The simulated person wants to say", "heading"), self.wish, spacing=8))
        self.full_screen_button = button("Full screen (F11)", self.stage.enter_full_screen)
        self.calibrate_button = button("Calibrate first", lambda: self.go_to.emit("Calibrate"), "primary")
        self.start_button = button("Start Talk", self.start, "primary")
        side = card(
            "Profile",
            *(self.people, self._settings, self._typing_hint, self.phrases_button, None, self._simulation),
            *(self.full_screen_button, self.calibrate_button, self.start_button),
            width=270,
        )
        self.setLayout(row(side, (card("", (self.stage, 1)), 1)))
        self._show_preferences(Preferences())

    @property
    def busy(self) -> bool:
        """Whether Talk is running."""
        return self._session.status.mode == TALKING

    def start(self, asleep: bool = False) -> None:
        """Start at the menu, and remember the settings for this person."""
        self._follow_profile()
        profile = self._active.profile
        store = self._active.store
        if profile is None or store is None:
            return
        look_s = _LOOK_TIMES_S[self.look.currentIndex()]
        confidence = _CONFIDENCES[self.confidence.currentIndex()]
        typing = self.typing.isChecked()
        settings = ChoiceSettings(confidence, look_s, insist=self.insist.isChecked())
        self._said_count = 0
        self._session.send(StartTalking(profile, talk_folder(store), settings, typing, asleep))
        self._tell_wish()
        # Saved last, so that a full disk does not keep the person from talking.
        Preferences(look_s, confidence, typing).save(talk_folder(store))
        remember_setup(self._session, self._active, "Talk", profile.thresholds.false_per_minute, OutputSettings())

    def resume(self) -> None:
        """Start asleep, with the person's own settings, on the full screen unless another program needs the room."""
        self.start(asleep=True)
        if not self.typing.isChecked():
            self.stage.enter_full_screen()

    def stop(self) -> None:
        """Stop. An unfinished message is kept."""
        self._session.stop(TALKING)

    def ask(self) -> None:
        """Put the helper's question, starting Talk if need be."""
        if not self.busy:
            self.start()
        self._session.send(AskQuestion(self.question.text().strip()))
        self.question.clear()
        self.view.setFocus()

    def edit_phrases(self) -> None:
        """Open the list of phrases."""
        if self._active.store:
            editor = PhraseEditor(self, phrases_path(talk_folder(self._active.store)))
            editor.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            editor.accepted.connect(lambda: self._session.send(ReloadPhrases()))
            editor.open()

    def tick(self) -> None:
        """Follow the conversation."""
        self._follow_profile()
        state = self._session.latest(TalkState) if self.busy else None
        if state and state.said_count > self._said_count:
            self._said_count = state.said_count
            self.wish.clear()
            play_tone()  # for a helper who is not looking
        if self.busy and self._was_on_show and not self.stage.on_show:
            self._session.send(Sleep())  # nobody can follow rounds that they cannot see
        self._was_on_show = self.stage.on_show
        self.view.show_state(state, self._profile.paradigm if self._profile else None, self._idle_prompt())
        if self.isVisible() or self.stage.on_show:
            self._show_controls()

    def _idle_prompt(self) -> str:
        if self.busy:
            return "Starting…"
        if self._session.status.link is not Link.LIVE:
            return "Connect a signal first."
        if self._profile is None:
            return self._active.problem
        return (
            "In each round, every tile shows a symbol. Find the tile that you want, and do what its symbol says "
            "while the tiles are lit. After several rounds, Talk is sure and takes that tile."
        )

    def _show_controls(self) -> None:
        profile = self._profile
        status = self._session.status
        is_failed = profile is not None and standing_verdict(profile) is Verdict.NOT_WORKING
        is_usable = profile is not None and (self.insist.isChecked() or not is_failed)
        can_start = is_usable and status.link is Link.LIVE and not self._session.in_use
        self.people.tick()
        self.insist.setVisible(is_failed)
        self._settings.setEnabled(not self.busy)
        self._typing_hint.setVisible(self.typing.isChecked())
        self._simulation.setVisible(profile is not None and profile.simulated)
        self.phrases_button.setEnabled(profile is not None)
        self.calibrate_button.setVisible(profile is None)
        self.start_button.setVisible(profile is not None)
        self.start_button.setEnabled(can_start)
        self._helper_row.setEnabled(self.busy or can_start)
        self.sleep_button.setEnabled(self.busy)
        retitle(self.sleep_button, "Wake" if self.busy and status.asleep else "Sleep")

    def _follow_profile(self) -> None:
        """Take up a change of person. Nothing that was typed for the one before stays on the screen."""
        if self._active.profile is self._profile or self.busy:
            return
        self._profile = self._active.profile
        self.question.clear()
        self.wish.clear()
        self.insist.setChecked(False)
        store = self._active.store
        self._show_preferences(Preferences.load(talk_folder(store)) if store else Preferences())

    def _show_preferences(self, preferences: Preferences) -> None:
        self.look.setCurrentIndex(_nearest(_LOOK_TIMES_S, preferences.look_s))
        self.confidence.setCurrentIndex(_nearest(_CONFIDENCES, preferences.confidence))
        self.typing.setChecked(preferences.typing is True)

    def _open(self, page: Page) -> None:
        if not self.busy:
            self.start()
        self._session.send(OpenPage(page))
        self.view.setFocus()

    def _sleep_or_wake(self) -> None:
        self._session.send(Wake() if self._session.status.asleep else Sleep())
        self.view.setFocus()

    def _tell_wish(self) -> None:
        self._session.send(Wish(self.wish.text()))
        self.view.setFocus()


def _nearest(values: tuple[float, ...], wanted: float) -> int:
    return min(range(len(values)), key=lambda index: abs(values[index] - wanted))
