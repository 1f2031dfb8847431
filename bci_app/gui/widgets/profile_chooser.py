"""The choice of whose profile to use."""

from PySide6.QtWidgets import QWidget

from bci_app.calibration.profiles.standing import standing_verdict
from bci_app.calibration.verdict import Verdict
from bci_app.gui.active_profile import ActiveProfile, calibrated_users
from bci_app.gui.widgets.controls import choice, column, label, say
from bci_app.gui.widgets.drawing import titled


class ProfileChooser(QWidget):
    """A drop-down of people, over a line about the chosen profile or about why it cannot be used.

    Parameters
    ----------
    active : ActiveProfile
    """

    def __init__(self, active: ActiveProfile) -> None:
        super().__init__()
        self._active = active
        self._shown: object = None
        self.people = choice("Whose profile")
        self.people.setPlaceholderText("No profile")
        self.people.textActivated.connect(active.choose)
        self.about = label(kind="muted")
        self.warning = label(kind="warning")
        self.setLayout(column(self.people, self.about, self.warning, spacing=6))

    def showEvent(self, event: object) -> None:
        """List the people again, since another screen may have changed them."""
        self._shown = None
        self.tick()

    def tick(self) -> None:
        """Follow the active profile. Call it for every frame."""
        active = self._active
        self.people.setEnabled(not active.locked)
        state = (active.user, active.profile, active.problem)
        if state == self._shown:
            return
        self._shown = state
        self.people.clear()
        self.people.addItems(calibrated_users())
        self.people.setCurrentIndex(self.people.findText(active.store.user if active.store else active.user))
        if (profile := active.profile) is None:
            say(self.about, "")
            say(self.warning, active.problem)
            return
        paradigm = profile.paradigm
        say(self.about, "   ".join(titled(paradigm.task(name)) for name in paradigm.labels))
        verdict = standing_verdict(profile)
        say(self.warning, "" if verdict is Verdict.WORKS else f"Its verdict was: {verdict}.")
