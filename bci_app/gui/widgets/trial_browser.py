"""A calibration's trials, one by one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from bci_app.calibration.profiles.profile import Profile
from bci_app.gui.widgets.controls import column, label
from bci_app.gui.widgets.map_view import MapView
from bci_app.gui.widgets.signal_plots import TracePlot
from bci_app.gui.wording import describe_trial
from bci_app.models.stream.filtering import RATE_HZ

if TYPE_CHECKING:
    from bci_app.calibration.calibrator import TrialOutcome

_HINT = "Each shape is one trial, placed before the decoder learned from it. Click one to see its signal."


class TrialBrowser(QWidget):
    """The map, and under it the signal of the chosen trial."""

    def __init__(self) -> None:
        super().__init__()
        self.map = MapView("Each trial will add a shape here.")
        self.map.chosen.connect(self._show_trial)
        self.caption = label(kind="muted")
        self.signal = TracePlot("The chosen trial's signal")
        self.setLayout(column((self.map, 1), self.caption, (self.signal, 1), spacing=6))
        self.show_profile(None, ())

    def show_profile(self, profile: Profile | None, outcomes: Sequence[TrialOutcome]) -> None:
        """Show the trials of a profile's latest sitting, whose signals are in `outcomes`."""
        self._profile = profile
        self._outcomes = outcomes
        trials = []
        if profile:
            count = profile.assessment.earlier_count + profile.assessment.score.count
            trials = profile.latest_trials(count)
        self.map.show_trials(profile, trials)
        self.caption.setText(_HINT if profile else "")
        self.signal.hide()

    def _show_trial(self, index: int) -> None:
        trial = self.map.trials[index]
        self.caption.setText(describe_trial(index, trial))
        signals = [each.signal for each in self._outcomes if (each.onset_s, each.label) == (trial.onset_s, trial.label)]
        self.signal.setVisible(bool(signals))
        if signals and self._profile:
            self.signal.show_signal(signals[-1], self._profile.channels, RATE_HZ, (0, len(signals[-1]) / RATE_HZ))
