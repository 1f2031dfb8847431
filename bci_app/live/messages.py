"""What the live loop can be asked, and what it tells. All of it can cross between processes."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from bci_app.acquisition.chunks import Chunk, SourceInfo
from bci_app.calibration.profiles.profile import Profile
from bci_app.control.controller import Decision
from bci_app.errors import BciError

IDLE = "idle"
CALIBRATING = "calibrating"
CONTROLLING = "controlling"


class Request:
    """Something that the loop or its mode is asked to do. A mode ignores requests that mean nothing to it."""


@dataclass(frozen=True)
class Stop(Request):
    """End the mode, and stay connected. If `mode` names one, any other goes on."""

    mode: str | None = None


@dataclass(frozen=True)
class Mark(Request):
    """Add a marker to the signal, at the time `clock_s` on LSL's clock."""

    text: str
    clock_s: float


@dataclass(frozen=True)
class SetFalseRate(Request):
    """Allow this many false commands in a minute of rest."""

    false_per_minute: float


@dataclass(frozen=True)
class SwapProfile(Request):
    """Decode with another profile of the same classes, without stopping."""

    profile: Profile


@dataclass(frozen=True)
class Sleep(Request):
    """Send no commands until woken."""


@dataclass(frozen=True)
class Wake(Request):
    """Send commands again, and arm the keys."""


class Event:
    """Something that the loop or its mode tells."""


class Link(StrEnum):
    """The state of the connection to the source."""

    NONE = "not connected"
    CONNECTING = "connecting"
    LIVE = "connected"
    STALLED = "no signal"
    LOST = "connection lost"


@dataclass(frozen=True)
class Status(Event):
    """The state of the loop, told whenever it changes.

    Attributes
    ----------
    link : Link
    info : SourceInfo or None
        The source that is, or last was, connected.
    reason : str
        What is wrong with the signal, if anything.
    delay_note : str
        The delay that a slow sender costs, if any.
    marker_note : str
        What is amiss with the stream's markers, if anything.
    mode : str
        The name of the mode.
    asleep : bool
        Whether control sends no commands until it is woken.
    keys_need_arming : bool
        Whether keys wait for a `Wake` after a dropout.
    lost_channels : tuple of str
        The electrodes that the decoder finds unusable.
    """

    link: Link = Link.NONE
    info: SourceInfo | None = None
    reason: str = ""
    delay_note: str = ""
    marker_note: str = ""
    mode: str = IDLE
    asleep: bool = False
    keys_need_arming: bool = False
    lost_channels: tuple[str, ...] = ()

    @property
    def calibrating(self) -> bool:
        """Whether the mode is calibration."""
        return self.mode == CALIBRATING

    @property
    def controlling(self) -> bool:
        """Whether the mode is control."""
        return self.mode == CONTROLLING


@dataclass(frozen=True)
class SittingStarted(Event):
    """The chunks that follow are one unbroken signal.

    Attributes
    ----------
    info : SourceInfo
    first_sample : int
        The number of its first sample, in the count that markers use.
    path : Path or None
        Its recording, unless that could not be made.
    """

    info: SourceInfo
    first_sample: int
    path: Path | None


@dataclass(frozen=True)
class ProfileSwapped(Event):
    """A new profile now decodes. If the signal is recorded, it goes on in the recording at `path`."""

    path: Path | None


@dataclass(frozen=True)
class ModeEnded(Event):
    """A mode has ended or, with an `error`, could not start."""

    mode: str
    error: str = ""


@dataclass(frozen=True)
class MapPoint(Event):
    """Where the last two seconds lie on the profile's map."""

    point: tuple[float, float]


@dataclass(frozen=True)
class WakeCue(Event):
    """What to do now in order to wake control.

    Attributes
    ----------
    label : str
        A class, or ``rest``.
    progress : float
        From 0 to 1.
    is_trial : bool
        Whether it is a cue, and not the break between two. A cue to rest must look as busy as any other, or just
        looking at the cues could wake control.
    """

    label: str
    progress: float
    is_trial: bool


Message = Event | Chunk | Decision | BciError


def cause_of(reason: str) -> str:
    """Return a reason without its figures, which keep changing while the same trouble lasts."""
    return re.sub(r"\d+", "", reason)
