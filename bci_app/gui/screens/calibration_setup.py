"""Before a calibration: who, which classes, and how to imagine a movement."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QGridLayout, QWidget

from bci_app.acquisition.channels import placement_advice
from bci_app.acquisition.markers import parse_classes, parse_pairs
from bci_app.calibration.paradigm import MOVEMENT_TASKS, Paradigm
from bci_app.calibration.paradigm_file import read_paradigm
from bci_app.calibration.profiles.store import UserStore, users
from bci_app.errors import BciError, CalibrationError
from bci_app.gui.active_profile import SIMULATED_USER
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
    say,
    scrolling,
    text_field,
)
from bci_app.gui.widgets.drawing import titled
from bci_app.live.calibration_plan import DEFAULT_CLASSES, Plan
from bci_app.live.messages import Link, Status

_LESSON = {
    "1  Feel it, do not picture it": (
        "Squeeze your hand twice, if you can. Now recall that feeling in the muscles, without moving."
    ),
    "2  If you cannot move, try to": (
        "Really attempt the movement, even though nothing moves. That gives the same kind of signal. "
        "Do it the same way every time."
    ),
    "3  Keep it going": (
        "Repeat the movement in your mind for as long as its shape stays: four seconds. "
        "The ring fills as the decoder recognises it, and may be wrong at first."
    ),
    "4  Stay still": "Keep your eyes on the shape and your jaw loose. Blink in the breaks.",
    "5  The grey circle means rest": (
        "Let go, and imagine nothing. This teaches the decoder when to give no command. "
        "Near the start you close your eyes until you hear a sound."
    ),
}
_OPEN_PARADIGM = "Open a paradigm file…"
_EVENTS_EXAMPLE = "1=left_hand, 2=right_hand"


def _lesson() -> QWidget:
    tips = [column(label(title, "step"), label(text, "reading"), spacing=4) for title, text in _LESSON.items()]
    duration = label(
        "Two movements take 3 to 7 minutes. Calibration stops by itself once it is reliably good.", "muted"
    )
    lesson = column(label("How to imagine a movement", "title"), *tips, None, duration, spacing=20)
    return card("", (scrolling(lesson), 1))


def _instructions(paradigm: Paradigm) -> str:
    """What takes the lesson's place, since the lesson holds only for the usual movements and timing."""
    cues = [f"{task.text or task.title}: {task.instruction}" for task in (*paradigm.tasks, paradigm.rest)]
    count = f" There are {paradigm.trial_count} trials." if paradigm.trial_count else ""
    return "\n\n".join([*cues, f"Each cue lasts {paradigm.timing.imagery_s:g} seconds.{count} Stay still meanwhile."])


