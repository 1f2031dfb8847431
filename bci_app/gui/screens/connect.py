"""Connect: choose a signal, and see whether every electrode is good."""

import time

from bci_app.acquisition.channels import placement_advice
from bci_app.acquisition.chunks import SourceInfo
from bci_app.acquisition.quality import assess
from bci_app.acquisition.sources import SourceSpec
from bci_app.gui.active_profile import ActiveProfile
from bci_app.gui.cap_check import is_off_scalp
from bci_app.gui.screens.screen import Screen
from bci_app.gui.screens.source_panel import SourcePanel
from bci_app.gui.widgets.controls import button, card, column, label, restyle, row, say, scrolling
from bci_app.gui.widgets.quality_map import QualityMap
from bci_app.gui.widgets.signal_plots import SpectrumPlot, TracePlot
from bci_app.gui.wording import describe_quality
from bci_app.live.messages import Link
from bci_app.live.session import Session

_TRACE_S = 5.0
_SPECTRUM_S = 4.0
_QUALITY_S = 2.0
# Text that changes faster than this cannot be read.
_REFRESH_S = 0.5


class ConnectScreen(Screen):
    """The sources on the left, the signal in the middle, and the electrodes on the right.

    Parameters
    ----------
    session : Session
    active : ActiveProfile
    simulated : SourceSpec
        What the simulated person's row connects to.
    """

    def __init__(self, session: Session, active: ActiveProfile, simulated: SourceSpec) -> None:
        super().__init__()
        self._session = session
        self._active = active
        self._refreshed_s = 0.0
        self._refreshed_for: object = None

        self.sources = SourcePanel(session, simulated)
        self.traces = TracePlot("Live traces")
        self.spectrum = SpectrumPlot()
        self.head = QualityMap()
        self.quality = label()
        self.advice = label(kind="warning")
        self.next_button = button("Next: calibrate", lambda: self.go_to.emit("Calibrate"), "primary")
        self.check_button = button("Next: check my profile", lambda: self.go_to.emit("Practice"), "primary")

        signal = column((card("Live signal", (self.traces, 1)), 5), (card("Spectrum", (self.spectrum, 1)), 2))
        words = scrolling(column(self.quality, self.advice, None))
        electrodes = card("Electrodes", (self.head, 1), (words, 1), self.next_button, self.check_button, width=290)
        self.setLayout(row(card("Signal source", (self.sources, 1), width=280), (signal, 1), electrodes))
        self.check_button.hide()

    def tick(self) -> None:
        """Scroll the traces, and judge the electrodes now and then."""
        self.sources.watch.poll()
        if not self.isVisible():
            return
        status = self._session.status
        info = status.info if status.link is Link.LIVE else None
        if info:
            samples = self._session.recent(_TRACE_S)
            self.traces.show_signal(samples, info.channels, info.rate_hz, (-_TRACE_S, 0), self._session.sample_count)
        if time.monotonic() - self._refreshed_s > _REFRESH_S or status != self._refreshed_for:
            self._refreshed_s = time.monotonic()
            self._refreshed_for = status
            self.sources.refresh()
            self._show_quality(info)
            self._show_next_steps(info)

    def _show_quality(self, info: SourceInfo | None) -> None:
        status = self._session.status
        samples = self._session.recent(_SPECTRUM_S)
        advice = (status.reason, status.delay_note, status.marker_note, placement_advice(info.channels)) if info else ()
        say(self.advice, "\n\n".join(filter(None, advice)))
        if info is None or len(samples) < info.rate_hz:
            waiting = "Choose a source on the left." if status.link is Link.NONE else "Waiting for the signal…"
            self.quality.setText(status.reason or waiting)
            self.head.show_quality((), ())
            self.traces.show_nothing()
            self.spectrum.show_nothing()
            return
        self.spectrum.show_signal(samples, info.rate_hz)
        qualities = assess(samples[-round(_QUALITY_S * info.rate_hz) :], info.rate_hz)
        self.head.show_quality(info.channels, qualities)
        self.quality.setText(describe_quality(info.channels, qualities, is_off_scalp(samples, info.rate_hz)))

    def _show_next_steps(self, info: SourceInfo | None) -> None:
        returning = self._active.profile is not None
        self.check_button.setVisible(returning)
        restyle(self.next_button, "" if returning else "primary")
        for each in (self.next_button, self.check_button):
            each.setEnabled(info is not None)
