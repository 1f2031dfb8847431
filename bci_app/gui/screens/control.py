"""Control: turn imagery into commands, and send them to other programs."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

from bci_app.acquisition.markers import REST
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.protocol import Step, StepKind
from bci_app.gui.active_profile import ActiveProfile
from bci_app.gui.cues import cue_for
from bci_app.gui.resuming import remember_setup
from bci_app.gui.screens.control_settings import ControlSettings
from bci_app.gui.screens.screen import Screen
from bci_app.gui.widgets.controls import button, card, column, label, retitle, row, say, scrolling
from bci_app.gui.widgets.cue_view import Cue, CueView
from bci_app.gui.widgets.evidence_bars import EvidenceBars
from bci_app.gui.widgets.map_view import MapView
from bci_app.gui.widgets.stage import Stage
from bci_app.gui.wording import describe_sleep, why_no_commands
from bci_app.live.last_setup import LastSetup
from bci_app.live.messages import CONTROLLING, SetFalseRate, Sleep, Wake, WakeCue
from bci_app.live.session import Session


class ControlScreen(Screen):
    """The settings on the left, and on the right the command, its evidence and the map.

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

        self.settings = ControlSettings(active)
        self.settings.rate_changed.connect(self._change_rate)
        self.calibrate_button = button("Calibrate first", lambda: self.go_to.emit("Calibrate"), "primary")
        self.start_button = button("Start control", self.start, "primary")
        self.sleep_button = button("Sleep", self._toggle_sleep)
        buttons = (self.calibrate_button, self.start_button, self.sleep_button)
        settings = card("", (scrolling(column(self.settings, None)), 1), *buttons, width=320)

        self.command = CueView()
        self.command.setAccessibleName("The command")
        self.command.installEventFilter(self)
        self.stage = Stage(self.command)
        self.banner = label(kind="banner")
        self.bars = EvidenceBars()
        self.map = MapView("The map of your trials appears here.")
        now = card("", self.banner, (self.stage, 1), self.bars)
        self.setLayout(row(settings, (now, 5), (card("You, among your trials", (self.map, 1)), 3)))

    @property
    def busy(self) -> bool:
        """Whether control is running, awake or asleep."""
        return self._session.status.controlling

    @property
    def _waiting_to_wake(self) -> bool:
        return self._session.status.asleep or self._session.status.keys_need_arming

    def start(self) -> None:
        """Start control with what the settings show."""
        request = self.settings.request()
        self._session.send(request)
        self.command.setFocus()
        remember_setup(self._session, self._active, "Control", self.settings.false_per_minute, request.outputs)

    def resume(self) -> None:
        """Start asleep, with the last sensitivity and outputs."""
        self._follow_profile()
        self.settings.show_setup(LastSetup.load())
        self.start()

    def stop(self) -> None:
        """End control, which releases the outputs."""
        self._session.stop(CONTROLLING)

    def _toggle_sleep(self) -> None:
        self._session.send(Wake() if self._waiting_to_wake else Sleep())
        self.command.setFocus()

    def _change_rate(self, false_per_minute: float) -> None:
        if self._profile:
            self.bars.show_profile(self._profile.with_false_rate(false_per_minute))
        if self.busy:
            self._session.send(SetFalseRate(false_per_minute))
            if self.settings.outputs.keys.isChecked():
                self.command.setFocus()  # or the arrow keys that commands press would move the slider

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Let each class's own key tell the simulated person what to imagine."""
        if not (self.busy and self._profile and self._session.spec.stream is None):
            return False
        if event.type() == QEvent.Type.FocusOut:
            self._session.mark(REST)
        if not isinstance(event, QKeyEvent) or event.type() not in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
            return False
        pressed = QKeySequence(Qt.Key(event.key()))
        task = next((task for task in self._profile.paradigm.tasks if QKeySequence(task.key) == pressed), None)
        if task and not event.isAutoRepeat():
            self._session.mark(task.name if event.type() == QEvent.Type.KeyPress else REST)
        return task is not None

    def _follow_profile(self) -> None:
        # Control carries on with the profile that it started with, so that one stays on show.
        if self._active.profile is not self._profile and not self.busy:
            self._profile = self._active.profile
            self.map.show_trials(self._profile)
            self.bars.show_profile(self._profile)
            self.settings.show_profile(self._profile)

    def tick(self) -> None:
        """Show the latest decision."""
        if not (self.isVisible() or self.stage.full_screen):
            return
        self._follow_profile()
        self.settings.tick(self.busy)
        say(self.banner, describe_sleep(self._session.status))
        self._show_command()
        self.bars.show_decision(self._session.decision)
        self.map.show_live(self._session.map_point)
        self.calibrate_button.setVisible(self._profile is None)
        self.start_button.setVisible(self._profile is not None and not self.busy)
        self.start_button.setEnabled(self._active.ready and self.settings.allowed)
        self.sleep_button.setVisible(self.busy)
        retitle(self.sleep_button, "Wake" if self._waiting_to_wake else "Sleep")

    def _show_command(self) -> None:
        status = self._session.status
        decision = self._session.decision
        obstacle = why_no_commands(status, decision)
        if obstacle or decision is None or self._profile is None:
            self.command.show_message(obstacle)
            return
        paradigm = self._profile.paradigm
        if self._waiting_to_wake:
            wake = self._session.latest(WakeCue) or WakeCue(REST, 0.0, is_trial=False)
            step = Step(wake.label, 0.0, StepKind.TRIAL if wake.is_trial else StepKind.BREAK)
            caption = "To wake control, follow these cues until the ring is full."
            self.command.show_cue(replace(cue_for(step, paradigm, 0.0, None), feedback=wake.progress, caption=caption))
            return
        task = paradigm.task(decision.command or REST)
        caption = ""
        if status.lost_channels:
            caption = f"Carrying on without {', '.join(status.lost_channels)}."
        elif self._session.spec.stream is None:
            keys = " or ".join(task.key for task in paradigm.tasks)
            caption = f"Hold the {keys} key to make the simulated person imagine it."
        self.command.show_cue(Cue(task, task.title, "Command" if decision.command else "No command", caption=caption))
