import os
import shutil
import subprocess
import sys
import threading

import pytest
from pythonosc.dispatcher import Dispatcher
from pythonosc.osc_server import BlockingOSCUDPServer
from support.signals import HANDS, microvolts, performed
from support.streams import Amplifier, open_inlet, until

from bci_app import BciError
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.protocol import Step
from bci_app.control.controller import Decision
from bci_app.control.outputs.broadcast import Outputs
from bci_app.control.outputs.settings import OutputSettings
from bci_app.live.loop import Link, LiveLoop, SourceSpec, Status, decisions
from bci_app.live.practice import Practice, bits_per_selection
from bci_app.live.session import Session

KEYS = {"left_hand": "a", "right_hand": "Right"}


def decision(command, signal="ok"):
    return Decision(1.0, {"left_hand": 0.75, "right_hand": 0.25}, command, 0.5, signal)


@pytest.fixture
def osc():
    received, dispatcher = [], Dispatcher()
    dispatcher.set_default_handler(lambda *message: received.append(message))
    with BlockingOSCUDPServer(("127.0.0.1", 0), dispatcher) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}", received
        server.shutdown()


def test_lsl_and_osc_carry_commands_heartbeats_and_stopped(osc):
    outputs = Outputs(OutputSettings(lsl=True, osc=osc[0]), Paradigm.of(HANDS))
    commands, probabilities = open_inlet("bci-app-commands"), open_inlet("bci-app-probabilities")
    for each in (
        decision(None),
        decision("left_hand"),
        decision("left_hand"),
        decision(None, "flat"),
        decision("right_hand"),
    ):
        outputs.send(each)
    expected, texts = ["rest", "left_hand", "stopped", "right_hand", "stopped"], []  # the last is the watchdog's
    until(
        lambda: texts.count("stopped") == 2 and texts[-1] == "heartbeat stopped",
        step=lambda: texts.extend(commands.pull_sample(1)[0] or ()),
    )
    assert [text for text in texts if not text.startswith("heartbeat")] == expected
    assert probabilities.pull_sample(5)[0] == [0.75, 0.25, 0.5]
    assert [message[1] for message in osc[1] if message[0] == "/bci/command"] == expected
    until(lambda: {("/bci/probabilities", 0.75, 0.25, 0.5), ("/bci/heartbeat", "stopped")} <= set(osc[1]))
    outputs.close()


@pytest.fixture
def key_window(monkeypatch):
    """A window under Xvfb. Calling the fixture gives the key events so far."""
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    xlib = pytest.importorskip("Xlib.display", reason="needs the 'keys' extra")
    from Xlib import XK, X

    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-r"], stdout=subprocess.PIPE, text=True
    ) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        monkeypatch.delenv("XDG_SESSION_TYPE", raising=False)
        display, seen = xlib.Display(), []
        display.change_keyboard_control(auto_repeat_mode=X.AutoRepeatModeOff)
        window = display.screen().root.create_window(
            0, 0, 99, 99, 0, X.CopyFromParent, event_mask=X.KeyPressMask | X.KeyReleaseMask
        )
        window.map()
        window.set_input_focus(X.RevertToParent, X.CurrentTime)
        display.sync()

        def events():
            while display.pending_events():
                if (event := display.next_event()).type in (X.KeyPress, X.KeyRelease):
                    name = {XK.XK_a: "a", XK.XK_Right: "right", XK.XK_Escape: "esc"}[
                        display.keycode_to_keysym(event.detail, 0)
                    ]
                    seen.append(("+" if event.type == X.KeyPress else "-") + name)
            return seen

        def press_escape():
            for kind in (X.KeyPress, X.KeyRelease):
                display.xtest_fake_input(kind, display.keysym_to_keycode(XK.XK_Escape))
            display.sync()

        events.press_escape = press_escape
        yield events
        display.close()
        server.terminate()


def test_keys_tap_by_default(key_window):
    outputs = Outputs(OutputSettings(keys=KEYS), Paradigm.of(HANDS))
    for command in ("left_hand", "left_hand", None, "right_hand"):
        outputs.send(decision(command))
    outputs.close()
    until(lambda: key_window() == ["+a", "-a", "+right", "-right"])
    for key, cause in (("bogus", "'bogus' is not a key"), ("Esc", "Esc stops control")):
        with pytest.raises(BciError, match=cause):
            Outputs(OutputSettings(keys={"left_hand": key}), Paradigm.of(HANDS))


