"""bci-app control: decode a stream, and send its commands."""

import json
import os
import threading
from argparse import Namespace
from contextlib import closing, suppress
from dataclasses import replace

from bci_app.acquisition.live_markers import NO_MARKERS
from bci_app.acquisition.markers import class_name
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore
from bci_app.cli.connecting import TroubleTeller, source_spec
from bci_app.cli.standard_output import print_result
from bci_app.cli.terminal import cue_line, decision_line, tell
from bci_app.control.controller import SETTLE_S
from bci_app.control.outputs.settings import OutputSettings
from bci_app.errors import BciError
from bci_app.live.controlling import SLEEP_HOLD_S, StartControl
from bci_app.live.decision_stream import run_control
from bci_app.live.last_setup import LastSetup
from bci_app.live.loop import LiveLoop
from bci_app.live.messages import Link, Message, SittingStarted, Status, Wake, WakeCue


def run(arguments: Namespace) -> None:
    """Decode a stream, send its commands to the outputs, and print them."""
    setup, profile = _resumed(arguments) if arguments.resume else _chosen(arguments)
    request = StartControl(
        profile.with_false_rate(setup.false_per_minute),
        setup.outputs,
        record_folder=UserStore(setup.user).recordings if arguments.record else None,
        insist=arguments.insist,
        hands_free=arguments.hands_free or arguments.resume,
        on_map=False,
    )
    source = setup.source if arguments.record else replace(setup.source, markers=NO_MARKERS)
    narrator = _Narrator(profile.paradigm, setup)
    stream = run_control(
        source, request, arguments.seconds, narrator, on_wait=narrator.wait if arguments.resume else None
    )
    state = None
    with suppress(KeyboardInterrupt), closing(stream):
        for decision in stream:
            if arguments.json:
                print_result(json.dumps(vars(decision)))
            elif state != (decision.command, decision.signal):
                state = (decision.command, decision.signal)
                print_result(decision_line(decision))


def _chosen(arguments: Namespace) -> tuple[LastSetup, Profile]:
    if not (arguments.user and arguments.stream):
        raise BciError("Give --user NAME and --stream NAME, or --resume for those of last time.")
    store = UserStore(arguments.user)
    profile = store.load(arguments.profile)
    keys = {class_name(name, profile.classes): key for name, key in (arguments.keys or {}).items()}
    outputs = OutputSettings(arguments.lsl, arguments.osc, keys, arguments.hold)
    rate = profile.thresholds.false_per_minute if arguments.false_rate is None else arguments.false_rate
    setup = LastSetup(source_spec(arguments), store.user, rate, outputs)
    if arguments.profile:
        setup = replace(setup, profile=arguments.profile, created=profile.created)
    return setup, profile


def _resumed(arguments: Namespace) -> tuple[LastSetup, Profile]:
    for name in ("user", "stream", "profile", "channels", "rename_channels", "lsl", "osc", "keys", "hold"):
        if getattr(arguments, name):
            raise BciError(f"--resume repeats the last setup, so it takes no --{name.replace('_', '-')}.")
    setup = LastSetup.load()
    if arguments.false_rate is not None:
        setup = replace(setup, false_per_minute=arguments.false_rate)
    return setup, setup.load_profile()


class _Narrator:
    """Says what happens, cues the way to wake control, and wakes it when someone presses Enter."""

    def __init__(self, paradigm: Paradigm, setup: LastSetup) -> None:
        self._paradigm = paradigm
        self._setup = setup
        self._tell_trouble = TroubleTeller()
        self._status = Status()
        self._cue: tuple[str, bool] | None = None
        self._entered = threading.Event()
        self._keyboard: threading.Thread | None = None

    def __call__(self, loop: LiveLoop, message: Message | None) -> None:
        if message is not None:
            self._tell_trouble(message)
        if isinstance(message, Status):
            self._narrate(message)
        elif isinstance(message, SittingStarted) and message.path:
            tell(f"Recording to {message.path}")
        elif isinstance(message, WakeCue) and (message.label, message.is_trial) != self._cue:
            self._cue = (message.label, message.is_trial)
            tell(cue_line(self._paradigm, message.label) if message.is_trial else f"+ {message.progress:.0%} awake")
        elif self._entered.is_set():
            self._entered.clear()
            loop.handle(Wake())

    def wait(self, error: BciError) -> None:
        """Say why control has not started yet."""
        self._tell_trouble(BciError(f"{error} Waiting for it; Ctrl+C stops."))

    def _narrate(self, status: Status) -> None:
        before = self._status
        self._status = status
        if status.controlling and not before.controlling and status.info:
            simulated = " (simulated)" if status.info.simulated else ""
            tell(f"Decoding '{status.info.name}'{simulated}. Rest for {SETTLE_S:g} s while it aligns. Ctrl+C stops.")
            with suppress(BciError):  # a read-only data folder must not stop control
                self._setup.save()
        elif before.controlling and not status.controlling:
            tell("Control has stopped.")
        elif status.link is Link.LIVE and before.link in (Link.STALLED, Link.LOST):
            tell("The signal is back.")
        if set(status.lost_channels) - set(before.lost_channels):
            tell(f"No usable signal at {', '.join(status.lost_channels)}; check the contact.")
        if _waits(status) and not _waits(before):
            goal = "Control is asleep. To wake it" if status.asleep else "To arm the keys again"
            tell(f"{goal}, follow the cues, or press Enter.")
            self._listen_for_enter()
        elif before.asleep and not status.asleep and status.controlling:
            tell(f"Control is awake. Hold one command for {SLEEP_HOLD_S:g} s to put it to sleep.")

    def _listen_for_enter(self) -> None:
        self._entered.clear()
        if self._keyboard is None or not self._keyboard.is_alive():
            self._keyboard = threading.Thread(target=self._read_enter, daemon=True)
            self._keyboard.start()

    def _read_enter(self) -> None:
        # Unbuffered, or exit would wait for this thread. Started by a launcher, there may be no input at all.
        with suppress(OSError):
            if os.read(0, 1024):
                self._entered.set()


def _waits(status: Status) -> bool:
    return status.controlling and status.link is Link.LIVE and (status.asleep or status.keys_need_arming)
