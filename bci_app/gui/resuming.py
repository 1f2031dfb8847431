"""Starting where the last run left off, for a person who cannot use a mouse. This holds no widget."""

import time
from collections.abc import Callable
from contextlib import suppress

from bci_app.control.outputs.settings import OutputSettings
from bci_app.errors import BciError
from bci_app.gui.active_profile import ActiveProfile
from bci_app.live.last_setup import LastSetup
from bci_app.live.messages import Link
from bci_app.live.session import Session

_RETRY_S = 2.0


def remember_setup(
    session: Session, active: ActiveProfile, screen: str, false_per_minute: float, outputs: OutputSettings
) -> None:
    """Keep what has just been started for next time. Trying the simulated person does not displace a real headset."""
    if active.simulated:
        with suppress(BciError):  # nothing has been kept yet
            last = LastSetup.load()
            if last.source.stream not in (None, session.spec.stream):
                return
    LastSetup(session.spec, active.user, false_per_minute, outputs, screen).save()


class Resumption:
    """Connects to the last headset, again and again until it is switched on, and then chooses the last profile.

    Parameters
    ----------
    session : Session
    active : ActiveProfile
    clock : callable
        Returns seconds.

    Attributes
    ----------
    setup : LastSetup

    Raises
    ------
    BciError
        If nothing has been started before.
    """

    def __init__(self, session: Session, active: ActiveProfile, clock: Callable[[], float] = time.monotonic) -> None:
        self._session = session
        self._active = active
        self._clock = clock
        self._next_try_s = clock()
        self.setup = LastSetup.load()

    @property
    def overruled(self) -> bool:
        """Whether somebody has connected to another source meanwhile."""
        return self._session.status.link is not Link.NONE and self._session.spec != self.setup.source

    def advance(self) -> bool:
        """Take the next step, and return whether the signal is there. Call it after each poll."""
        link = self._session.status.link
        if link is Link.LIVE:
            self._active.follow_source()
            self._active.choose(self.setup.user)
            return True
        if link is not Link.NONE:
            self._next_try_s = self._clock() + _RETRY_S
        elif self._clock() >= self._next_try_s:
            self._session.connect(self.setup.source)
        return False
