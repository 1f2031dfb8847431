"""Traces, the spectrum and the replay timeline."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGraphicsRectItem, QSizePolicy

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.markers import REST
from bci_app.acquisition.units import amplitude_spectrum
from bci_app.gui.theme import colours
from bci_app.models.stream.filtering import BAND_HZ, RATE_HZ
from bci_app.offline.replaying import Timeline
from bci_app.palette import ARROWS, COLOURS, NEUTRAL

_TRACE_POINTS = 14_000  # over all channels: what can be painted at 30 frames a second
_SYMBOLS = {"left_hand": "t3", "right_hand": "t2", "both_hands": "t1", "feet": "t", "tongue": "d"}
_LINES = (
    Qt.PenStyle.SolidLine,
    Qt.PenStyle.DashLine,
    Qt.PenStyle.DotLine,
    Qt.PenStyle.DashDotLine,
    Qt.PenStyle.DashDotDotLine,
)


class _Plot(pg.PlotWidget):
    def __init__(self, name: str, x_label: str) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setLabel("bottom", x_label)
        self.setMinimumHeight(110)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.getPlotItem().disableAutoRange()


class TracePlot(_Plot):
    def __init__(self, name: str) -> None:
        super().__init__(name, "Seconds")
        self.curve = pg.PlotCurveItem(pen=pg.mkPen(colours().accent), skipFiniteCheck=True)
        self.addItem(self.curve)
        self._layout: object = None
        self.getAxis("left").setTicks([[]])

    def show_signal(
        self, samples: Samples, channels: Sequence[str], rate_hz: float, seconds: float, end: int = 0
    ) -> None:
        """`end` numbers the last sample, so that peaks keep their bins while the traces scroll."""
        every = 1 + 14 * len(channels) // max(60, self.height() - 40)
        if self._layout != (layout := (tuple(channels), seconds, every)):
            self._layout = layout
            self.getAxis("left").setTicks([[(-i, name) for i, name in enumerate(channels)][::every]])
            self.getPlotItem().setRange(xRange=(0, seconds), yRange=(0.3 - len(channels), 0.7), padding=0)
        step = max(1, round(2 * seconds * rate_hz * len(channels) / _TRACE_POINTS))
        samples = samples[: len(samples) - end % step]
        samples = samples[len(samples) % step :]
        if len(samples) < 2 * step:
            self.curve.setData([], [])
            return
        bins = samples.reshape(-1, step, len(channels))
        peaks = np.nan_to_num(
            np.stack([bins.min(axis=1), bins.max(axis=1)], axis=1).reshape(-1, len(channels)) if step > 2 else samples
        ).T
        peaks = peaks - peaks.mean(axis=1, keepdims=True)
        size = 2.0 ** np.round(np.log2(8 * np.median(peaks.std(axis=1)) + 1e-6))  # in steps, so that it holds still
        heights = np.clip(peaks / size, -0.9, 0.9) - np.arange(len(channels))[:, None]
        times = np.linspace(seconds - len(samples) / rate_hz, seconds, peaks.shape[1])
        joined = np.ones(peaks.shape, bool)
        joined[:, -1] = False
        self.curve.setData(np.tile(times, len(channels)), heights.ravel(), connect=joined.ravel())


class SpectrumPlot(_Plot):
    def __init__(self) -> None:
        super().__init__("Spectrum", "Hz (the decoder reads the shaded band)")
        self.setLabel("left", "dB")
        shade = pg.mkColor(colours().accent)
        shade.setAlpha(28)
        self.addItem(pg.LinearRegionItem(BAND_HZ, movable=False, brush=shade, pen=pg.mkPen(None)))
        self.curve = self.plot(pen=pg.mkPen(colours().accent, width=2), antialias=True)
        self.getPlotItem().setRange(xRange=(0, 65), yRange=(-25, 35), padding=0)

    def show_signal(self, samples: Samples, rate_hz: float) -> None:
        frequencies, amplitudes = amplitude_spectrum(samples, rate_hz)
        shown = (frequencies >= 1) & (frequencies <= 65)
        power = np.convolve(np.median(amplitudes[shown] ** 2, axis=1), np.ones(3), "same")
        self.curve.setData(frequencies[shown], 10 * np.log10(power + 1e-6))


class TimelinePlot(_Plot):
    """Shows `VISIBLE_S` round the play head. A click seeks."""

    VISIBLE_S = 60.0
    sought = Signal(float)

    def __init__(self) -> None:
        super().__init__("Timeline of cues, probabilities and commands", "Seconds")
        self.getAxis("left").setTicks([[(1.17, "Cue"), (1, "100%"), (0.5, "50%"), (0, "0%"), (-0.17, "Command")]])
        self.getPlotItem().setRange(xRange=(0, self.VISIBLE_S), yRange=(-0.3, 1.3), padding=0)
        self.scene().sigMouseClicked.connect(self._clicked)
        self._head = pg.InfiniteLine(pen=pg.mkPen(colours().text, width=2))
        self._timeline: Timeline | None = None

    def _clicked(self, event: pg.GraphicsScene) -> None:
        self.sought.emit(self.getPlotItem().vb.mapSceneToView(event.scenePos()).x())

    def show_timeline(self, timeline: Timeline) -> None:
        self._timeline, self._page = timeline, -1
        self.show_time(0)

    def show_time(self, time_s: float) -> None:
        if self._timeline and self._page != (page := int(time_s // self.VISIBLE_S)):
            self._page = page
            self._draw_page(self._timeline, page * self.VISIBLE_S, (page + 1) * self.VISIBLE_S)
        self._head.setValue(time_s)

    def _draw_page(self, timeline: Timeline, start_s: float, stop_s: float) -> None:
        self.clear()
        decisions = timeline.decisions
        page = slice(*np.searchsorted(decisions.times_s, (start_s, stop_s)))
        times, commands = decisions.times_s[page], decisions.commands[page]
        for span in timeline.spans:
            if span.label != REST and span.stop / RATE_HZ > start_s and span.onset_s < stop_s:
                colour = pg.mkColor(COLOURS.get(span.label, NEUTRAL))
                sign = pg.TextItem(ARROWS.get(span.label, "?"), colour, anchor=(0.5, 0.5))
                sign.setPos((span.onset_s + span.stop / RATE_HZ) / 2, 1.17)
                colour.setAlpha(40)
                band = QGraphicsRectItem(span.onset_s, 0, span.stop / RATE_HZ - span.onset_s, 1.3)
                band.setBrush(colour)
                band.setPen(pg.mkPen(None))
                self.addItem(band)
                self.addItem(sign)
        for i, name in enumerate(decisions.classes):
            self.plot(
                times,
                decisions.probabilities[page, i],
                pen=pg.mkPen(COLOURS[name], width=2, style=_LINES[i]),
                antialias=True,
            )
            self.plot(times, np.full(len(times), -0.17), connect=commands == i, pen=pg.mkPen(COLOURS[name], width=4))
            starts = times[np.diff((commands == i).astype(int), prepend=0) > 0]
            self.addItem(
                pg.ScatterPlotItem(
                    starts, np.full(len(starts), -0.17), symbol=_SYMBOLS[name], size=13, brush=COLOURS[name], pen=None
                )
            )
        self.addItem(self._head)
        self.setXRange(start_s, stop_s, padding=0)
