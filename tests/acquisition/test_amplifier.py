import numpy as np
import pytest

from bci_app.acquisition.amplifier import AmplifierSource
from bci_app.acquisition.live_markers import LiveMarkers
from bci_app.acquisition.stream_names import ChannelChoice


class Pushing(AmplifierSource):
    """Each pull takes `pull_s` on a clock of its own, and brings that much signal."""

    def __init__(self, pull_s):
        self.now_s = 0.0
        self.pull_s = pull_s
        labels = ["C3", "Cz", "C4"]
        kinds = ["EEG"] * 3
        channels = ChannelChoice("cap", labels, kinds, None, None)
        super().__init__("cap", 100, False, channels, LiveMarkers(None, labels, kinds, 100, None), lambda: self.now_s)

    def _pull(self, timeout_s):
        count = round(100 * self.pull_s)
        self.now_s += self.pull_s
        return np.random.default_rng(0).normal(0, 10, (count, 3)), self.now_s - np.arange(count)[::-1] / 100


# A pull of a second has overrun its timeout, so the reader was frozen, and that must earn the sender no patience.
@pytest.mark.parametrize(("pull_s", "cadence_s"), [(0.02, 0), (0.08, 0.08), (1.0, 0)])
def test_a_wait_within_one_read_counts_towards_the_cadence(pull_s, cadence_s):
    source = Pushing(pull_s)
    for _ in range(6):
        source.read(0.1)
    assert source.health().cadence_s == pytest.approx(cadence_s)
