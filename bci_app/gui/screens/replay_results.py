"""A replay's scores, with its player."""

from PySide6.QtWidgets import QWidget

from bci_app.gui.playback import Playback
from bci_app.gui.widgets.confusion_view import CONFUSION_TITLE, ConfusionView
from bci_app.gui.widgets.controls import card, column, label, row, say, scrolling
from bci_app.gui.widgets.figures import Figures
from bci_app.gui.widgets.map_view import MapView
from bci_app.gui.widgets.player import Player
from bci_app.gui.widgets.score_plots import KappaPlot
from bci_app.gui.wording import describe_trial, replay_figures


class ReplayResults(QWidget):
    """The figures and notes on the left; the player, confusion matrix, kappa and map on the right."""

    def __init__(self) -> None:
        super().__init__()
        self.notes = label(kind="warning")
        self.figures = Figures(columns=1)
        self.player = Player()
        self.confusion = ConfusionView()
        self.kappa = KappaPlot()
        self.map = MapView("")
        self.map.chosen.connect(self._go_to_trial)
        self.caption = label(kind="muted")

        scores = card("", (scrolling(column(self.notes, self.figures, None)), 1), width=250)
        details = row(
            (card(CONFUSION_TITLE, (self.confusion, 1)), 1),
            (card("Kappa over time", (self.kappa, 1)), 1),
            (card("Trials", (self.map, 1), self.caption), 1),
        )
        self.setLayout(row(scores, (column((card("", (self.player, 1)), 3), (details, 2)), 1)))

    def show_playback(self, playback: Playback) -> None:
        """Show a finished replay."""
        result = playback.result
        say(self.notes, "\n\n".join(result.notes))
        self.figures.show_figures(replay_figures(result))
        self.player.show_playback(playback)
        self.confusion.show_score(result.all_trials, result.profile.paradigm)
        self.kappa.show_kappa(result.kappa_over_time)
        self.map.show_trials(result.profile, result.trials)
        self.caption.setText("Click one to go to it." if result.trials else "")

    def _go_to_trial(self, index: int) -> None:
        self.player.go_to_trial(index)
        self.caption.setText(describe_trial(index, self.map.trials[index]))
