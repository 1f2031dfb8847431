"""Playing a replay: the EEG, the decoder's output, and the controls."""

import time

from PySide6.QtWidgets import QWidget

from bci_app.acquisition.markers import REST
from bci_app.gui.playback import Playback
from bci_app.gui.widgets.controls import button, choice, column, label, retitle, row, slider
from bci_app.gui.widgets.drawing import titled
from bci_app.gui.widgets.signal_plots import TracePlot
from bci_app.gui.widgets.timeline_plot import TimelinePlot

_SPEEDS = (0.5, 1, 2, 4, 16)
_STEPS_PER_S = 10
# Both plots get these margins, so that their times line up.
_AXIS_PX = {"left": 70, "right": 54}


class Player(QWidget):
    """The EEG over the timeline, a page at a time.

    Attributes
    ----------
    time_s : float
        Where the play head is.
    playing : bool
    """

    def __init__(self) -> None:
        super().__init__()
        self._playback: Playback | None = None
        self._page: object = None
        self._ticked_s = 0.0
        self.time_s = 0.0
        self.playing = False

        self.now = label(kind="heading")
        self.file = choice("Recording")
        self.file.activated.connect(self._show_file)
        self.traces = TracePlot("EEG over motor cortex", "")
        self.traces.hideAxis("bottom")
        self.traces.setMinimumHeight(70)
        self.timeline = TimelinePlot()
        self.timeline.sought.connect(self.seek)
        self.timeline.showAxis("right")
        self.timeline.getAxis("right").setTicks([[]])
        self.timeline.getAxis("right").setPen(None)
        for plot in (self.traces, self.timeline):
            for side, width in _AXIS_PX.items():
                plot.getAxis(side).setWidth(width)
        self.play_button = button("Play", self.toggle, "primary")
        self.play_button.setMinimumWidth(84)
        self.speed = choice("Speed", [f"{speed:g}×" for speed in _SPEEDS])
        self.speed.setMinimumContentsLength(3)
        self.speed.setCurrentIndex(_SPEEDS.index(1))
        self.position = slider("Position", 0, _STEPS_PER_S, 30 * _STEPS_PER_S)
        self.position.actionTriggered.connect(lambda: self.seek(self.position.sliderPosition() / _STEPS_PER_S))
        controls = row(self.play_button, self.speed, (self.position, 1))
        heading = row((self.now, 3), (self.file, 2))
        self.setLayout(column(heading, (self.traces, 2), (self.timeline, 3), controls, spacing=4))

    def show_playback(self, playback: Playback) -> None:
        """Show the start of the first file's scored part."""
        self._playback = playback
        self.playing = False
        self.file.clear()
        self.file.addItems([timeline.info.name for timeline in playback.result.timelines])
        self._show_file(0)

    def go_to_trial(self, index: int) -> None:
        """Move the play head to the cue of one of the result's trials."""
        assert self._playback
        self._show_file(self._playback.file_of(index))
        self.seek(self._playback.result.trials[index].onset_s)

    def _show_file(self, file: int) -> None:
        assert self._playback
        timeline = self._playback.result.timelines[file]
        self.file.setCurrentIndex(file)
        self.position.setMaximum(int(timeline.duration_s * _STEPS_PER_S))
        self._page = None
        self.seek(timeline.held_out_s)

    def seek(self, time_s: float) -> None:
        """Move the play head. Playing ends at the end of the file."""
        assert self._playback
        file = self.file.currentIndex()
        timeline = self._playback.result.timelines[file]
        paradigm = self._playback.result.profile.paradigm
        self.time_s = max(0.0, min(time_s, timeline.duration_s))
        self.playing = self.playing and self.time_s < timeline.duration_s
        span_s, samples = self._playback.page(file, self.time_s)
        if span_s != self._page:
            self._page = span_s
            self.timeline.show_page(timeline, paradigm, span_s)
            self.traces.show_signal(samples, self._playback.channels, timeline.info.rate_hz, span_s)
        self.timeline.show_time(self.time_s)
        self.position.setValue(round(self.time_s * _STEPS_PER_S))
        decision = self._playback.decision_at(file, self.time_s)
        state = titled(paradigm.task(decision.command or REST))
        if decision.signal != "ok":
            state = f"No commands ({decision.signal})"
        unscored = "  (calibrated on, not scored)" if self.time_s < timeline.held_out_s else ""
        self.now.setText(f"{self.time_s:.1f} s:  {state}{unscored}")

    def toggle(self) -> None:
        """Play or pause. At the end, play from the start."""
        if not self.playing and self.position.value() >= self.position.maximum():
            self.seek(0)
        self.playing = not self.playing

    def tick(self) -> None:
        """Move on by the time that has passed. Call it for every frame."""
        now_s = time.monotonic()
        if self.playing:
            self.seek(self.time_s + (now_s - self._ticked_s) * _SPEEDS[self.speed.currentIndex()])
        self._ticked_s = now_s
        retitle(self.play_button, "Pause" if self.playing else "Play")
