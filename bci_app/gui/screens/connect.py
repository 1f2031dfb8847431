"""Connect: choose a signal, and see whether every electrode is good."""

import time

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from bci_app.acquisition.channels import PRESETS, eeg_channels, have_positions, parse_names, placement_advice
from bci_app.acquisition.chunks import SIMULATED, SourceInfo
from bci_app.acquisition.lsl.discovery import StreamSummary
from bci_app.acquisition.lsl.inlet import remember_names, remembered_key
from bci_app.acquisition.lsl.library import own_configuration
from bci_app.acquisition.quality import Quality, assess
from bci_app.errors import BciError
from bci_app.gui.screens.screen import Screen
from bci_app.gui.widgets.controls import (
    button,
    card,
    checkbox,
    choice,
    column,
    label,
    named,
    panel,
    row,
    say,
    text_field,
)
from bci_app.gui.widgets.head_views import QUALITY_SIGNS, QualityMap
from bci_app.gui.widgets.plots import SpectrumPlot, TracePlot
from bci_app.live.loop import Link, SourceSpec
from bci_app.live.session import Session
from bci_app.live.stream_watch import StreamWatch
from bci_app.settings import Settings

_TRACE_S, _QUALITY_S, _REFRESH_S = 5.0, 2.0, 0.5
_NOTHING_FOUND = (
    "No headset is streaming {where}. Start its program and switch on its LSL output; it will appear here by itself. "
    "Meanwhile, try everything with the simulated person."
)


class ConnectScreen(Screen):
    def __init__(self, session: Session, simulated: SourceSpec) -> None:
        super().__init__()
        self._session, self._simulated, self.watch = session, simulated, StreamWatch()
        self._listed: list[StreamSummary] | None = None
        self._refreshed_s = 0.0
        self._info: SourceInfo | None = None

        self.streams = named(QListWidget(), "Signal sources")
        self.streams.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.streams.itemActivated.connect(lambda: self.connect_chosen())
        self.connect_button = button("Connect", self.connect_chosen)
        self.hint = label(kind="muted")
        self.network = checkbox("Search the local network too", checked=Settings.load().local_network)
        self.network.toggled.connect(self._switch_network)
        self.preset = choice("Headset preset", ["Choose a headset…", *PRESETS])
        self.names = text_field("Channel names", hint="C3, Cz, C4, …  ( - skips one)")
        self.preset.textActivated.connect(lambda name: self.names.setText(", ".join(PRESETS.get(name, ()))))
        self.remember_button = button("Remember these names", self._remember_names)
        self.naming = panel(
            column(
                label("Name the channels, in order", "heading"),
                self.preset,
                self.names,
                self.remember_button,
                spacing=6,
            )
        )
        self.naming.hide()
        self.traces, self.spectrum, self.head = TracePlot("Live traces"), SpectrumPlot(), QualityMap()
        self.quality, self.advice = label(), label(kind="warning")
        self.next_button = button("Next: calibrate", lambda: self.go_to.emit("Calibrate"), "primary")

        sources = card(
            "Signal source", (self.streams, 1), self.connect_button, self.hint, self.naming, self.network, width=270
        )
        signal = column((card("Live signal", (self.traces, 1)), 5), (card("Spectrum", (self.spectrum, 1)), 2))
        electrodes = card("Electrodes", (self.head, 2), self.quality, self.advice, None, self.next_button, width=310)
        self.setLayout(row(sources, (signal, 1), electrodes))
        self._list_streams()
        self._show_quality(None)

    def _chosen(self) -> StreamSummary | None:
        index = self.streams.currentRow()
        return self._listed[index - 1] if self._listed and index > 0 else None

    def _connected(self) -> StreamSummary | None:
        return next((s for s in self._listed or () if self._session.spec.stream in (s.name, s.source_id)), None)

    def connect_chosen(self) -> None:
        if self._session.in_use:
            raise BciError("Stop the calibration or control before changing the signal source.")
        if stream := self._chosen():
            namesakes = sum(other.name == stream.name for other in self._listed or ()) > 1
            self._session.connect(SourceSpec(stream.source_id if namesakes and stream.source_id else stream.name))
        else:
            self._session.connect(self._simulated)

    def _switch_network(self, on: bool) -> None:
        Settings.change(local_network=on)
        self.watch.restart()
        self._listed = None

    def _remember_names(self) -> None:
        if (stream := self._connected()) is None or self._session.in_use:
            raise BciError("Channels can be named while their stream is connected and nothing is running.")
        names = parse_names(self.names.text())
        if names:
            eeg_channels([""] * stream.channel_count, given=names)
        remember_names(stream, names)
        self._session.connect(self._session.spec)

    def _list_streams(self) -> None:
        found = [stream for stream in self.watch.streams if stream.is_signal]
        if found == self._listed:
            return
        chosen, self._listed = self._chosen(), found
        self.streams.clear()
        self.streams.addItem(f"{SIMULATED}\nbuilt in, needs no headset")
        for stream in found:
            self.streams.addItem(
                QListWidgetItem(f"{stream.name}\n{stream.channel_count} channels, {stream.rate_hz:g} Hz, {stream.host}")
            )
        self.streams.setCurrentRow(found.index(chosen) + 1 if chosen in found else 0)
        where = "on this network" if self.network.isChecked() else "on this computer"
        own = f" Your own LSL settings in {path} decide where to look." if (path := own_configuration()) else ""
        say(self.hint, "" if found else _NOTHING_FOUND.format(where=where) + own)

    def tick(self) -> None:
        self.watch.poll()
        if not self.isVisible():
            return
        status = self._session.status
        if (info := status.info) and status.link is Link.LIVE:
            self.traces.show_signal(
                self._session.recent(_TRACE_S), info.channels, info.rate_hz, _TRACE_S, self._session.sample_count
            )
        if time.monotonic() - self._refreshed_s > _REFRESH_S or info != self._info:
            self._refreshed_s = time.monotonic()
            self._list_streams()
            self._show_source(info)
            self._show_quality(info if status.link is Link.LIVE else None)

    def _show_source(self, info: SourceInfo | None) -> None:
        stream = self._connected()
        remembered = Settings.load().channel_names.get(remembered_key(stream)) if stream else None
        self.naming.setVisible(bool(info and stream and (remembered or not have_positions(info.channels))))
        if info != self._info:
            self._info = info
            self.names.setText(", ".join(remembered or ()))
            say(self.advice, (placement_advice(info.channels) or "") if info else "")

    def _show_quality(self, info: SourceInfo | None) -> None:
        samples = self._session.recent(2 * _QUALITY_S)
        self.next_button.setEnabled(info is not None)
        if info is None or len(samples) < info.rate_hz:
            status = self._session.status
            self.quality.setText(
                status.reason
                or ("Choose a source and connect." if status.link is Link.NONE else "Waiting for the signal…")
            )
            self.head.show_quality((), ())
            self.traces.curve.setData([], [])
            self.spectrum.curve.setData([], [])
            return
        self.spectrum.show_signal(samples, info.rate_hz)
        qualities = assess(samples[-round(_QUALITY_S * info.rate_hz) :], info.rate_hz)
        self.head.show_quality(info.channels, qualities)
        lines = []
        for fault, sign in QUALITY_SIGNS.items():
            if names := [name for name, quality in zip(info.channels, qualities, strict=True) if quality is fault]:
                listed = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
                lines.append(f"{sign}  {listed}: {fault.label}. {fault.value}")
        self.quality.setText("\n\n".join(lines) or f"All {qualities.count(Quality.GOOD)} electrodes look good.")
