import pylsl
import pytest
from PySide6.QtCore import Qt
from support.signals import microvolts
from support.streams import Amplifier, unique_name

from bci_app.live.stream_watch import StreamWatch
from bci_app.settings import Settings

SEARCH = StreamWatch.restart


def test_a_click_connects_a_headset_whose_channels_and_markers_are_then_chosen(window, later, wait, click, qtbot):
    screen = window.connect_screen
    sources = screen.sources
    SEARCH(sources.watch)
    samples = microvolts(later)[:, :8]
    samples[:, 1] = 0

    def rows(name):
        return sources.streams.findItems(name, Qt.MatchFlag.MatchStartsWith)

    with Amplifier(samples, [], speed=1) as amplifier:
        (item,) = wait(lambda: rows(amplifier.name))
        assert sources.streams.selectedItems() == rows("Simulated")
        place = sources.streams.visualItemRect(item).center()
        qtbot.mouseClick(sources.streams.viewport(), Qt.MouseButton.LeftButton, pos=place)
        wait(lambda: sources.naming.isVisible() and "from scratch" in screen.advice.text())
        assert sources.streams.selectedItems() == rows(amplifier.name)
        assert not window.sidebar.simulated.isVisible()
        sources.naming.preset.textActivated.emit("unicorn")
        click(sources.naming.remember_button)
        wait(lambda: "C3: flat. Check" in screen.quality.text())
        assert next(iter(Settings.load().channel_names.values()))[0] == "Fz"

        cues = pylsl.StreamOutlet(pylsl.StreamInfo(name := unique_name(), "Markers", 1, 0, "string", name))
        markers = sources.marking.markers
        wait(lambda: markers.findText(name) > 0)
        assert not window.session.status.info.has_markers
        markers.activated.emit(markers.findText(name))
        wait(lambda: window.session.status.info and window.session.status.info.has_markers)
        assert cues.have_consumers() and markers.currentText() == name
    wait(lambda: not rows(amplifier.name) and "lost" in window.sidebar.source.text())
    assert not screen.next_button.isEnabled() and not sources.streams.selectedItems()


def test_traces_have_a_scale_in_microvolts(window, wait):
    traces = window.connect_screen.traces
    wait(lambda: window.session.sample_count > 1250)
    assert traces.row_uv in (50, 100, 200)
    assert len(traces.curve.getData()[0]) > 1000


def test_a_board_connects_directly(window, wait, click):
    pytest.importorskip("brainflow")
    sources = window.connect_screen.sources
    sources.choose_row(1)
    assert "serial port" in sources.board.hint.text() and window.session.spec.stream is None
    sources.board.board.setCurrentText("synthetic")
    click(sources.board.connect_button)
    wait(lambda: window.session.sample_count and "board:synthetic" in window.sidebar.source.text())
    assert sources.streams.item(1).isSelected()