class CalibrationSetup(QWidget):
    """The lesson, beside the form from which a calibration's plan is made.

    Attributes
    ----------
    started : Signal
        Carries the `UserStore` and the `Plan`.
    """

    started = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self._has_markers = False
        self.user = choice("Your name")
        self.user.setEditable(True)
        self.user.editTextChanged.connect(lambda: self._show_user())

        self.classes = {
            task.name: checkbox(titled(task), checked=task.name in DEFAULT_CLASSES) for task in MOVEMENT_TASKS
        }
        movements = QGridLayout()
        for index, box in enumerate(self.classes.values()):
            movements.addWidget(box, *divmod(index, 2))
        self.own_classes = text_field("Classes of your own", hint="Or your own: singing, subtraction")
        switch_hint = label("Choose just one for a switch: that one against rest.", "muted")
        self._class_choice = panel(column(movements, self.own_classes, switch_hint, spacing=6))
        self._paradigm_path = ""
        self.paradigm_summary = label()
        self.paradigm_summary.hide()
        self.paradigm_button = button(_OPEN_PARADIGM, self._open_or_close_paradigm)
        self.paradigm_button.setToolTip("Your own classes, cue texts, pictures, timing, blocks and feedback")
        what = (self._class_choice, self.paradigm_summary, self.paradigm_button)

        self.sound = checkbox("Beep at each trial")
        self.full_screen = checkbox("Full screen")
        self.publish = checkbox("Publish as LSL markers")
        self.follow = checkbox("Follow the stream's own cues", checked=True)
        self.events = text_field("What the stream's markers mean", hint=f"If needed: {_EVENTS_EXAMPLE}")
        self.follow.toggled.connect(self.events.setEnabled)

        self.warning = label(kind="warning")
        self.continue_button = button("Continue the interrupted one", lambda: self._start(resuming=True))
        self.add_button = button("Add trials to my profile", lambda: self._start(adding=True))
        self.search_button = button("Find what works for me", lambda: self._start(search=True))
        self.search_button.setToolTip("Tries left hand, right hand and feet, and keeps the best pair or a switch")
        self.start_button = button("Start calibration", self._start, "primary")
        self._buttons = (self.continue_button, self.add_button, self.search_button, self.start_button)

        cues = (
            row(self.sound, None, button("Try the sound", play_tone)),
            self.full_screen,
            self.publish,
            self.follow,
            self.events,
        )
        form = column(
            column(label("Your name", "heading"), self.user, spacing=6),
            column(label("What to imagine", "heading"), *what, spacing=6),
            column(label("Cues", "heading"), *cues, spacing=6),
            None,
            spacing=16,
        )
        self._lesson = _lesson()
        self.instructions = label(kind="reading")
        self._own_lesson = card("", (scrolling(column(label("What to do", "title"), self.instructions, None)), 1))
        self._own_lesson.hide()
        settings = card("", (scrolling(form), 1), self.warning, *self._buttons, width=360)
        self.setLayout(row((self._lesson, 1), (self._own_lesson, 1), settings))

    def offer_name(self, name: str) -> None:
        """Put a name in the field, in place of any that was typed."""
        self.user.setEditText(name)

    def show_status(self, status: Status) -> None:
        """Offer what this signal allows."""
        info = status.info if status.link is Link.LIVE else None
        typed = self.user.currentText()
        self.user.clear()
        if info and not info.simulated:
            self.user.addItems([name for name in users() if name != SIMULATED_USER])
        self.user.setEditText(typed)
        self._has_markers = bool(info and info.has_markers)
        self.follow.setVisible(self._has_markers)
        self.events.setVisible(self._has_markers)
        say(self.warning, (placement_advice(info.channels) or "") if info else "Connect a signal first.")
        for each in self._buttons:
            each.setEnabled(info is not None)
        self._show_user()

    def _open_or_close_paradigm(self) -> None:
        path = ""
        if not self._paradigm_path:
            path, _ = QFileDialog.getOpenFileName(self, "Open a paradigm", "", "Paradigms (*.toml);;All files (*)")
        if path:
            paradigm = read_paradigm(path)
            self.paradigm_summary.setText(f"{Path(path).name}: {', '.join(map(titled, paradigm.tasks))}")
            self.instructions.setText(_instructions(paradigm))
        self._paradigm_path = path
        self.paradigm_summary.setVisible(bool(path))
        self._own_lesson.setVisible(bool(path))
        self._lesson.setVisible(not path)
        self._class_choice.setVisible(not path)
        retitle(self.paradigm_button, "Close the paradigm file" if path else _OPEN_PARADIGM)

    def _show_user(self) -> None:
        try:
            store = UserStore(self.user.currentText())
        except BciError:
            store = None
        self.add_button.setVisible(bool(store and store.history()))
        self.continue_button.setVisible(bool(store and store.unfinished()))

    def _start(self, *, adding: bool = False, resuming: bool = False, search: bool = False) -> None:
        if not self.user.currentText().strip():
            self.user.setFocus()
            raise CalibrationError("Type your name first, so that the profile can be saved.")
        following = self._has_markers and self.follow.isChecked() and not search
        events = self.events.text().strip()
        is_new = not (adding or resuming or search)
        # Read again, so that changes to the file since it was opened count.
        paradigm = read_paradigm(self._paradigm_path) if is_new and self._paradigm_path else None
        plan = Plan(
            self._chosen_classes() if is_new and not paradigm else (),
            own_paradigm=paradigm,
            follow_markers=following,
            events=parse_pairs(events, _EVENTS_EXAMPLE) if following and events else {},
            adding=adding,
            resuming=resuming,
            search=search,
            publish_cues=self.publish.isChecked(),
        )
        self.started.emit(UserStore(self.user.currentText()), plan)

    def _chosen_classes(self) -> tuple[str, ...]:
        names = [name for name, box in self.classes.items() if box.isChecked()]
        if own := self.own_classes.text().strip():
            names.extend(parse_classes(own))
        if not names:
            raise CalibrationError("Choose something to imagine, or press 'Find what works for me'.")
        return parse_classes(names)
