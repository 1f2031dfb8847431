"""Control: the current command, the practice game and the outputs."""

import time

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent

from bci_app.acquisition.markers import REST
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore, users
from bci_app.calibration.scoring import Verdict
from bci_app.control.controller import SETTLE_S, Decision
from bci_app.gui.screens.screen import Screen
from bci_app.gui.widgets.controls import button, card, choice, column, label, row, say, slider
from bci_app.gui.widgets.map_view import MapView
from bci_app.gui.widgets.output_panel import OutputPanel
from bci_app.gui.widgets.practice_view import PracticeView
from bci_app.gui.widgets.score_views import ProbabilityBars, titled
from bci_app.live.loop import Link, LiveLoop, Status
from bci_app.live.practice import Practice
from bci_app.live.session import Session
from bci_app.settings import Settings

_FALSE_RATES = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
_KEYS = {
    Qt.Key.Key_Left: ("left_hand",),
    Qt.Key.Key_Right: ("right_hand",),
    Qt.Key.Key_Up: ("both_hands", "tongue"),
    Qt.Key.Key_Down: ("feet",),
    Qt.Key.Key_T: ("tongue",),
}
_FAULTS = {
    "flat": "An electrode is flat, railed or loose.",
    "noisy": "The signal is too noisy.",
    "late": "Catching up with the signal.",
}


def _describe(status: Status, decision: Decision | None) -> tuple[str, str]:
    """The headline, and the line under it."""
    if status.link is not Link.LIVE:
        return "■ Stopped", status.reason or "Connect a signal first."
    if not status.controlling:
        return "■ Stopped", "No commands are being sent."
    if decision is None or decision.signal == "settling":
        left_s = (
            max(1, SETTLE_S - (decision.time_s if decision else 0))
            if not decision or decision.time_s < SETTLE_S
            else SETTLE_S
        )
        return "Rest a moment", f"Aligning to today's signal: about {left_s:.0f} s."
    lost = f" Check {', '.join(status.lost_channels[:6])}." if status.lost_channels else ""
    if decision.signal != "ok":
        return "■ Stopped", _FAULTS.get(decision.signal, "") + lost
    simulated = status.info is not None and status.info.simulated
    usual = "The arrow keys tell the simulated person what to imagine." if simulated else "Imagine a movement to steer."
    return titled(decision.command or REST), f"Carrying on without a poor electrode.{lost}" if lost else usual


