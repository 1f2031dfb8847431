"""An LSL stream and its markers as a live source."""

import time
from collections.abc import Callable

import numpy as np

from bci_app.acquisition.amplifier import AmplifierSource
from bci_app.acquisition.channels import Names
from bci_app.acquisition.chunks import SIMULATED, Samples, check_limits
from bci_app.acquisition.live_markers import LiveMarkers
from bci_app.acquisition.lsl.discovery import StreamFinder, choose_stream
from bci_app.acquisition.lsl.library import lsl, open_inlet, start_inlet
from bci_app.acquisition.stream_names import ChannelChoice
from bci_app.errors import StreamError

# The room that a read sets aside. A backlog is read in a second step.
_USUAL_READ_S = 0.25


class LslSource(AmplifierSource):
    """An LSL stream as a `LiveSource`.

    Parameters
    ----------
    name : str
        The stream's name or source ID.
    channels, rename : str or sequence of str, optional
        The user's choice of channels; see `eeg_channels`.
    markers : str, optional
        Where its markers come from; see `LiveMarkers`.
    finder : StreamFinder, optional
        A search that is under way. Without one, the stream is waited for.
    clock : callable
        Tells the time in seconds.
    """

    def __init__(
        self,
        name: str,
        channels: Names | None = None,
        markers: str | None = None,
        finder: StreamFinder | None = None,
        *,
        rename: Names | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        wait = finder is None
        if finder is None:
            finder = StreamFinder()
            finder.wait_for(name)
        summary, description = choose_stream(finder.found(), name)
        check_limits(f"The stream '{summary.name}'", summary.channel_count, summary.rate_hz)
        self._inlet, labels, kinds = open_inlet(description)
        cues = LiveMarkers(markers, labels, kinds, summary.rate_hz, finder, summary, wait=wait)
        choice = ChannelChoice(summary.name, labels, kinds, channels, rename)
        start_inlet(self._inlet, summary.name)
        simulated = summary.name.startswith(SIMULATED) or summary.type == SIMULATED
        super().__init__(summary.name, summary.rate_hz, simulated, choice, cues, clock)

    def close(self) -> None:
        """Disconnect. liblsl can hang in ``close_stream``, so the inlet is just dropped."""
        super().close()
        self._inlet = None

    def _pull(self, timeout_s: float) -> tuple[Samples, Samples]:
        room = round(_USUAL_READ_S * self.info.rate_hz)
        try:
            samples, stamps = self._inlet.pull_chunk(timeout_s, room, min_samples=1, as_numpy=True)
            if len(stamps) == room and (backlog := self._inlet.samples_available()):
                more, later = self._inlet.pull_chunk(0, backlog, as_numpy=True)
                return np.concatenate([samples, more]), np.concatenate([stamps, later])
        except lsl().util.LostError as error:
            raise StreamError(f"The stream '{self.info.name}' was lost; check the program that sends it.") from error
        return samples, stamps