@pytest.mark.parametrize("ending", ["escape", "crash"])
def test_control_stops_on_escape_in_another_window_or_when_key_output_dies(key_window, profile, ending):
    raw, events, ended = performed([Step("rest", 12), Step("left_hand", 300)], 4, skill=1), [], []

    def on_event(loop, event):
        events.append(event)
        if key_window() == ["+a"] and not ended:
            ended.append(key_window.press_escape() if ending == "escape" else loop._outputs.keys._process.terminate())

    with Amplifier(microvolts(raw), raw.ch_names, speed=8) as amplifier:
        settings = OutputSettings(keys=KEYS, hold_keys=True)
        last = list(decisions(profile, amplifier.name, seconds=30, outputs=settings, on_event=on_event))[-1]
    assert last.time_s < 60 and not [event for event in events if isinstance(event, Status)][-1].controlling
    assert any(isinstance(event, BciError) for event in events) == (ending == "crash")
    until(lambda: "-a" in key_window())


def test_held_keys_are_released_on_loss_and_on_a_crash_and_wait_to_be_armed(key_window, profile):
    raw, session, errors = performed([Step("rest", 12), Step("left_hand", 300)], 4, skill=1), Session(), []
    session.listeners.append(lambda event: isinstance(event, BciError) and errors.append(str(event)))

    def wait(condition):
        until(condition, step=lambda: session.poll(0.01))

    with Amplifier(microvolts(raw), raw.ch_names, speed=8) as amplifier:
        session.connect(SourceSpec(amplifier.name))
        wait(lambda: session.sample_count)
        session.call(LiveLoop.start_control, profile, OutputSettings(keys=KEYS, hold_keys=True))
        wait(lambda: key_window()[-1:] == ["+a"])
    wait(lambda: session.status.link is Link.LOST and key_window()[-1] == "-a")
    count = len(key_window())
    # Arming lets the next command through, never one that is under way.
    raw = performed([Step("rest", 12), *[Step("left_hand", 8), Step("rest", 5)] * 20], 4, skill=1)
    with Amplifier(microvolts(raw), raw.ch_names, speed=8, name=amplifier.name):
        wait(lambda: session.decision and session.decision.command == "left_hand")
        assert session.status.keys_need_arming and len(key_window()) == count
        session.call(LiveLoop.arm_keys)
        wait(lambda: key_window()[-1] == "+a")
        session._process.kill()
        wait(lambda: key_window()[-1] == "-a" and errors)
    assert "stopped unexpectedly" in errors[-1] and session.status.link is Link.NONE


def test_blocked_outputs_say_why(monkeypatch):
    monkeypatch.setenv("XDG_SESSION_TYPE", "wayland")
    for settings, cause in (
        ({"keys": KEYS}, "Wayland"),
        ({"osc": "nowhere"}, "not an OSC address"),
        ({"keys": {"feet": "x"}}, "feet"),
    ):
        with pytest.raises(BciError, match=cause):
            Outputs(OutputSettings(**settings), Paradigm.of(HANDS))


def test_the_control_command_sends_osc_and_says_stopped_when_ended(user, later, osc):
    with Amplifier(microvolts(later), later.ch_names, speed=8) as amplifier:
        command = [
            sys.executable,
            "-m",
            "bci_app",
            "control",
            "--user",
            user,
            "--stream",
            amplifier.name,
            "--osc",
            osc[0],
        ]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            until(lambda: ("/bci/command", "left_hand") in osc[1])
            process.terminate()
    assert os.name == "nt" or process.returncode == 0
    until(lambda: [message for message in osc[1] if message[0] == "/bci/command"][-1][1] == "stopped")


def test_practice_scores():
    game = Practice(HANDS, seed=0)
    for steer in (lambda: game.target, lambda: game.target, lambda: game.target, lambda: None):
        rounds = game.rounds
        while game.rounds == rounds:
            game.advance(steer(), 0.05)
    assert (game.hits, game.rounds) == (3, 4)
    assert game.bits_per_minute == pytest.approx(4 * 0.18872 * 60 / (4 * 2.5 + 3 * 1.25 + 10), rel=0.03)
    assert (bits_per_selection(4, 1), bits_per_selection(2, 0.3)) == (2, 0)
