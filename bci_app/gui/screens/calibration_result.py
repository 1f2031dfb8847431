"""After a calibration: the verdict, what was seen, and what to do next."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from bci_app.calibration.verdict import Verdict
from bci_app.gui.widgets.confusion_view import CONFUSION_TITLE, ConfusionView
from bci_app.gui.widgets.controls import button, card, column, label, row, say, scrolling
from bci_app.gui.widgets.scalp_maps import ScalpMaps
from bci_app.gui.widgets.trial_browser import TrialBrowser
from bci_app.live.guided_calibration import LiveCalibration
from bci_app.live.next_steps import next_steps

_HEADLINES = {
    Verdict.WORKS: "✓ It works",
    Verdict.TOO_FEW: "Too few trials to tell",
    Verdict.NOT_WORKING: "Not working yet",
}


class CalibrationResult(QWidget):
    """Shows a finished `LiveCalibration`.

    Attributes
    ----------
    step_chosen : Signal
        Carries a `NextStep`.
    dismissed : Signal
        Asks for the form again.
    buttons : list of QPushButton
        One for each next step, the best first.
    """

    step_chosen = Signal(object)
    dismissed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.headline = label(kind="title")
        self.summary = label(kind="reading")
        self.expectation = label()
        self.news = label()
        self.findings = label(kind="warning")
        self.notes = label(kind="muted")
        self.advice = label()
        self.buttons: list[QPushButton] = []
        self._button_column = column(spacing=8)
        self.again_button = button("Start a new calibration…", self.dismissed.emit)
        self.confusion = ConfusionView()
        self.scalp = ScalpMaps()
        self.browser = TrialBrowser()

        words = column(self.headline, self.summary, self.expectation, self.news, self.findings, self.notes, None)
        what_next = (label("What next", "heading"), self.advice, self._button_column, self.again_button)
        verdict = card("", (scrolling(words), 1), *what_next, width=360)
        key = label("Against the other trials. Imagery shows near C3, Cz or C4; the rim is eyes or jaw.", "muted")
        details = column(
            (card(CONFUSION_TITLE, (self.confusion, 1)), 2),
            (card("Where your rhythm changed", (self.scalp, 1), key), 3),
        )
        self.setLayout(row(verdict, (details, 1), (card("Your trials", (self.browser, 1)), 1)))

    def show_calibration(self, calibration: LiveCalibration) -> None:
        """Show the result, and give the best next step the focus."""
        profile = calibration.profile
        assert profile
        self.headline.setText(_HEADLINES[profile.verdict])
        self.summary.setText(str(profile.assessment))
        if profile.verdict is Verdict.WORKS:
            say(self.expectation, str(profile.expectation))
        else:
            # What was seen is better advice than the general kind.
            say(self.expectation, "" if profile.findings else profile.verdict.advice)
        say(self.news, " ".join(calibration.news))
        findings = [str(finding) for finding in profile.findings]
        say(self.findings, "\n\n".join(findings))
        say(self.notes, "\n".join(note for note in profile.notes if note not in findings))
        self.confusion.show_score(profile.assessment.score, profile.paradigm)
        self.scalp.show_profile(profile)
        self.browser.show_profile(profile, calibration.training.outcomes)

        for old in self.buttons:
            old.hide()
            old.deleteLater()
        steps = next_steps(profile, calibration.plan, calibration.path)
        self.advice.setText(steps[0].text)
        self.buttons = []
        for step in steps:
            made = button(step.title, partial(self.step_chosen.emit, step), "" if self.buttons else "primary")
            made.setToolTip(step.text)
            self._button_column.addWidget(made)
            self.buttons.append(made)
        self.buttons[0].setFocus()
