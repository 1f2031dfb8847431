"""`bci-app record`: keep a stream and its markers."""

import math
import time
from argparse import Namespace
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from bci_app.acquisition.live_markers import ANY_MARKERS
from bci_app.calibration.paradigm_file import read_paradigm
from bci_app.cli.connecting import POLL_S, connect, connected, source_spec
from bci_app.cli.terminal import live_line, show, tell
from bci_app.errors import StreamError
from bci_app.live.capturing import Capture, StartCapture
from bci_app.live.messages import Link
from bci_app.live.session import Session


def run(arguments: Namespace) -> None:
    """Record until Ctrl+C or for the seconds given, and name the files."""
    paradigm = read_paradigm(arguments.paradigm) if arguments.paradigm else None
    capture = Capture(Path(arguments.out), paradigm)
    with connected(source_spec(arguments, arguments.markers)) as session, closing(capture):
        _find_markers(session)
        session.listeners.append(capture)
        session.send(StartCapture())
        with suppress(KeyboardInterrupt):
            _follow(session, capture, math.inf if arguments.seconds is None else arguments.seconds)
    if not capture.paths:
        raise StreamError(f"'{arguments.stream}' sent no samples, so nothing was recorded.")
    data = {"paths": list(map(str, capture.paths)), "seconds": capture.duration_s, "markers": capture.marker_count}
    show(arguments, data, [f"Recorded {_amount(capture)}:", *map(str, capture.paths)])


def _find_markers(session: Session) -> None:
    """An experiment's markers seldom bear the headset's name, and without them its recording is worthless."""
    info = session.status.info
    assert info
    if info.has_markers:
        return
    if info.marker_choices:
        connect(session, replace(session.spec, markers=ANY_MARKERS))
        tell(f"The markers come from '{info.marker_choices[0]}'.")
    else:
        tell("No markers were found. If there should be some, start the program that sends them, then record again.")


def _follow(session: Session, capture: Capture, seconds: float) -> None:
    tell("Recording. Ctrl+C stops.")
    deadline_s = time.monotonic() + seconds
    with live_line() as rewrite:
        while capture.duration_s < seconds and session.status.link is not Link.NONE:
            if session.status.link is not Link.LIVE and time.monotonic() > deadline_s:
                return
            session.poll(POLL_S)
            rewrite(_amount(capture))


def _amount(capture: Capture) -> str:
    return f"{capture.duration_s:.0f} s and {capture.marker_count} markers"
