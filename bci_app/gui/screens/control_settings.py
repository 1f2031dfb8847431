"""Before control: whose profile, how sensitive, and where commands go."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.standing import standing_verdict
from bci_app.calibration.thresholds import DEFAULT_FALSE_PER_MINUTE
from bci_app.calibration.verdict import Verdict
from bci_app.errors import ProfileError
from bci_app.gui.active_profile import ActiveProfile
from bci_app.gui.widgets.controls import checkbox, column, label, say, slider
from bci_app.gui.widgets.output_panel import OutputPanel
from bci_app.gui.widgets.profile_chooser import ProfileChooser
from bci_app.live.controlling import StartControl
from bci_app.live.last_setup import LastSetup

_FALSE_RATES = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)


class ControlSettings(QWidget):
    """The form from which control's request is made.

    Parameters
    ----------
    active : ActiveProfile

    Attributes
    ----------
    rate_changed : Signal
        Carries the chosen number of false commands a minute.
    """

    rate_changed = Signal(float)

    def __init__(self, active: ActiveProfile) -> None:
        super().__init__()
        self._active = active
        self._profile: Profile | None = None
        self.chooser = ProfileChooser(active)
        self.insist = checkbox("Use it all the same")
        self.sensitivity = slider("Sensitivity", len(_FALSE_RATES) - 1, 1, 1)
        self.sensitivity.valueChanged.connect(lambda: self._show_rate())
        self.rate = label(kind="muted")
        self.expectation = label()
        self.outputs = OutputPanel()
        self.hands_free = checkbox("Hands-free: start asleep")
        hands_free_hint = label("Follow the cues to wake it. Hold one command for 10 s to put it to sleep.", "muted")
        hands_free_hint.hide()
        self.hands_free.toggled.connect(hands_free_hint.setVisible)
        sections = (
            column(label("Profile", "heading"), self.chooser, self.insist, spacing=6),
            column(label("Sensitivity", "heading"), self.sensitivity, self.rate, self.expectation, spacing=6),
            column(label("Send commands to", "heading"), self.outputs, spacing=6),
            column(self.hands_free, hands_free_hint, spacing=4),
        )
        self.setLayout(column(*sections, spacing=16))
        self.show_profile(None)

    @property
    def false_per_minute(self) -> float:
        """The sensitivity, as false commands in a minute of rest."""
        return _FALSE_RATES[self.sensitivity.value()]

    @property
    def allowed(self) -> bool:
        """False for a profile that is not working, until the user insists."""
        return self.insist.isHidden() or self.insist.isChecked()

    def show_profile(self, profile: Profile | None) -> None:
        """Start again from a profile's own keys and sensitivity. Insisting on one profile says nothing of the next."""
        self._profile = profile
        self.insist.setChecked(False)
        self.insist.setVisible(profile is not None and standing_verdict(profile) is Verdict.NOT_WORKING)
        self.outputs.show_tasks(profile.paradigm.tasks if profile else ())
        self._set_rate(profile.thresholds.false_per_minute if profile else DEFAULT_FALSE_PER_MINUTE)

    def show_setup(self, setup: LastSetup) -> None:
        """Take the last run's sensitivity and outputs, to start asleep."""
        self._set_rate(setup.false_per_minute)
        self.outputs.show_settings(setup.outputs)
        self.hands_free.setChecked(True)

    def _set_rate(self, false_per_minute: float) -> None:
        self.sensitivity.setValue(int(np.abs(np.log(np.divide(_FALSE_RATES, false_per_minute))).argmin()))
        self._show_rate()

    def _show_rate(self) -> None:
        rate = self.false_per_minute
        often = f"{rate:g} false commands a minute" if rate > 1 else "one false command a minute"
        if rate < 1:
            often = f"one false command in {1 / rate:g} minutes"
        self.rate.setText(f"About {often} while you rest.")
        say(self.expectation, str(self._profile.with_false_rate(rate).expectation) if self._profile else "")
        self.rate_changed.emit(rate)

    def tick(self, running: bool) -> None:
        """Lock all but the sensitivity while control runs. Call it for every frame."""
        self.chooser.tick()
        for each in (self.insist, self.outputs, self.hands_free):
            each.setEnabled(not running)

    def request(self) -> StartControl:
        """Return the request that starts control as the form describes it."""
        if self._profile is None or self._active.store is None:
            raise ProfileError(self._active.problem)
        return StartControl(
            self._profile.with_false_rate(self.false_per_minute),
            self.outputs.chosen(),
            self._active.store.recordings if self.outputs.record.isChecked() else None,
            insist=self.insist.isChecked(),
            hands_free=self.hands_free.isChecked(),
        )
