"""bci-app control"""

import json
import os
import threading
from argparse import Namespace
from contextlib import closing, suppress

from bci_app.acquisition.channels import parse_names
from bci_app.acquisition.markers import class_name
from bci_app.calibration.profiles.store import UserStore
from bci_app.cli.terminal import decision_line, tell
from bci_app.control.controller import SETTLE_S
from bci_app.control.outputs.settings import OutputSettings
from bci_app.errors import BciError
from bci_app.live.loop import Event, Link, LiveLoop, SittingStarted, Status, decisions


class _Narrator:
    """Says what happens to the connection, and arms the keys again when the user presses Enter."""

    def __init__(self) -> None:
        self._status = Status()
        self._entered = threading.Event()
        self._waiting_for_enter = False

    def __call__(self, loop: LiveLoop, event: Event | None) -> None:
        if isinstance(event, Status):
            self._narrate(event)
        elif isinstance(event, BciError):
            tell(str(event))
        elif isinstance(event, SittingStarted) and event.path:
            tell(f"Recording to {event.path}")
        elif self._entered.is_set():
            self._entered.clear()
            self._waiting_for_enter = False
            loop.arm_keys()

    def _narrate(self, status: Status) -> None:
        before, self._status = self._status, status
        if status.controlling and not before.controlling and status.info:
            simulated = " (simulated)" if status.info.simulated else ""
            tell(f"Decoding '{status.info.name}'{simulated}. Rest for {SETTLE_S:g} s while it aligns. Ctrl+C stops.")
        elif before.controlling and not status.controlling:
            tell("Control has stopped.")
        elif status.reason and status.reason != before.reason:
            tell(f"Stopped. {status.reason}")
        elif status.link is Link.LIVE and before.link in (Link.STALLED, Link.LOST):
            tell("The signal is back." + " Press Enter to arm the keys again." * status.keys_need_arming)
            if status.keys_need_arming and not self._waiting_for_enter:
                self._waiting_for_enter = True
                threading.Thread(target=self._read_enter, daemon=True).start()
        elif set(status.lost_channels) - set(before.lost_channels):
            tell(f"No usable signal at {', '.join(status.lost_channels)}; check the contact.")

    def _read_enter(self) -> None:
        if os.read(0, 1024):  # unbuffered, or exit would wait for this thread
            self._entered.set()


def run(arguments: Namespace) -> None:
    store = UserStore(arguments.user)
    profile = store.load()
    if arguments.false_rate is not None:
        profile = profile.with_false_rate(arguments.false_rate)
    keys = {class_name(name): key for name, key in (arguments.keys or {}).items()}
    stream = decisions(
        profile,
        arguments.stream,
        seconds=arguments.seconds,
        channels=parse_names(arguments.channels or ()),
        outputs=OutputSettings(arguments.lsl, arguments.osc, keys, arguments.hold),
        record_folder=store.recordings if arguments.record else None,
        on_event=_Narrator(),
    )
    state = None
    with suppress(KeyboardInterrupt), closing(stream):
        for decision in stream:
            if arguments.json:
                print(json.dumps(vars(decision)), flush=True)
            elif state != (state := (decision.command, decision.signal)):
                print(decision_line(decision), flush=True)
