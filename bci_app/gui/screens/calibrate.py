"""Calibrate: set up, follow the cues, and read the result."""

from PySide6.QtWidgets import QStackedLayout

from bci_app.calibration.profiles.store import UserStore
from bci_app.errors import CalibrationError
from bci_app.gui.active_profile import SIMULATED_USER, ActiveProfile
from bci_app.gui.screens.calibration_result import CalibrationResult
from bci_app.gui.screens.calibration_run import CalibrationRun
from bci_app.gui.screens.calibration_setup import CalibrationSetup
from bci_app.gui.screens.screen import Screen
from bci_app.live.calibration_plan import Plan
from bci_app.live.guided_calibration import LiveCalibration, Phase
from bci_app.live.next_steps import Action, NextStep
from bci_app.live.session import Session


class CalibrateScreen(Screen):
    """Leads from the form through the cues to the result.

    Parameters
    ----------
    session : Session
    active : ActiveProfile

    Attributes
    ----------
    calibration : LiveCalibration or None
        The one that is running, or that ran last.
    """

    def __init__(self, session: Session, active: ActiveProfile) -> None:
        super().__init__()
        self._session = session
        self._active = active
        self._seen_signal: object = None
        self._seen_source: object = None
        self._store: UserStore | None = None
        self.calibration: LiveCalibration | None = None

        self.setup = CalibrationSetup()
        self.setup.started.connect(self.start)
        self.running = CalibrationRun()
        self.result = CalibrationResult()
        self.result.step_chosen.connect(self._take_step)
        self.result.dismissed.connect(self._show_setup)
        self.pages = QStackedLayout(self)
        for page in (self.setup, self.running, self.result):
            self.pages.addWidget(page)

    @property
    def busy(self) -> bool:
        """Whether a calibration is running, or being saved."""
        return self.calibration is not None and self.calibration.phase not in (Phase.DONE, Phase.FAILED)

    def entered(self) -> None:
        """Bring the form up to date."""
        self.setup.show_status(self._session.status)

    def stop(self) -> None:
        """End the calibration, and keep its trials."""
        self.running.finish()

    def start(self, store: UserStore, plan: Plan) -> None:
        """Begin a calibration for the owner of `store`."""
        if self._session.in_use:
            raise CalibrationError("Stop what is running before calibrating.")
        if store.user.casefold() == SIMULATED_USER and not self._active.simulated:
            raise CalibrationError(f"The name '{store.user}' is the simulated person's, so type your own.")
        self.calibration = LiveCalibration(self._session, store, plan)
        self._store = store
        self.pages.setCurrentWidget(self.running)
        self.running.begin(self.calibration, beep_at_trials=self.setup.sound.isChecked())
        if self.setup.full_screen.isChecked():
            self.running.stage.enter_full_screen()

    def _show_setup(self) -> None:
        self.entered()
        self.pages.setCurrentWidget(self.setup)

    def _take_step(self, step: NextStep) -> None:
        assert self._store
        if step.plan:
            self.start(self._store, step.plan)
        else:
            self._active.choose(self._store.user)
            self.go_to.emit("Practice" if step.action is Action.PRACTISE else "Control")

    def tick(self) -> None:
        """Move the calibration on, and pause it while nobody can see the cues."""
        self._follow_source()
        if (calibration := self.calibration) is None or not self.busy:
            return
        if not self.running.stage.on_show:
            calibration.pause()
        calibration.update()
        if self.busy:
            self.running.show_state(calibration, self._session.status)
        else:
            self._conclude(calibration)

    def _follow_source(self) -> None:
        """A result, and a name, belong to the source that they came from."""
        status = self._session.status
        if (status.link, status.info) != self._seen_signal:
            self._seen_signal = (status.link, status.info)
            self.setup.show_status(status)
        if status.info and (status.info.name, status.info.simulated) != self._seen_source and not self.busy:
            self._seen_source = (status.info.name, status.info.simulated)
            self.setup.offer_name(self._active.usual_user)
            self._show_setup()

    def _conclude(self, calibration: LiveCalibration) -> None:
        assert self._store
        self.running.stage.leave_full_screen()
        if calibration.phase is Phase.FAILED:
            self._show_setup()
            raise CalibrationError(calibration.error)
        self._active.choose(self._store.user)
        self.pages.setCurrentWidget(self.result)
        self.result.show_calibration(calibration)
