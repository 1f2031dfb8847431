"""The list of signal sources, and what a source may need before it can be used."""

from dataclasses import replace

from PySide6.QtWidgets import QAbstractItemView, QWidget

from bci_app.acquisition.channels import PRESETS, eeg_channels, have_positions, parse_names
from bci_app.acquisition.chunks import SIMULATED
from bci_app.acquisition.lsl.discovery import StreamSummary
from bci_app.acquisition.lsl.inlet import remember_names, remembered_key
from bci_app.acquisition.lsl.library import own_configuration
from bci_app.acquisition.sources import SourceSpec
from bci_app.errors import BciError
from bci_app.gui.widgets.controls import button, checkbox, choice, column, label, listing, panel, say, text_field
from bci_app.live.messages import Link
from bci_app.live.session import Session
from bci_app.live.stream_watch import StreamWatch
from bci_app.settings import Settings

_NOTHING_FOUND = (
    "No headset is streaming {where}. Start its program and switch on its LSL output; it will appear here by itself."
)
_FOUND_BY_NAME = "The headset's own, if any"


class SourcePanel(QWidget):
    """Choosing a row connects to it, and only the row that is connected is highlighted.

    Parameters
    ----------
    session : Session
    simulated : SourceSpec
        What the simulated person's row connects to.

    Attributes
    ----------
    watch : StreamWatch
    """

    def __init__(self, session: Session, simulated: SourceSpec) -> None:
        super().__init__()
        self._session = session
        self._simulated = simulated
        self._signals: list[StreamSummary] = []
        self._named_for: object = None
        self.watch = StreamWatch()

        self.streams = listing("Signal sources")
        self.streams.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.streams.itemClicked.connect(lambda item: self.connect_row(self.streams.row(item)))
        self.streams.itemActivated.connect(lambda item: self.connect_row(self.streams.row(item)))
        self.hint = label(kind="muted")

        self.preset = choice("Headset preset", PRESETS)
        self.preset.setPlaceholderText("Choose a headset…")
        self.preset.setCurrentIndex(-1)
        self.names = text_field("Channel names", hint="C3, Cz, C4, …  ( - skips one)")
        self.preset.textActivated.connect(lambda name: self.names.setText(", ".join(PRESETS[name])))
        self.remember_button = button("Remember these names", self._remember_names)
        heading = label("Name the channels, in order", "heading")
        self.naming = panel(column(heading, self.preset, self.names, self.remember_button, spacing=6))

        self.markers = choice("Marker stream")
        self.markers.activated.connect(self._choose_markers)
        self.marking = panel(column(label("Cues from another program", "heading"), self.markers, spacing=6))

        self.network = checkbox("Search the local network", checked=Settings.load().local_network)
        self.network.toggled.connect(self._switch_network)
        self.setLayout(column((self.streams, 1), self.hint, self.naming, self.marking, self.network, spacing=8))
        self.refresh()

    def connect_row(self, row: int) -> None:
        """Connect to the source in a row of the list, unless it is the connected one. Row 0 is the simulated person."""
        if row != self._connected_row():
            self._connect(self._spec_of(self._signals[row - 1]) if row else self._simulated)

    def _spec_of(self, stream: StreamSummary) -> SourceSpec:
        has_namesake = sum(other.name == stream.name for other in self._signals) > 1
        return SourceSpec(stream.source_id if has_namesake and stream.source_id else stream.name)

    def _connect(self, spec: SourceSpec) -> None:
        if self._session.in_use:
            raise BciError("Stop what is running before changing the signal source.")
        self._session.connect(spec)
        self.refresh()

    def _connected_row(self) -> int | None:
        if self._session.status.link is Link.NONE:
            return None
        if (name := self._session.spec.stream) is None:
            return 0
        return next((row for row, each in enumerate(self._signals, 1) if name in (each.name, each.source_id)), None)

    def _connected_stream(self) -> StreamSummary | None:
        row = self._connected_row()
        return self._signals[row - 1] if row else None

    def _switch_network(self, on: bool) -> None:
        Settings.change(local_network=on)
        self.watch.restart()

    def _remember_names(self) -> None:
        if (stream := self._connected_stream()) is None or self._session.in_use:
            raise BciError("Channels can be named while their stream is connected and nothing is running.")
        names = parse_names(self.names.text())
        if names:
            eeg_channels([""] * stream.channel_count, given=names)
        remember_names(stream, names)
        self._connect(self._session.spec)

    def _choose_markers(self, index: int) -> None:
        self._connect(replace(self._session.spec, markers=self.markers.itemText(index) if index else None))

    def refresh(self) -> None:
        """Follow the streams that are on offer, and the connection."""
        self._signals = [stream for stream in self.watch.streams if stream.is_signal]
        self._list_sources()
        self._offer_naming()
        self._offer_markers()

    def _list_sources(self) -> None:
        texts = [f"{SIMULATED}\nBuilt in, to try everything without a headset"]
        for stream in self._signals:
            texts.append(f"{stream.name}\n{stream.channel_count} channels, {stream.rate_hz:g} Hz, {stream.host}")
        if texts != [self.streams.item(row).text() for row in range(self.streams.count())]:
            self.streams.clear()
            self.streams.addItems(texts)
        selection = self.streams.selectionModel()
        if (row := self._connected_row()) is None:
            selection.clearSelection()
        else:
            selection.select(self.streams.model().index(row, 0), selection.SelectionFlag.ClearAndSelect)
        where = "on this network" if self.network.isChecked() else "on this computer"
        own = f" Your own LSL settings in {path} decide where to look." if (path := own_configuration()) else ""
        offered = "Click a headset to connect." if self._connected_stream() is None else ""
        say(self.hint, offered if self._signals else _NOTHING_FOUND.format(where=where) + own)

    def _offer_naming(self) -> None:
        info = self._session.status.info
        stream = self._connected_stream()
        if (info, stream) == self._named_for:
            return
        self._named_for = (info, stream)
        remembered = Settings.load().channel_names.get(remembered_key(stream)) if stream else None
        self.naming.setVisible(bool(info and stream and (remembered or not have_positions(info.channels))))
        self.names.setText(", ".join(remembered or ()))

    def _offer_markers(self) -> None:
        info = self._session.status.info
        names = info.marker_choices if info else ()
        self.marking.setVisible(bool(names))
        options = [_FOUND_BY_NAME, *names]
        if options != [self.markers.itemText(index) for index in range(self.markers.count())]:
            self.markers.clear()
            self.markers.addItems(options)
        if not self.markers.view().isVisible():
            self.markers.setCurrentText(self._session.spec.markers or _FOUND_BY_NAME)