class ControlScreen(Screen):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.profile: Profile | None = None
        self._ticked_s, self._was_controlling = time.monotonic(), False

        self.user, self.warning = choice("Whose profile"), label(kind="warning")
        self.user.activated.connect(lambda: self._load())
        self.start_button = button("Start control", self.start, "primary")
        self.calibrate_button = button("Calibrate first", lambda: self.go_to.emit("Calibrate"), "primary")
        self.arm_button = button("Arm the keys again", lambda: session.call(LiveLoop.arm_keys), "primary")
        self.sensitivity = slider("Sensitivity", len(_FALSE_RATES) - 1, 1, 1)
        self.sensitivity.valueChanged.connect(self._change_sensitivity)
        self.rate, self.outputs = label(kind="muted"), OutputPanel()
        self.command, self.detail, self.bars = label(kind="title"), label(kind="muted"), ProbabilityBars()
        self.field, self.score = PracticeView(), label(kind="muted")
        self.field.installEventFilter(self)
        self.map = MapView("The map of your trials appears here.")

        settings = card(
            "Profile",
            *(self.user, self.warning, label("Sensitivity", "heading"), self.sensitivity, self.rate),
            *(
                label("Outputs", "heading"),
                self.outputs,
                None,
                self.arm_button,
                self.calibrate_button,
                self.start_button,
            ),
            width=310,
        )
        now = card("", row((column(self.command, self.detail, None, spacing=4), 1), (self.bars, 1)))
        views = row((card("Practice", (self.field, 1), self.score), 3), (card("Map", (self.map, 1)), 2))
        self.setLayout(row(settings, (column(now, (views, 1)), 1)))

    @property
    def busy(self) -> bool:
        return self._session.status.controlling

    def entered(self) -> None:
        if not self.busy:
            self.user.clear()
            self.user.addItems([user for user in users() if UserStore(user).history()])
            self.user.setCurrentText(Settings.load().user)
            self._load()

    def _load(self) -> None:
        self.profile = None
        self.map.show_trials(None)
        self.outputs.show_classes(())
        say(self.warning, "" if self.user.count() else "Nobody has calibrated yet.")
        if self.user.count():
            self.profile = profile = UserStore(self.user.currentText()).load()
            self.map.show_trials(profile)
            self.outputs.show_classes(profile.classes)
            doubt = f"This calibration's verdict was: {profile.verdict}. " * (profile.verdict is not Verdict.WORKS)
            say(self.warning, doubt + "Made with the simulated person." * profile.simulated)
        rate = self.profile.thresholds.false_per_minute if self.profile else 2.0
        self.sensitivity.setValue(min(range(len(_FALSE_RATES)), key=lambda i: abs(_FALSE_RATES[i] - rate)))
        self._change_sensitivity()

    def _change_sensitivity(self) -> None:
        rate = _FALSE_RATES[self.sensitivity.value()]
        self.rate.setText(f"About {rate:g} false commands in a minute of rest.")
        if self.busy:
            self._session.call(LiveLoop.set_false_rate, rate)

    def start(self) -> None:
        if self.profile:
            profile = self.profile.with_false_rate(_FALSE_RATES[self.sensitivity.value()])
            folder = UserStore(self.user.currentText()).recordings if self.outputs.record.isChecked() else None
            self._session.call(LiveLoop.start_control, profile, self.outputs.chosen(), folder)
            self.field.setFocus()

    def stop(self) -> None:
        self._session.stop_control()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (self.busy and self.profile and self._session.spec.stream is None):
            return False
        if event.type() == QEvent.Type.FocusOut:
            self._session.mark(REST)
        if isinstance(event, QKeyEvent) and event.type() in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
            names = [name for name in _KEYS.get(Qt.Key(event.key()), ()) if name in self.profile.classes]
            if names and not event.isAutoRepeat():
                self._session.mark(names[0] if event.type() == QEvent.Type.KeyPress else REST)
            return Qt.Key(event.key()) in _KEYS
        return False

    def tick(self) -> None:
        status, decision, now = self._session.status, self._session.decision, time.monotonic()
        elapsed_s, self._ticked_s = now - self._ticked_s, now
        if status.controlling and not self._was_controlling and self.profile:
            self.field.game = Practice(self.profile.classes)
        self._was_controlling = status.controlling
        if not self.isVisible():
            return
        if (game := self.field.game) and decision and decision.signal == "ok":
            game.advance(decision.command, min(elapsed_s, 0.2) * self._session.spec.speed)
        self.field.update()
        played = game is not None and game.rounds > 0
        self.score.setText(
            f"{game.hits} of {game.rounds} targets ({game.hit_rate:.0%}), {game.bits_per_minute:.1f} bits a minute"
            if game and played
            else " "
        )
        for target, text in zip((self.command, self.detail), _describe(status, decision), strict=True):
            target.setText(text)
        idle = dict.fromkeys((*self.profile.classes, "intent") if self.profile else (), 0.0)
        self.bars.show_shares(decision.probabilities | {"intent": decision.intent} if decision else idle)
        self.map.show_live(self._session.map_point)
        self.user.setEnabled(not status.controlling)
        self.outputs.setEnabled(not status.controlling)
        self.calibrate_button.setVisible(self.profile is None)
        self.start_button.setVisible(self.profile is not None)
        self.start_button.setEnabled(status.link is Link.LIVE and not self._session.in_use)
        self.arm_button.setVisible(status.keys_need_arming)
        self.arm_button.setEnabled(status.link is Link.LIVE)
