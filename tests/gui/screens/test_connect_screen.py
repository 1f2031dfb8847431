from PySide6.QtCore import Qt
from support.signals import microvolts
from support.streams import Amplifier

from bci_app.live.stream_watch import StreamWatch
from bci_app.settings import Settings

SEARCH = StreamWatch.restart


def test_a_click_connects_a_headset_whose_channels_are_then_named(window, later, wait, click, qtbot):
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
        sources.preset.textActivated.emit("unicorn")
        click(sources.remember_button)
        wait(lambda: "C3: flat. Check" in screen.quality.text())
        assert next(iter(Settings.load().channel_names.values()))[0] == "Fz"
    wait(lambda: not rows(amplifier.name) and "lost" in window.sidebar.source.text())
    assert not screen.next_button.isEnabled() and not sources.streams.selectedItems()


def test_traces_have_a_scale_in_microvolts(window, wait):
    traces = window.connect_screen.traces
    wait(lambda: window.session.sample_count > 1250)
    assert traces.row_uv in (50, 100, 200)
    assert len(traces.curve.getData()[0]) > 1000
