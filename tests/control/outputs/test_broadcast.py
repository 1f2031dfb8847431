import multiprocessing
import signal
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from pythonosc.dispatcher import Dispatcher
from pythonosc.osc_server import BlockingOSCUDPServer
from support.signals import microvolts
from support.streams import Amplifier, open_inlet, unique_name, until

from bci_app import BciError
from bci_app.acquisition.sources import SourceSpec
from bci_app.calibration.paradigm import Paradigm
from bci_app.control.controller import Decision
from bci_app.control.outputs import network
from bci_app.control.outputs.broadcast import Outputs
from bci_app.control.outputs.settings import OutputSettings
from bci_app.live.controlling import StartControl
from bci_app.live.messages import Link
from bci_app.live.session import Session

HANDS = Paradigm.of(["left_hand", "right_hand"])


def decision(command, signal="ok"):
    return Decision(1.0, {"left_hand": 0.75, "right_hand": 0.25}, command, 0.5, signal)


class Log:
    """An output that keeps what it is told."""

    def __init__(self):
        self.states = []
        self.values = []
        self.closed = False

    def state(self, state):
        self.states.append(state)

    def probabilities(self, values, valid_s):
        self.values.append((values, valid_s))

    def heartbeat(self, state):
        pass

    def close(self):
        self.closed = True


@pytest.fixture
def osc():
    received = []
    dispatcher = Dispatcher()
    dispatcher.set_default_handler(lambda *message: received.append(message))
    with BlockingOSCUDPServer(("127.0.0.1", 0), dispatcher) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}", received
        server.shutdown()


def test_lsl_and_osc_carry_commands_heartbeats_and_stopped(osc, monkeypatch):
    address, received = osc
    # Other tests may be publishing under the usual names.
    suffix = unique_name()
    open_outlet = network.open_outlet
    monkeypatch.setattr(network, "open_outlet", lambda name, *rest: open_outlet(name + suffix, *rest))
    now_s = [0.0]
    outputs = Outputs(OutputSettings(lsl=True, osc=address), HANDS, lambda: now_s[0])
    commands = open_inlet(f"bci-app-commands{suffix}")
    probabilities = open_inlet(f"bci-app-probabilities{suffix}")
    for arguments in ([None], ["left_hand"], ["left_hand"], [None, "flat"], ["right_hand"]):
        outputs.send(decision(*arguments))
    now_s[0] = 1  # the decoder hangs

    expected = ["rest", "left_hand", "stopped", "right_hand", "stopped"]
    texts = []
    until(
        lambda: texts[-2:] == ["stopped", "heartbeat stopped"],
        step=lambda: texts.extend(commands.pull_sample(1)[0] or ()),
    )
    assert [text for text in texts if not text.startswith("heartbeat")] == expected
    assert probabilities.pull_sample(5)[0] == [0.75, 0.25, 0.5]
    until(lambda: received[-2:] == [("/bci/command", "stopped"), ("/bci/heartbeat", "stopped")])
    assert [message[1] for message in received if message[0] == "/bci/command"] == expected
    assert ("/bci/probabilities", 0.75, 0.25, 0.5) in received
    outputs.close()


def test_the_control_command_says_stopped_when_its_terminal_goes(user, later, osc):
    def states():
        return [message[1] for message in received if message[0] == "/bci/command"]

    address, received = osc
    # On Windows, terminate() kills outright, and nothing can be said.
    on_windows = sys.platform == "win32"
    options = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP} if on_windows else {}
    # Under nohup, the command would rightly go on.
    heed_hangups = "" if on_windows else "signal.signal(signal.SIGHUP, signal.SIG_DFL); "
    program = f"import runpy, signal; {heed_hangups}runpy.run_module('bci_app', run_name='__main__')"
    with Amplifier(microvolts(later), later.ch_names, speed=8) as amplifier:
        command = [sys.executable, "-c", program, "control", "--user", user, "--stream", amplifier.name]
        with subprocess.Popen([*command, "--osc", address], stdout=subprocess.DEVNULL, **options) as process:
            try:
                until(lambda: "left_hand" in states(), 60)
                try:
                    process.send_signal(signal.CTRL_BREAK_EVENT if on_windows else signal.SIGHUP)
                except OSError:
                    pytest.skip("Ctrl+Break needs a console")
                assert process.wait(30) == 0
            finally:
                process.kill()
    until(lambda: states()[-1] == "stopped")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows kills a process outright")
def test_the_windows_decoder_says_stopped_when_a_shutdown_terminates_it(profile, later, osc):
    address, received = osc
    told = []
    others = multiprocessing.active_children()
    with Amplifier(microvolts(later), later.ch_names, speed=8) as amplifier, closing(Session()) as session:
        session.listeners.append(told.append)
        session.connect(SourceSpec(amplifier.name))
        session.send(StartControl(profile, OutputSettings(osc=address)))
        until(lambda: ("/bci/command", "left_hand") in received, 60, session.poll)
        (decoder,) = set(multiprocessing.active_children()) - set(others)
        decoder.terminate()
        until(lambda: session.status.link is Link.NONE, 30, session.poll)
        assert session.status.reason == "The decoder was told to stop."
    until(lambda: [message for message in received if message[0] == "/bci/command"][-1][1] == "stopped")
    assert not [message for message in told if isinstance(message, BciError)]


def test_a_command_holds_between_a_slow_senders_pushes_and_no_longer():
    now_s = [0.0]
    log = Log()
    outputs = Outputs(OutputSettings(), Paradigm.of(["singing"]), lambda: now_s[0], [log])
    outputs.patience_s = 1.35
    outputs.send(Decision(1.0, {"singing": 0.75, "rest": 0.25}, "singing", 0.5, "ok"))
    for now_s[0], states in ((1.3, ["singing"]), (1.4, ["singing", "stopped"])):
        outputs.watch()
        assert log.states == states
    assert log.values == [([0.75, 0.25, 0.5], 1.35)]
    outputs.close()
    assert log.closed


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"keys": {"left_hand": "a"}}, "Wayland"),
        ({"osc": "nowhere"}, "not an OSC address"),
        ({"keys": {"feet": "x"}}, "mapped to feet"),
        ({"osc": 9000}, "osc must be an address"),
        ({"keys": ["a", "d"]}, "keys must map"),
        ({"keys": {"left_hand": 1}}, "keys must map"),
        ({"lsl": "no"}, "lsl must be True or False"),
    ],
)
def test_outputs_that_cannot_open_say_why(settings, cause, monkeypatch):
    monkeypatch.setenv("XDG_SESSION_TYPE", "wayland")
    with pytest.raises(BciError, match=cause):
        Outputs(OutputSettings(**settings), HANDS)
