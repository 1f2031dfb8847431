"""Opening any live source: an LSL stream, a BrainFlow board, or the simulated person."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from bci_app.acquisition.boards import BOARD_PREFIX, BoardSource
from bci_app.acquisition.channels import Names, parse_names
from bci_app.acquisition.chunks import Chunk, SourceInfo
from bci_app.acquisition.health import Health
from bci_app.acquisition.lsl.discovery import StreamFinder
from bci_app.acquisition.lsl.inlet import LslSource
from bci_app.acquisition.simulator import DEFAULT_SKILL, SimulatedPerson, SimulatedSource
from bci_app.errors import StreamError


class LiveSource(Protocol):
    """Where live samples come from."""

    info: SourceInfo

    def read(self, timeout_s: float) -> Chunk | None:
        """Return what has arrived, or None after `timeout_s`. Raise `StreamError` once the source is gone."""

    def mark(self, text: str, clock_s: float) -> None:
        """Add a marker, stamped on LSL's clock, to a coming chunk."""

    def health(self) -> Health:
        """Return how old the samples that were read last are by now, and whether they are sound."""

    def close(self) -> None:
        """Let go of the source."""


@dataclass(frozen=True)
class SourceSpec:
    """Which live source to open.

    Attributes
    ----------
    stream : str or None
        An LSL stream's name or source ID, a board such as ``board:cyton,COM3``, or None for the simulated person.
    channels : str or sequence of str, optional
        They select among labelled channels, and name unlabelled ones.
    markers : str, optional
        The marker stream or trigger channel that gives cues.
    skill, speed, seed
        The simulated person's skill (0 to 1), how many times faster than life they are, and their sitting.
    rename : str or sequence of str, optional
        Names for the columns in order, in place of their own labels.
    """

    stream: str | None = None
    channels: Names | None = None
    markers: str | None = None
    skill: float = DEFAULT_SKILL
    speed: float = 1.0
    seed: int = 0
    rename: Names | None = None

    def __post_init__(self) -> None:
        for field in ("stream", "markers"):
            if not isinstance(getattr(self, field), str | None):
                raise StreamError(f"Expected {field} as a name, got {getattr(self, field)!r:.60}.")
        for field in ("channels", "rename"):
            if getattr(self, field) is not None:
                object.__setattr__(self, field, parse_names(getattr(self, field)) or None)


def finder_for(spec: SourceSpec) -> StreamFinder | None:
    """Start the search that lets `open_source` try again without waiting, if this source needs one."""
    return None if spec.stream is None or spec.stream.startswith(BOARD_PREFIX) else StreamFinder()


def open_source(
    spec: SourceSpec,
    *,
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
    finder: StreamFinder | None = None,
) -> LiveSource:
    """Connect to a live source.

    Parameters
    ----------
    spec : SourceSpec
    clock, sleep : callable
        Tell the time and pass it, in seconds.
    finder : StreamFinder, optional
        From `finder_for`. Without one, a stream is waited for, for a few seconds.

    Returns
    -------
    LiveSource

    Examples
    --------
    >>> source = open_source(SourceSpec())
    >>> source.info.simulated
    True
    >>> source.close()
    """
    if spec.stream is None:
        return SimulatedSource(SimulatedPerson(spec.skill, spec.seed), spec.speed, clock, sleep)
    if spec.stream.startswith(BOARD_PREFIX):
        return BoardSource(spec.stream, spec.channels, spec.markers, rename=spec.rename, clock=clock)
    return LslSource(spec.stream, spec.channels, spec.markers, finder, rename=spec.rename, clock=clock)
