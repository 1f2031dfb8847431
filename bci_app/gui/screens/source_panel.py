"""The list of signal sources."""

from dataclasses import replace

from PySide6.QtWidgets import QAbstractItemView, QWidget

from bci_app.acquisition.boards import BOARD_PREFIX
from bci_app.acquisition.channels import have_positions
from bci_app.acquisition.chunks import SIMULATED
from bci_app.acquisition.lsl.discovery import StreamSummary, marker_streams
from bci_app.acquisition.lsl.library import own_configuration
from bci_app.acquisition.sources import SourceSpec
from bci_app.acquisition.stream_names import remember_names, remembered_names
from bci_app.errors import BciError
from bci_app.gui.screens.source_forms import BoardForm, MarkerForm, NamingForm
from bci_app.gui.widgets.controls import checkbox, column, label, listing, say, scrolling
from bci_app.live.messages import Link
from bci_app.live.session import Session
from bci_app.live.stream_watch import StreamWatch
from bci_app.settings import Settings

_NOTHING_FOUND = (
    "No headset is streaming {where}. Start its program and switch on its LSL output; it will appear here by itself."
)


class SourcePanel(QWidget):
    """The simulated person, each LSL stream, and last a row for boards.

    Choosing a row connects to it, and only the row that is connected is highlighted.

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
        self.streams.itemClicked.connect(lambda item: self.choose_row(self.streams.row(item)))
        self.streams.itemActivated.connect(lambda item: self.choose_row(self.streams.row(item)))
        self.hint = label(kind="muted")
        self.board = BoardForm()
        self.board.chosen.connect(lambda address: self._connect(SourceSpec(address)))
        self.naming = NamingForm()
        self.naming.chosen.connect(self._remember_names)
        self.marking = MarkerForm()
        self.marking.chosen.connect(lambda name: self._connect(replace(session.spec, markers=name or None)))
        self.network = checkbox("Search the local network", checked=Settings.load().local_network)
        self.network.toggled.connect(self._switch_network)
        forms = scrolling(column(self.naming, self.board, self.marking, self.hint, None))
        self.setLayout(column((self.streams, 1), (forms, 1), self.network, spacing=8))
        self.refresh()

    @property
    def _board_row(self) -> int:
        return len(self._signals) + 1

    def choose_row(self, row: int) -> None:
        """Connect to the source in a row, unless it is the connected one. The boards' row first asks which."""
        if row == self._board_row:
            self.board.open()
            self.refresh()
            return
        self.board.hide()
        if row != self._connected_row():
            self._connect(self._spec_of(self._signals[row - 1]) if row else self._simulated)

    def _spec_of(self, stream: StreamSummary) -> SourceSpec:
        has_namesake = sum(other.name == stream.name for other in self._signals) > 1
        return SourceSpec(stream.source_id if has_namesake and stream.source_id else stream.name)

    def _require_idle(self) -> None:
        if self._session.in_use:
            raise BciError("Stop what is running before changing the signal source.")

    def _connect(self, spec: SourceSpec) -> None:
        self._require_idle()
        self._session.connect(spec)
        self.refresh()

    def _connected_row(self) -> int | None:
        if self._session.status.link is Link.NONE:
            return None
        if (name := self._session.spec.stream) is None:
            return 0
        if name.startswith(BOARD_PREFIX):
            return self._board_row
        return next((row for row, each in enumerate(self._signals, 1) if name in (each.name, each.source_id)), None)

    def _connected_stream(self) -> StreamSummary | None:
        row = self._connected_row()
        return self._signals[row - 1] if row and row != self._board_row else None

    def _nameable(self) -> tuple[str, int] | None:
        """The connected source's name and number of columns, under which its channel names are remembered."""
        if stream := self._connected_stream():
            return stream.name, stream.channel_count
        info = self._session.status.info
        count = self.board.channel_count(self._session.spec.stream or "")
        return (info.name, count) if info and count else None

    def _switch_network(self, on: bool) -> None:
        Settings.change(local_network=on)
        self.watch.restart()

    def _remember_names(self, names: str) -> None:
        self._require_idle()
        if source := self._nameable():
            remember_names(*source, names)
            self._connect(self._session.spec)

    def refresh(self) -> None:
        """Follow the streams that are on offer, and the connection."""
        self._signals = [stream for stream in self.watch.streams if stream.is_signal]
        self._list_sources()
        self._offer_naming()
        info = self._session.status.info
        candidates = []
        if info and self._session.spec.stream:
            candidates = [*info.marker_choices, *marker_streams(self.watch.streams, self._connected_stream())]
        self.marking.offer(candidates, self._session.spec.markers)

    def _list_sources(self) -> None:
        texts = [f"{SIMULATED}\nNeeds no headset"]
        for stream in self._signals:
            texts.append(f"{stream.name}\n{stream.channel_count} channels, {stream.rate_hz:g} Hz, {stream.host}")
        texts.append("A board, directly…\nOpenBCI, Unicorn and others")
        if texts != [self.streams.item(row).text() for row in range(self.streams.count())]:
            self.streams.clear()
            self.streams.addItems(texts)
        selection = self.streams.selectionModel()
        if (row := self._connected_row()) is None:
            selection.clearSelection()
        else:
            selection.select(self.streams.model().index(row, 0), selection.SelectionFlag.ClearAndSelect)
        say(self.hint, "" if row or not self.board.isHidden() else self._search_hint())

    def _search_hint(self) -> str:
        if self._signals:
            return "Click your headset to connect to it."
        where = "on this network" if self.network.isChecked() else "on this computer"
        own = f" Your own LSL settings in {path} decide where to look." if (path := own_configuration()) else ""
        return _NOTHING_FOUND.format(where=where) + own

    def _offer_naming(self) -> None:
        info = self._session.status.info
        source = self._nameable()
        if (info, source) == self._named_for:
            return
        self._named_for = (info, source)
        remembered = remembered_names(*source) if source else ()
        self.naming.setVisible(bool(info and source and (remembered or not have_positions(info.channels))))
        self.naming.names.setText(", ".join(remembered))
