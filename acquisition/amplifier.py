"""What every real live source does with the samples that it pulls."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from bci_app.acquisition.chunks import Chunk, Samples, SourceInfo
from bci_app.acquisition.health import Health
from bci_app.acquisition.intake import Intake
from bci_app.acquisition.live_markers import LiveMarkers
from bci_app.acquisition.lsl.library import lsl
from bci_app.acquisition.stream_names import ChannelChoice

# A sender that keeps a pull waiting for this long has a cadence worth knowing.
_LONG_WAIT_S = 0.05
_OVERRUN_S = 0.01


class AmplifierSource(ABC):
    """A `LiveSource` that only has to say how its raw samples are pulled.

    Parameters
    ----------
    name : str
    rate_hz : float
        The stated rate.
    simulated : bool
        Whether the signal is nobody's.
    channels : ChannelChoice
    markers : LiveMarkers
    clock : callable
        Tells the time in seconds.
    """

    def __init__(
        self,
        name: str,
        rate_hz: float,
        simulated: bool,
        channels: ChannelChoice,
        markers: LiveMarkers,
        clock: Callable[[], float],
    ) -> None:
        self.info = SourceInfo(
            name, channels.names, rate_hz, simulated, markers.is_open, marker_choices=markers.choices
        )
        self._channels = channels
        self._markers = markers
        self._clock = clock
        self._intake = Intake(f"The stream '{name}'", rate_hz, clock())

    @abstractmethod
    def _pull(self, timeout_s: float) -> tuple[Samples, Samples]:
        """Return all columns of what has arrived, as (samples, columns), and its stamps on LSL's clock."""

    def read(self, timeout_s: float) -> Chunk | None:
        """Return what has arrived, or None after `timeout_s`. Raise `StreamError` once the source is gone."""
        if not self._intake.has_chunk:
            asked_s = self._clock()
            samples, stamps = self._pull(timeout_s)
            now_s = self._clock()
            # A pull that overran its time was held up on our side.
            if _LONG_WAIT_S <= now_s - asked_s <= timeout_s + _OVERRUN_S:
                self._intake.note_wait()
            for text, stamp_s in self._markers.read(samples, stamps):
                self._intake.add_marker(text, now_s, stamp_s)
            self._intake.push(samples[:, self._channels.columns], stamps, now_s, self._clock_offset_s())
        if self._intake.has_chunk:
            self._channels.confirm()
        return self._intake.pop()

    def mark(self, text: str, clock_s: float) -> None:
        """Add a marker, stamped on LSL's clock, to a coming chunk."""
        self._intake.add_marker(text, clock_s + self._clock_offset_s())

    def health(self) -> Health:
        """Return the source's state now."""
        return self._intake.health(self._clock())

    def close(self) -> None:
        """Disconnect."""
        self._markers.close()

    def _clock_offset_s(self) -> float:
        return self._clock() - lsl().local_clock()
