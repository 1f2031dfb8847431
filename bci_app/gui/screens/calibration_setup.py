"""Before a calibration: who, which classes, and how to imagine a movement."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from bci_app.acquisition.channels import placement_advice
from bci_app.acquisition.markers import CLASSES, parse_pairs
from bci_app.calibration.profiles.store import UserStore, users
from bci_app.errors import BciError, CalibrationError
from bci_app.gui.widgets.controls import button, card, checkbox, choice, column, label, row, say, text_field
from bci_app.gui.widgets.score_views import titled
from bci_app.live.guided_calibration import DEFAULT_CLASSES, Plan
from bci_app.live.loop import Link, Status
from bci_app.settings import Settings

_LESSON = (
    (
        "1  Feel it, don't picture it",
        "Squeeze your hand for real, twice. Now recall that feeling in the muscles, without moving. That is the skill.",
    ),
    ("2  Keep it going", "When an arrow appears, repeat the imagined movement for as long as it stays: four seconds."),
    (
        "3  Stay still",
        "Keep your eyes on the centre, your jaw loose and your hands in your lap. Blink during the rests.",
    ),
    (
        "4  Rest means nothing at all",
        "At the cross, let go. It starts with 30 seconds of rest, so that doing nothing gives no command later.",
    ),
)


class CalibrationSetup(QWidget):
    def __init__(self, start: Callable[[UserStore, Plan], None]) -> None:
        super().__init__()
        self._start = start
        self.user = choice("Your name")
        self.user.setEditable(True)
        self.user.editTextChanged.connect(self._show_user)
        self.classes = {name: checkbox(titled(name), checked=name in DEFAULT_CLASSES) for name in CLASSES}
        self.sound, self.full_screen = checkbox("Beep at each cue"), checkbox("Show cues full screen")
        self.publish = checkbox("Publish cues as LSL markers")
        self.follow = checkbox("Follow the stream's own cues", checked=True)
        self.events = text_field("What the stream's markers mean", hint="Markers, if needed: 1=left_hand, 2=right_hand")
        self.warning = label(kind="warning")
        self.start_button = button("Start calibration", self.start, "primary")
        self.add_button = button("Add a few trials to my profile", lambda: self.start(adding=True))
        self.continue_button = button("Continue the interrupted calibration", lambda: self.start(resuming=True))
        settings = card(
            "Your name",
            self.user,
            label("Movements to imagine (two or more)", "heading"),
            *self.classes.values(),
            label("Cues", "heading"),
            *(self.sound, self.full_screen, self.publish, self.follow, self.events, None, self.warning),
            *(self.continue_button, self.add_button, self.start_button),
            width=380,
        )
        tips = [column(label(title, "step"), label(text, "reading"), spacing=6) for title, text in _LESSON]
        duration = label(
            "Two movements take 2 to 6 minutes. Calibration stops by itself once it is reliably good.", "muted"
        )
        lesson = column(label("How to imagine a movement", "title"), *tips, None, duration, spacing=32)
        lesson.setContentsMargins(20, 14, 20, 6)
        self.setLayout(row((card("", (lesson, 1)), 1), settings))
        self._status = Status()

    def refresh(self, status: Status) -> None:
        typed = self.user.currentText() or Settings.load().user
        if status.info and status.info.simulated != bool(self._status.info and self._status.info.simulated):
            # The simulated person's profile must not take the place of a real one by accident.
            typed = "simulated" if status.info.simulated else "" if typed == "simulated" else typed
        self.user.clear()
        self.user.addItems(users())
        self.user.setEditText(typed)
        self._status, info, live = status, status.info, status.link is Link.LIVE
        for widget in (self.follow, self.events):
            widget.setVisible(bool(info and info.has_markers))
        say(self.warning, (placement_advice(info.channels) or "") if info and live else "Connect a signal first.")
        for each in (self.start_button, self.add_button, self.continue_button):
            each.setEnabled(live)
        self._show_user()

    def _show_user(self) -> None:
        try:
            store = UserStore(self.user.currentText())
        except BciError:
            store = None
        self.add_button.setVisible(bool(store and store.history()))
        self.continue_button.setVisible(bool(store and store.unfinished()))

    def start(self, *, adding: bool = False, resuming: bool = False) -> None:
        if not self.user.currentText().strip():
            self.user.setFocus()
            raise CalibrationError("Type your name first, so that the profile can be saved.")
        classes = tuple(name for name, box in self.classes.items() if box.isChecked())
        if len(classes) < 2 and not (adding or resuming):
            raise CalibrationError("Choose two or more movements.")
        text, info = self.events.text().strip(), self._status.info
        plan = Plan(
            () if adding else classes,
            follow_markers=bool(info and info.has_markers and self.follow.isChecked()),
            events=parse_pairs(text, "1=left_hand,2=right_hand") if text else {},
            adding=adding,
            resuming=resuming,
            publish_cues=self.publish.isChecked(),
        )
        self._start(UserStore(self.user.currentText()), plan)
