"""Live control inside the caller's own loop."""

import math
import os
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Sequence
from numbers import Real
from pathlib import Path

from bci_app.acquisition.live_markers import NO_MARKERS
from bci_app.acquisition.sources import SourceSpec
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore
from bci_app.control.controller import Decision
from bci_app.control.outputs.settings import OutputSettings
from bci_app.errors import BciError, StreamError, check_type
from bci_app.live.controlling import StartControl
from bci_app.live.loop import LiveLoop
from bci_app.live.messages import Link, Message, Status, cause_of

_RETRY_S = 1.0

Listener = Callable[[LiveLoop, Message | None], None]


def decisions(
    profile: Profile | str | os.PathLike[str],
    stream: str,
    *,
    seconds: float | None = None,
    channels: str | Sequence[str] | None = None,
    rename_channels: str | Sequence[str] | None = None,
    outputs: OutputSettings | None = None,
    record_folder: str | os.PathLike[str] | None = None,
    insist: bool = False,
    on_event: Listener | None = None,
) -> Generator[Decision]:
    """Decode a live stream, and yield about 17 decisions a second.

    A stream that is lost is waited for. With key output, Esc ends it. Decoding runs inside your loop, so keep its
    body short: samples that had to wait give no command.

    Parameters
    ----------
    profile : Profile, str or Path
        A profile, the name of a user, or a `Path` to a profile's file.
    stream : str
        The stream's name or source ID.
    seconds : float, optional
        Stop after this long. The first 10 s give no command.
    channels : str or sequence of str, optional
        Selects among labelled channels, or names unlabelled ones. A string is a preset, or names between commas.
    rename_channels : str or sequence of str, optional
        Names the channels in order, overriding the stream's own labels.
    outputs : OutputSettings, optional
        Where else to send the commands.
    record_folder : path-like, optional
        Where to record the signal and the decisions.
    insist : bool
        Whether to accept a profile whose verdict is "not working".
    on_event : callable, optional
        Is called with the loop and every other message, and with None after each step. Without it, trouble that
        does not end decoding, such as a full disk or a wrong sampling rate, becomes a warning.

    Yields
    ------
    Decision

    Raises
    ------
    BciError
        If the stream is not found or does not suit the profile. Simulated and real never suit each other.

    Examples
    --------
    >>> for decision in decisions("me", "MyHeadset", seconds=60):  # doctest: +SKIP
    ...     if decision.command:
    ...         print(decision.time_s, decision.command)
    """
    check_type("stream", stream, str, "the name of a stream")
    check_type("seconds", seconds, Real | None, "a number")
    check_type("outputs", outputs, OutputSettings | None, "a bci_app.OutputSettings")
    check_type("record_folder", record_folder, str | os.PathLike | None, "a folder's path")
    check_type("insist", insist, bool, "True or False")
    if not (on_event is None or callable(on_event)):
        raise BciError(f"Expected on_event to be a function, got {on_event!r:.60}.")
    if seconds is not None and not seconds >= 0:
        raise BciError(f"Expected seconds to be 0 or more, got {seconds}.")
    listening = on_event is not None
    markers = None if listening or record_folder is not None else NO_MARKERS
    spec = SourceSpec(stream, channels, markers, rename=rename_channels)
    folder = None if record_folder is None else Path(record_folder)
    request = StartControl(
        profile_from(profile), outputs or OutputSettings(), folder, insist, challenge=False, on_map=listening
    )
    return run_control(spec, request, seconds, on_event or _Warner())


def profile_from(profile: Profile | str | os.PathLike[str]) -> Profile:
    """Return a profile, given itself, its user's name or a `Path` to its file."""
    check_type("profile", profile, Profile | str | os.PathLike, "a Profile or a user's name")
    if isinstance(profile, Profile):
        return profile
    return UserStore(profile).load() if isinstance(profile, str) else Profile.load(profile)


def run_control(
    spec: SourceSpec,
    request: StartControl,
    seconds: float | None,
    on_event: Listener,
    on_wait: Callable[[BciError], None] | None = None,
) -> Generator[Decision]:
    """Run a loop in this process until control stops or `seconds` have passed, and yield its decisions.

    With `on_wait`, a source that is not there yet is waited for, and that function is told why.
    """
    messages: deque[Message] = deque()
    loop = _connected_loop(spec, messages.append, on_wait)
    try:
        loop.handle(request)
        deadline_s = loop.clock.monotonic() + (math.inf if seconds is None else seconds)
        while loop.status.controlling and loop.clock.monotonic() < deadline_s:
            loop.step()
            while messages:
                if isinstance(message := messages.popleft(), Decision):
                    yield message
                else:
                    on_event(loop, message)
            on_event(loop, None)
    finally:
        loop.close()


def _connected_loop(
    spec: SourceSpec, emit: Callable[[Message], None], on_wait: Callable[[BciError], None] | None
) -> LiveLoop:
    while True:
        try:
            return LiveLoop(spec, emit)
        except StreamError as error:
            if on_wait is None:
                raise
            on_wait(error)
            time.sleep(_RETRY_S)


class _Warner:
    """Warns of trouble that does not end decoding, once for each cause."""

    def __init__(self) -> None:
        self._told: set[str] = set()

    def __call__(self, loop: LiveLoop, message: Message | None) -> None:
        if isinstance(message, BciError):
            self._warn(str(message))
        elif isinstance(message, Status) and message.link is Link.LIVE and loop.source:
            self._warn(loop.source.health().fault)

    def _warn(self, sentence: str) -> None:
        cause = cause_of(sentence)
        if cause and cause not in self._told:
            self._told.add(cause)
            warnings.warn(sentence, RuntimeWarning, stacklevel=4)
