"""Calibrate: set up, follow the cues, and read the result."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QStackedLayout, QWidget

from bci_app.acquisition.markers import REST, events_advice
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.protocol import Step
from bci_app.calibration.scoring import Verdict
from bci_app.errors import CalibrationError
from bci_app.gui.screens.calibration_setup import CalibrationSetup
from bci_app.gui.screens.screen import Screen
from bci_app.gui.widgets.controls import button, card, column, label, panel, progress_bar, retitle, row, say
from bci_app.gui.widgets.cue_view import Cue, CueView
from bci_app.gui.widgets.head_views import PatternMaps
from bci_app.gui.widgets.map_view import MapView, describe_trial
from bci_app.gui.widgets.plots import TracePlot
from bci_app.gui.widgets.score_views import ConfusionView
from bci_app.live.guided_calibration import LiveCalibration, Phase, Plan
from bci_app.live.loop import Link
from bci_app.live.session import Session
from bci_app.models.stream.filtering import RATE_HZ
from bci_app.settings import Settings

_HEADLINES = {
    Verdict.WORKS: "✓ It works",
    Verdict.TOO_FEW: "Too few trials to tell",
    Verdict.NOT_WORKING: "✗ Not working yet",
}


class TrialBrowser(QWidget):
    """The map, and under it the signal of the chosen trial."""

    def __init__(self, calibration: Callable[[], LiveCalibration | None]) -> None:
        super().__init__()
        self._calibration = calibration
        self.map, self.caption = MapView("Each trial will add a point here."), label(kind="muted")
        self.signal = TracePlot("The chosen trial's signal")
        self.map.chosen.connect(self._show_trial)
        self.setLayout(column((self.map, 3), self.caption, (self.signal, 3), spacing=6))
        self.show_profile(None)

    def show_profile(self, profile: Profile | None) -> None:
        self._profile = profile
        self.map.show_trials(profile)
        self.caption.setText(
            "Each point was placed before the decoder learned from it. Click one to see the trial." * bool(profile)
        )
        self.signal.hide()

    def _show_trial(self, index: int) -> None:
        trial, calibration = self.map.trials[index], self._calibration()
        self.caption.setText(describe_trial(index, trial))
        outcomes = calibration.training.outcomes if calibration else ()
        signals = [each.signal for each in outcomes if (each.onset_s, each.label) == (trial.onset_s, trial.label)]
        self.signal.setVisible(bool(signals))
        if signals and self._profile:
            self.signal.show_signal(signals[-1], self._profile.channels, RATE_HZ, len(signals[-1]) / RATE_HZ)


class CalibrateScreen(Screen):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._status = session, session.status
        self.calibration: LiveCalibration | None = None
        self._profile: Profile | None = None
        self._announced: Step | None = None
        self.setup = CalibrationSetup(self._start)

        self.cue, self._large_cue = CueView(), CueView()
        self._large_cue.setParent(self, Qt.WindowType.Window)
        for keys, action in (("Esc", self._large_cue.hide), ("Space", self._toggle_pause)):
            QShortcut(QKeySequence(keys), self._large_cue, action)
        for view in (self.cue, self._large_cue):
            view.painted.connect(self._cue_painted)
        self.progress, self.count = progress_bar("Trials done"), label()
        self.browser = TrialBrowser(lambda: self.calibration)
        self.pause_button, self.finish_button = (
            button("Pause", self._toggle_pause),
            button("Stop and keep the trials", self.stop),
        )
        actions = row(
            self.pause_button, button("Full screen", self._large_cue.showFullScreen), None, self.finish_button
        )
        cues = card("", (self.cue, 1), self.count, self.progress, actions)
        self.running = panel(row((cues, 1), card("Your trials", (self.browser, 1), width=380)))

        self.headline, self.summary, self.notes = label(kind="title"), label(), label(kind="warning")
        self.confusion, self.patterns = ConfusionView(), PatternMaps()
        self.result_browser = TrialBrowser(lambda: self.calibration)
        self.next_button = button("Next: control", lambda: self.go_to.emit("Control"), "primary")
        self.more_button = button("Add more trials", lambda: self.setup.start(adding=True))
        buttons = row(None, button("Calibrate again", self._show_setup), self.more_button, self.next_button)
        key = label(
            "Blue is less power, orange more. Near the centre is motor cortex; at the rim, eyes or jaw.",
            "muted",
        )
        details = column(
            (card("Cued against read", (self.confusion, 1)), 2),
            (card("What the decoder uses", (self.patterns, 1), key), 3),
        )
        verdict = card("", self.headline, self.summary, self.notes, buttons)
        self.result = panel(column(verdict, (row((details, 1), (card("Your trials", (self.result_browser, 1)), 1)), 1)))

        self.pages = QStackedLayout(self)
        for page in (self.setup, self.running, self.result):
            self.pages.addWidget(page)

    @property
    def busy(self) -> bool:
        return self.calibration is not None and self.calibration.phase not in (Phase.DONE, Phase.FAILED)

    def entered(self) -> None:
        self.setup.refresh(self._session.status)

    def _show_setup(self) -> None:
        self.entered()
        self.pages.setCurrentWidget(self.setup)

    def _start(self, store: UserStore, plan: Plan) -> None:
        self.calibration = LiveCalibration(self._session, store, plan)
        self._profile, self._user = None, store.user
        self.browser.show_profile(None)
        self.pause_button.setVisible(not plan.follow_markers)
        self.pages.setCurrentWidget(self.running)
        self.cue.setFocus()
        if self.setup.full_screen.isChecked():
            self._large_cue.showFullScreen()

    def _toggle_pause(self) -> None:
        if self.calibration:
            (self.calibration.resume if self.calibration.phase is Phase.PAUSED else self.calibration.pause)()

    def stop(self) -> None:
        if self.calibration:
            self.calibration.finish()

    def _cue_painted(self) -> None:
        if self.calibration and (step := self.calibration.step) and step is self._drawn:
            self.calibration.shown()
            if step is not self._announced and step.label != REST and self.setup.sound.isChecked():
                QApplication.beep()
            self._announced = step

    def tick(self) -> None:
        status = self._session.status
        if (status.link, status.info) != (self._status.link, self._status.info):
            self._status = status
            self.entered()
        if (calibration := self.calibration) is None or not self.busy:
            return
        if not (self.isVisible() or self._large_cue.isVisible()):
            calibration.pause()  # nobody can see the cues
        calibration.update()
        if self.busy:
            self._show_running(calibration)
            return
        self._large_cue.hide()
        if calibration.profile:
            self._show_result(calibration.profile)
        else:
            self._show_setup()
        if calibration.phase is Phase.FAILED:
            raise CalibrationError(calibration.error)
        Settings.change(user=self._user)

    def _show_running(self, calibration: LiveCalibration) -> None:
        step, training, status = calibration.step, calibration.training, self._session.status
        message = {Phase.PAUSED: "Paused", Phase.FINISHING: "Saving your profile…"}.get(calibration.phase, "")
        if not message and status.link is not Link.LIVE:
            message = f"Waiting for the signal.\n{status.reason}"
        elif not message and step is None:
            message = f"Waiting for cues{events_advice(training.unknown_markers)}…"
        feedback = training.feedback.get(step.label) if training.feedback and step else None
        self._drawn = step
        for view in (self.cue, self._large_cue):
            if message or step is None:
                view.show_message(message)
            else:
                task = Paradigm.of(calibration.classes).task(step.label)
                view.show_cue(Cue(task, task.title, task.instruction, feedback))
        retitle(self.pause_button, "Resume" if calibration.phase is Phase.PAUSED else "Pause")
        done, spoiled = calibration.trials_done, len(training.outcomes) - calibration.trials_done
        self.count.setText(
            f"{done} of at most {calibration.most_trials} trials"
            + f"; {spoiled} spoiled, to be repeated" * bool(spoiled)
        )
        self.progress.setValue(1000 * done // calibration.most_trials)
        if training.profile is not self._profile:
            self._profile = training.profile
            self.browser.show_profile(self._profile)

    def _show_result(self, profile: Profile) -> None:
        self.headline.setText(_HEADLINES[profile.verdict])
        self.summary.setText(
            f"{profile.verdict.advice} Before learning from each trial, it was right on {profile.assessment.score}."
        )
        say(self.notes, " ".join(profile.notes))
        self.confusion.show_score(profile.assessment.score)
        self.patterns.show_profile(profile)
        self.result_browser.show_profile(profile)
        self.pages.setCurrentWidget(self.result)
        works = profile.verdict is Verdict.WORKS
        for each, primary in ((self.next_button, works), (self.more_button, not works)):
            each.setProperty("kind", "primary" * primary)
            each.style().polish(each)
        (self.next_button if works else self.more_button).setFocus()
