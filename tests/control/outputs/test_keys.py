"""Real key presses into a window under Xvfb."""

import os
import signal
import subprocess
import sys
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest
from support.desktop import key_window, virtual_desktop
from support.live import troubled_session
from support.streams import until

from bci_app import BciError
from bci_app.control.outputs import key_presser
from bci_app.control.outputs.keys import KeyOutput
from bci_app.control.outputs.settings import OutputSettings
from bci_app.live.controlling import StartControl
from bci_app.live.messages import Link, Wake

KEYS = {"left_hand": "a", "right_hand": "Right"}

# Holds a key as control does, in the foreground of the terminal that is its standard input.
HOLDER = """
import fcntl, os, signal, termios, time
from bci_app.control.outputs.keys import KeyOutput

fcntl.ioctl(0, termios.TIOCSCTTY, 0)
if os.fork():  # the shell
    os.wait()
    os._exit(0)
os.setpgid(0, 0)
signal.signal(signal.SIGTTOU, signal.SIG_IGN)
os.tcsetpgrp(0, os.getpid())
for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTSTP):
    signal.signal(number, signal.SIG_DFL)
keys = KeyOutput({"right_hand": "right"}, hold=True)
print(os.getpid(), flush=True)
keys.state("right_hand")
while True:
    keys.probabilities([], 0.35)
    time.sleep(0.05)
"""


@pytest.fixture(scope="module")
def display():
    with virtual_desktop() as name:
        yield name


@pytest.fixture
def window(display, monkeypatch):
    with key_window(display, monkeypatch) as window:
        yield window


def test_keys_are_tapped_by_default_and_text_is_typed_unless_disarmed(window):
    with closing(KeyOutput(KEYS)) as keys:
        for state in ("left_hand", "rest", "right_hand"):
            keys.state(state)
        keys.type_text("Hi\b \x1b\n")
        keys.armed = False
        keys.type_text("x")
        keys.state("left_hand")
    names = ["a", "Right", "H", "i", "BackSpace", "space", "Return"]
    until(lambda: window.events() == [sign + name for name in names for sign in "+-"])


@pytest.mark.parametrize(("key", "cause"), [("bogus", "'bogus' is not a key"), ("Esc", "Esc stops control")])
def test_a_key_that_cannot_be_used_is_named(window, key, cause):
    with pytest.raises(BciError, match=cause):
        KeyOutput({"left_hand": key})


@pytest.mark.parametrize("ending", ["closed terminal", "Ctrl-Z", "Ctrl-C", "killed group"])
def test_a_held_key_comes_up_however_the_program_ends_or_freezes(window, ending):
    terminal, programs_end = os.openpty()
    command = [sys.executable, "-c", HOLDER]
    with (
        os.fdopen(terminal, "wb", buffering=0) as keyboard,
        subprocess.Popen(command, stdin=programs_end, stdout=subprocess.PIPE, start_new_session=True) as shell,
    ):
        os.close(programs_end)
        group = int(shell.stdout.readline())
        try:
            until(lambda: "+Right" in window.events())
            if ending == "closed terminal":
                keyboard.close()
            elif ending == "killed group":
                os.killpg(group, signal.SIGKILL)
            else:
                keyboard.write(b"\x1a" if ending == "Ctrl-Z" else b"\x03")
            until(lambda: window.events() == ["+Right", "-Right"], 10)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)


@pytest.mark.parametrize("ending", ["escape", "terminated", "killed"])
def test_a_held_key_comes_up_when_the_presser_itself_ends(window, ending):
    with closing(KeyOutput(KEYS, hold=True)) as keys:
        keys.probabilities([], 60)
        keys.state("right_hand")
        until(lambda: window.events() == ["+Right"])
        end = {"escape": window.press_escape, "terminated": keys._process.terminate, "killed": keys._process.kill}
        until(lambda: end[ending]() or keys.exit_status is not None)
        assert (keys.exit_status == 0) == (ending == "escape")
    until(lambda: "-Right" in window.events())


def test_after_a_dropout_keys_wait_to_be_armed_and_escape_stops_control(window, profile):
    def run_until_command(label):
        session.loop.source.person.imagining = label
        session.run_until(lambda: session.decision and session.decision.command == label)

    session = troubled_session(info={"simulated": False})
    with closing(session):
        session.send(StartControl(profile, OutputSettings(keys=KEYS, hold_keys=True), challenge=False))
        run_until_command("left_hand")
        session.loop.source.unplugged = True
        session.run_until(lambda: session.status.link is Link.LOST)
        until(lambda: window.events()[-2:] == ["+a", "-a"])
        session.run_until(lambda: session.status.link is Link.LIVE)
        window.events().clear()
        run_until_command("right_hand")
        assert session.status.keys_need_arming
        session.send(Wake())
        run_until_command("left_hand")
        assert until(window.events)[0] == "+a"
        window.press_escape()
        until(lambda: not session.status.controlling, step=session.poll)
        assert not session.of_type(BciError)


@pytest.mark.parametrize("trusted", [True, False])
def test_macos_is_asked_for_its_permission_once_the_listener_runs(trusted, monkeypatch):
    class Listener:
        """As pynput's on macOS."""

        IS_TRUSTED = False

        def __init__(self, on_press):
            pass

        def start(self):
            pass

        def wait(self):
            self.IS_TRUSTED = trusted

    monkeypatch.setattr(key_presser, "sys", SimpleNamespace(platform="darwin"))
    problem = ""
    try:
        key_presser._watch_for_escape(SimpleNamespace(Listener=Listener), print)
    except key_presser._KeyboardError as error:
        problem = str(error)
    assert ("Accessibility" in problem) != trusted
