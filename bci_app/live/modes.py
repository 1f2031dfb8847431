"""What a mode of the live loop is. The loop reads the source, and its one mode decides what the signal is for."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Protocol

from bci_app.acquisition.chunks import Chunk, Marker, SourceInfo
from bci_app.acquisition.health import Health
from bci_app.acquisition.sources import LiveSource
from bci_app.live.clock import Clock
from bci_app.live.cue_sources import with_class_names
from bci_app.live.messages import IDLE, Message, Request, Status


class Host(Protocol):
    """What the loop offers its mode.

    Attributes
    ----------
    emit : callable
        Tells a message to whoever runs the loop.
    clock : Clock
    status : Status
    source : LiveSource or None
        None while the connection is lost.
    sample_count : int
        The samples read since the source was connected.
    """

    emit: Callable[[Message], None]
    clock: Clock
    status: Status
    source: LiveSource | None
    sample_count: int

    def update_status(self, **changes: Any) -> None:
        """Change fields of the status, and tell it if that made a difference."""

    def mark(self, text: str, clock_s: float | None = None) -> None:
        """Add a marker to the signal, now or at a time on LSL's clock. The simulated person follows it."""

    def stop(self) -> None:
        """End the mode."""


class Mode:
    """The idle mode, which does nothing with the signal. Other modes override what they need."""

    name: ClassVar[str] = IDLE

    def connected(self, info: SourceInfo) -> None:
        """Begin on an unbroken signal, at the start and after each reconnection. A `BciError` refuses it."""

    def relabel(self, markers: tuple[Marker, ...]) -> tuple[Marker, ...]:
        """Return a chunk's markers as they are to be recorded and passed on."""
        return with_class_names(markers)

    def take(self, chunk: Chunk, health: Health) -> None:
        """Use the next samples."""

    def tick(self) -> None:
        """Do what cannot wait for samples. It is called once in every step of the loop."""

    def halted(self) -> None:
        """React to a signal that has stalled or was lost."""

    def disconnected(self) -> None:
        """React to a source that was lost, after `halted`."""

    def handle(self, request: Request) -> None:
        """Carry out a request."""

    def close(self) -> None:
        """Let go of everything."""


class StartMode(Request, ABC):
    """A request to change to the mode called `mode_name`. Each mode has its own, which holds its settings."""

    mode_name: ClassVar[str]

    @abstractmethod
    def build(self, host: Host) -> Mode:
        """Make the mode. A `BciError` refuses it."""
