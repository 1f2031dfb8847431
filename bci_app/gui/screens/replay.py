"""Replay: open recordings, watch the decoder on them, and export the results."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QStackedLayout

from bci_app.acquisition.files.opening import SUFFIXES
from bci_app.acquisition.files.recording import open_recordings
from bci_app.acquisition.markers import REST, parse_pairs
from bci_app.calibration.from_recordings import Progress
from bci_app.calibration.profiles.store import UserStore, users
from bci_app.errors import BciError
from bci_app.gui.screens.screen import Screen
from bci_app.gui.task import TaskBar
from bci_app.gui.widgets.controls import (
    button,
    card,
    choice,
    column,
    label,
    panel,
    retitle,
    row,
    say,
    slider,
    text_field,
)
from bci_app.gui.widgets.map_view import MapView, describe_trial
from bci_app.gui.widgets.plots import TimelinePlot
from bci_app.gui.widgets.score_views import ConfusionView, ProbabilityBars, titled
from bci_app.offline.replaying import ReplayResult, Timeline, replay
from bci_app.offline.report import write_report, write_trials
from bci_app.offline.self_scoring import calibrate_and_replay

_SPEEDS = (0.5, 1, 2, 4, 16)
_SEEK_STEPS_PER_S = 10
_SELF_SCORING = "Calibrate on the earlier part"
_WELCOME = (
    "GDF, EDF, BDF, FIF, BrainVision, EEGLAB, XDF, BIDS, tables, and BCI Competition IV 2a in any of its layouts.\n"
    "With no profile chosen, it calibrates on 2a's T file, on all files but the last, or on a single file's first half."
)


class ReplayScreen(Screen):
    def __init__(self) -> None:
        super().__init__()
        self.result: ReplayResult | None = None
        self._files: list[str] = []
        self._labels: str | None = None
        self._time_s, self._ticked_s, self.playing = 0.0, 0.0, False

        self.decoder = choice("Whose decoder", [_SELF_SCORING])
        self.decoder.setMinimumWidth(220)
        self.decoder.activated.connect(lambda: self._run())
        self.events = text_field("What the markers mean", hint="Markers: 1=left_hand, 2=right_hand")
        self.names, self.rate = (
            text_field("Channel names", hint="Channels: C3, Cz, C4"),
            text_field("Sampling rate", hint="Rate, Hz"),
        )
        for field in (self.events, self.names, self.rate):
            field.returnPressed.connect(self._run)
        self.task = TaskBar()
        options = ((self.events, 4), (self.names, 3), (self.rate, 1))
        top = row(
            button("Open…", self._ask_for_files),
            self.decoder,
            button("Labels…", self._ask_for_labels),
            *options,
            spacing=8,
        )

        title, hint = label("Drop recordings here", "title"), label(_WELCOME, "muted")
        for each in (title, hint):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        welcome = card(
            "", None, title, hint, row(None, button("Open recordings…", self._ask_for_files, "primary"), None), None
        )

        self.plot, self.play_button = TimelinePlot(), button("Play", self.toggle_play, "primary")
        self.plot.sought.connect(self.seek)
        self.position = slider("Position", 0, _SEEK_STEPS_PER_S, 30 * _SEEK_STEPS_PER_S)
        self.position.actionTriggered.connect(lambda: self.seek(self.position.sliderPosition() / _SEEK_STEPS_PER_S))
        self.speed, self.file = choice("Speed", [f"{speed:g}×" for speed in _SPEEDS]), choice("Recording")
        self.speed.setCurrentIndex(1)
        self.file.activated.connect(lambda: self._show_timeline())
        self.now, self.bars = label(kind="heading"), ProbabilityBars()
        self.summary, self.notes, self.confusion = label(), label(kind="warning"), ConfusionView()
        self.map = MapView("")
        self.map.chosen.connect(self._go_to_trial)
        self.caption = label(kind="muted")
        exports = row(
            button("Export trials…", lambda: self._export("trials.csv", write_trials)),
            button("Export report…", lambda: self._export("report.html", write_report)),
            None,
        )
        player = card("", (self.plot, 1), row(self.play_button, self.speed, (self.position, 4), (self.file, 1)))
        scores = card("", self.now, self.bars, self.summary, self.notes, None, exports)
        lower = row(
            (scores, 5),
            (card("Cued against read", (self.confusion, 1)), 3),
            (card("Map", (self.map, 1), self.caption), 3),
        )
        self.pages = QStackedLayout()
        self.pages.addWidget(welcome)
        self.pages.addWidget(panel(column((player, 1), (lower, 1))))
        self.setLayout(column(top, self.task, (self.pages, 1)))

    @property
    def busy(self) -> bool:
        return self.task.busy

    def entered(self) -> None:
        chosen = self.decoder.currentText()
        self.decoder.clear()
        self.decoder.addItems([_SELF_SCORING, *(user for user in users() if UserStore(user).history())])
        self.decoder.setCurrentText(chosen)

    def stop(self) -> None:
        self.task.cancel()
        self.playing = False

    def _ask_for_files(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
        self.open(
            QFileDialog.getOpenFileNames(self, "Open recordings", "", f"Recordings ({patterns});;All files (*)")[0]
        )

    def _ask_for_labels(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Open labels", "", "Labels and events (*.mat *.csv *.tsv *.txt)")[
            0
        ]:
            self._labels = path
            self._run()

    def open(self, files: Sequence[str]) -> None:
        if files:
            self._files, self._labels = sorted(files), None
            self._run()

    def _run(self) -> None:
        if not self._files:
            return
        files, labels, names = self._files, self._labels, self.names.text().strip() or None
        events = parse_pairs(self.events.text(), "1=left_hand,2=right_hand") if self.events.text().strip() else None
        try:
            rate_hz = float(self.rate.text().replace(",", ".")) if self.rate.text().strip() else None
        except ValueError:
            raise BciError(f"The rate must be a number of Hz, not '{self.rate.text()}'.") from None
        profile = UserStore(self.decoder.currentText()).load() if self.decoder.currentIndex() else None

        def work(progress: Progress) -> ReplayResult:
            recordings = open_recordings(files, labels, events, rate_hz=rate_hz, channels=names)
            return (
                replay(recordings, profile, progress=progress)
                if profile
                else calibrate_and_replay(recordings, progress)
            )

        self.result, self.playing = None, False
        self.pages.setCurrentIndex(0)
        self.task.start(
            f"{'Replaying' if profile else 'Calibrating and replaying'} {Path(files[-1]).name}", work, self._show
        )

    def _show(self, result: ReplayResult) -> None:
        self.result, notes = result, result.notes
        self.summary.setText("\n".join(line for line in result.summary() if line not in notes))
        say(self.notes, " ".join(notes))
        self.confusion.show_score(result.all_trials)
        self.map.show_trials(result.profile, result.trials)
        self.caption.setText("Click a trial to go to it.")
        self.file.clear()
        self.file.addItems([timeline.info.name for timeline in result.timelines])
        self._show_timeline()
        self.pages.setCurrentIndex(1)
        self.play_button.setFocus()

    @property
    def _timeline(self) -> Timeline:
        assert self.result
        return self.result.timelines[self.file.currentIndex()]

    def _show_timeline(self) -> None:
        self.plot.show_timeline(self._timeline)
        self.position.setMaximum(int(self._timeline.duration_s * _SEEK_STEPS_PER_S))
        self.seek(self._timeline.held_out_s)

    def _go_to_trial(self, index: int) -> None:
        assert self.result
        trial = self.result.trials[index]
        self.file.setCurrentIndex(
            int(np.searchsorted(np.cumsum([len(t.trials) for t in self.result.timelines]), index, "right"))
        )
        self._show_timeline()
        self.seek(trial.onset_s)
        self.caption.setText(describe_trial(index, trial))

    def seek(self, time_s: float) -> None:
        self._time_s = time_s = max(0.0, min(time_s, self._timeline.duration_s))
        decisions = self._timeline.decisions
        decision = decisions[max(0, int(np.searchsorted(decisions.times_s, time_s, "right")) - 1)]
        self.plot.show_time(time_s)
        self.position.setValue(round(time_s * _SEEK_STEPS_PER_S))
        self.bars.show_shares(decision.probabilities | {"intent": decision.intent})
        state = titled(decision.command or REST) if decision.signal == "ok" else f"Stopped ({decision.signal})"
        self.now.setText(
            f"{time_s:.1f} s:  {state}" + "  (calibrated on, so not scored)" * (time_s < self._timeline.held_out_s)
        )

    def toggle_play(self) -> None:
        self.playing = not self.playing
        if self.playing and self._time_s >= self._timeline.duration_s:
            self.seek(0)

    def _export(self, name: str, write: Callable[[ReplayResult, str], None]) -> None:
        if (result := self.result) and (path := QFileDialog.getSaveFileName(self, "Export", name)[0]):
            self.task.start(
                f"Writing {Path(path).name}",
                lambda _: write(result, path),
                lambda _: self.caption.setText(f"Saved {Path(path).name}."),
            )

    def tick(self) -> None:
        self.task.tick()
        now = time.monotonic()
        if self.playing and self.result:
            self.seek(self._time_s + (now - self._ticked_s) * _SPEEDS[self.speed.currentIndex()])
            self.playing = self._time_s < self._timeline.duration_s
        self._ticked_s = now
        retitle(self.play_button, "Pause" if self.playing else "Play")
