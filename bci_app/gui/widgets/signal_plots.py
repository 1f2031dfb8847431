"""EEG as traces, and as a spectrum."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.units import amplitude_spectrum
from bci_app.gui.theme import colours
from bci_app.gui.traces import peaks_of, row_height_uv
from bci_app.gui.widgets.plot import Plot
from bci_app.models.stream.filtering import BAND_HZ

# Over all channels: what can be painted at 30 frames a second.
_TRACE_POINTS = 14_000
_CHANNEL_NAME_PX = 14
# A trace may reach this far towards the next row.
_CLIP_ROWS = 0.9
# Both mains frequencies show.
_SPECTRUM_HZ = (1, 65)


class TracePlot(Plot):
    """One row a channel, with a scale bar in microvolts that is one row high.

    Parameters
    ----------
    name : str
        What screen readers call it.
    x_label : str

    Attributes
    ----------
    row_uv : float
        The distance between two rows, in microvolts.
    """

    def __init__(self, name: str, x_label: str = "Seconds") -> None:
        super().__init__(name, x_label)
        self.curve = pg.PlotCurveItem(pen=pg.mkPen(colours().accent), skipFiniteCheck=True)
        self.addItem(self.curve)
        self._scale_bar = pg.PlotCurveItem(pen=pg.mkPen(colours().text, width=4))
        self.addItem(self._scale_bar)
        self.showAxis("right")
        self.getAxis("right").setPen(None)
        self.getAxis("right").setWidth(54)
        self.row_uv = 0.0
        self._axes: object = None
        self.show_nothing()

    def show_nothing(self) -> None:
        """Remove the traces and their labels."""
        self.curve.setData([], [])
        self._scale_bar.setData([], [])
        self.getAxis("left").setTicks([[]])
        self.getAxis("right").setTicks([[]])
        self._axes = None

    def show_signal(
        self, samples: Samples, channels: Sequence[str], rate_hz: float, span_s: tuple[float, float], end: int = 0
    ) -> None:
        """Draw a stretch of signal.

        Parameters
        ----------
        samples : ndarray, shape (samples, channels)
            In microvolts. The last one is drawn at the right edge.
        channels : sequence of str
        rate_hz : float
        span_s : tuple of float
            The times of the left and the right edge.
        end : int
            The number of the last sample, so that peaks keep their bins while the traces scroll.
        """
        start_s, stop_s = span_s
        step = max(1, round(2 * (stop_s - start_s) * rate_hz * len(channels) / _TRACE_POINTS))
        if len(samples) < 4 * step:
            self.show_nothing()
            return
        peaks = peaks_of(samples, step, end)
        self.row_uv = row_height_uv(peaks, self.row_uv)
        self._set_axes(tuple(channels), span_s)
        heights = np.clip(peaks / self.row_uv, -_CLIP_ROWS, _CLIP_ROWS) - np.arange(len(channels))[:, None]
        times = np.linspace(stop_s - len(samples) / rate_hz, stop_s, peaks.shape[1])
        joined = np.ones(peaks.shape, bool)
        joined[:, -1] = False
        self.curve.setData(np.tile(times, len(channels)), heights.ravel(), connect=joined.ravel())

    def _set_axes(self, channels: tuple[str, ...], span_s: tuple[float, float]) -> None:
        name_every = 1 + _CHANNEL_NAME_PX * len(channels) // max(60, self.height() - 40)
        axes = (channels, span_s, name_every, self.row_uv)
        if axes == self._axes:
            return
        self._axes = axes
        self.getAxis("left").setTicks([[(-row, name) for row, name in enumerate(channels)][::name_every]])
        self.getPlotItem().setRange(xRange=span_s, yRange=(0.3 - len(channels), 0.7), padding=0)
        middle = -(len(channels) // 2)
        self._scale_bar.setData([span_s[1], span_s[1]], [middle - 0.5, middle + 0.5])
        self.getAxis("right").setTicks([[(middle, f"{self.row_uv:g} µV")]])


class SpectrumPlot(Plot):
    """The median channel's power, with the decoder's band shaded."""

    def __init__(self) -> None:
        super().__init__("Spectrum", "Hz (shaded: what is decoded)")
        self.setLabel("left", "dB")
        shade = pg.mkColor(colours().accent)
        shade.setAlpha(28)
        self.addItem(pg.LinearRegionItem(BAND_HZ, movable=False, brush=shade, pen=pg.mkPen(None)))
        self.curve = self.plot(pen=pg.mkPen(colours().accent, width=2), antialias=True)
        self.getPlotItem().setRange(xRange=(0, _SPECTRUM_HZ[1]), yRange=(-25, 35), padding=0)
        self.getAxis("bottom").setTickSpacing(10, 10)
        self.getAxis("left").setTickSpacing(20, 20)

    def show_nothing(self) -> None:
        """Remove the curve."""
        self.curve.setData([], [])

    def show_signal(self, samples: Samples, rate_hz: float) -> None:
        """Draw the spectrum of (samples, channels) microvolts."""
        frequencies, amplitudes = amplitude_spectrum(samples, rate_hz)
        shown = (frequencies >= _SPECTRUM_HZ[0]) & (frequencies <= _SPECTRUM_HZ[1])
        power = np.convolve(np.median(amplitudes[shown] ** 2, axis=1), np.ones(3), "same")
        self.curve.setData(frequencies[shown], 10 * np.log10(power + 1e-6))
