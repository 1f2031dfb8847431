"""During a calibration: the cues, the progress, and the trials so far."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from bci_app.acquisition.markers import events_advice
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.protocol import Step
from bci_app.gui.cues import cue_for
from bci_app.gui.sound import play_tone
from bci_app.gui.widgets.controls import button, card, label, progress_bar, retitle, row, say, show_progress
from bci_app.gui.widgets.cue_view import CueView
from bci_app.gui.widgets.stage import Stage
from bci_app.gui.widgets.trial_browser import TrialBrowser
from bci_app.live.guided_calibration import LiveCalibration, Phase
from bci_app.live.messages import Link, Status


class CalibrationRun(QWidget):
    """Draws a running `LiveCalibration`, and tells it when each cue has reached the screen."""

    def __init__(self) -> None:
        super().__init__()
        self._calibration: LiveCalibration | None = None
        self._profile: Profile | None = None
        self._drawn: Step | None = None
        self._announced: Step | None = None
        self._beep_at_trials = False

        self.cue = CueView()
        self.cue.painted.connect(self._cue_painted)
        QShortcut(QKeySequence("Space"), self.cue, self.toggle_pause).setContext(Qt.ShortcutContext.WidgetShortcut)
        self.stage = Stage(self.cue)
        self.count = label()
        self.progress = progress_bar("Trials done")
        self.pause_button = button("Pause", self.toggle_pause)
        full_screen_button = button("Full screen (F11)", self.stage.toggle)
        self.finish_button = button("Stop and keep the trials", self.finish)
        self.browser = TrialBrowser()
        self.news = label()
        actions = row(self.pause_button, full_screen_button, None, self.finish_button)
        cues = card("", (self.stage, 1), self.count, self.progress, actions)
        self._trials = card("Your trials", (self.browser, 1), self.news, width=320)
        self.setLayout(row((cues, 1), self._trials))

    def begin(self, calibration: LiveCalibration, *, beep_at_trials: bool) -> None:
        """Show a calibration that has just started."""
        self._calibration = calibration
        self._beep_at_trials = beep_at_trials
        self._profile = None
        self.browser.show_profile(None, ())
        self._trials.setVisible(calibration.paradigm.feedback)  # the map is feedback too
        self.pause_button.setVisible(not calibration.plan.follow_markers)
        self.cue.setFocus()

    def toggle_pause(self) -> None:
        """Pause the cues, or go on with them."""
        if self._calibration and self._calibration.phase is Phase.PAUSED:
            self._calibration.resume()
        elif self._calibration:
            self._calibration.pause()
        self.cue.setFocus()

    def finish(self) -> None:
        """Stop now, and keep the trials so far."""
        if self._calibration:
            self._calibration.finish()

    def _cue_painted(self) -> None:
        step = self._drawn
        if self._calibration is None or step is None or step is not self._calibration.step:
            return
        self._calibration.shown()
        if step is not self._announced and (step.sound or (step.is_trial and self._beep_at_trials)):
            play_tone()
        self._announced = step

    def show_state(self, calibration: LiveCalibration, status: Status) -> None:
        """Draw this moment. Call it for every frame."""
        self._drawn = calibration.step
        message = _message(calibration, status)
        if message or calibration.step is None:
            self.cue.show_message(message)
        else:
            cue = cue_for(calibration.step, calibration.paradigm, calibration.step_done, calibration.feedback)
            self.cue.show_cue(cue)
        retitle(self.pause_button, "Resume" if calibration.phase is Phase.PAUSED else "Pause")

        training = calibration.training
        count = f"{calibration.trials_done} of at most {calibration.most_trials} trials"
        if spoiled := sum(bool(outcome.left_out) for outcome in training.outcomes):
            count += f"; {spoiled} left out for a poor signal"
        self.count.setText(count)
        show_progress(self.progress, calibration.trials_done / calibration.most_trials)
        say(self.news, " ".join(calibration.news))
        if training.profile is not self._profile:
            self._profile = training.profile
            self.browser.show_profile(training.profile, training.outcomes)


def _message(calibration: LiveCalibration, status: Status) -> str:
    """What takes the cue's place, if anything."""
    if calibration.phase is Phase.PAUSED:
        return "Paused\nPress Space to go on."
    if calibration.phase is Phase.FINISHING:
        return "Saving your profile…"
    if status.link is not Link.LIVE:
        return f"Waiting for the signal\n{status.reason}"
    if calibration.step is None and calibration.plan.follow_markers:
        return f"Waiting for cues\nThe stream has sent none yet{events_advice(calibration.training.unknown_markers)}."
    return "Getting ready…" if calibration.step is None else ""
