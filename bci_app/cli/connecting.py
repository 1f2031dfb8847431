"""A live session for a command in the terminal."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager

from bci_app.acquisition.sources import SourceSpec
from bci_app.cli.terminal import tell
from bci_app.errors import BciError, StreamError
from bci_app.live.messages import Link, Message, ModeEnded, Status, cause_of
from bci_app.live.session import Session

POLL_S = 0.02


def source_spec(arguments: Namespace, markers: str | None = None) -> SourceSpec:
    """Return the source that the options name, with the marker stream or trigger channel that gives its cues."""
    return SourceSpec(arguments.stream, arguments.channels, markers, rename=arguments.rename_channels)


@contextmanager
def connected(spec: SourceSpec) -> Iterator[Session]:
    """Yield a connected session, which tells the person of any trouble with the signal or the disk."""
    with closing(Session()) as session:
        connect(session, spec)
        session.listeners.append(TroubleTeller())
        yield session


def connect(session: Session, spec: SourceSpec) -> None:
    """Connect a session and wait for it, or raise a `StreamError` that says why it failed."""
    listeners = session.listeners
    session.listeners = []  # they would tell the same reason
    session.connect(spec)
    while session.status.link is Link.CONNECTING:
        session.poll(POLL_S)
    session.listeners = listeners
    if session.status.link is Link.NONE:
        raise StreamError(session.status.reason)


class TroubleTeller:
    """A listener that tells each problem once."""

    def __init__(self) -> None:
        self._reason = ""
        self._notes_told: set[str] = set()

    def __call__(self, message: Message) -> None:
        """Tell what is new in a message."""
        if isinstance(message, ModeEnded):
            self._reason = message.error  # the command ends with this sentence
        elif isinstance(message, BciError):
            self._tell_once(str(message))
        elif isinstance(message, Status):
            self._tell_once(message.reason)
            for kind, note in {"delay": message.delay_note, "markers": message.marker_note}.items():
                if note and kind not in self._notes_told:
                    self._notes_told.add(kind)
                    tell(note)

    def _tell_once(self, reason: str) -> None:
        if reason and cause_of(reason) != cause_of(self._reason):
            tell(reason)
        self._reason = reason
