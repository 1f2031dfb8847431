"""What the default settings, and the network switch, let through between two network namespaces."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest
from support.streams import unique_name, until

PROGRAM = [sys.executable, "-m", "bci_app"]

OUR_OUTLETS = """
import sys
from bci_app.acquisition.lsl.library import open_outlet
outlets = [open_outlet(f"ours-{number}", "Markers", [], 0) for number in range(2)]
print(flush=True)
sys.stdin.read()
"""
# The next two stand for other people's programs, which keep liblsl's own settings.
THEIR_OUTLETS = """
import sys, pylsl
outlets = [pylsl.StreamOutlet(pylsl.StreamInfo(f"theirs-{number}", source_id="x")) for number in range(20)]
print(flush=True)
sys.stdin.read()
"""
THEIR_SEARCH = """
import ctypes, sys
found = (ctypes.c_void_p * 64)()
print(ctypes.CDLL(sys.argv[1]).lsl_resolve_all(found, 64, ctypes.c_double(1.0)))
"""
OUR_SEARCH = """
from bci_app.acquisition.lsl.discovery import list_streams
print(*[stream.name for stream in list_streams(0.8)])
"""


@pytest.fixture
def hosts(monkeypatch, tmp_path):
    """Two computers on one wire, each as the words that run a command there."""
    names = [unique_name(), unique_name()]
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", names[0]], capture_output=True).returncode:
        pytest.skip("needs root and iproute2, to make network namespaces")
    try:
        output("ip", "netns", "add", names[1])
        inside = [["ip", "netns", "exec", name] for name in names]
        for host in inside:  # or the kernel itself would talk on the wire
            output(*host, "sh", "-c", "cd /proc/sys/net; [ ! -d ipv6 ] || echo 1 > ipv6/conf/default/disable_ipv6")
        output(*f"ip link add wire netns {names[0]} type veth peer name wire netns {names[1]}".split())
        for number, name in enumerate(names, 1):
            address = f"addr add 192.0.2.{number}/24 dev wire"
            for command in ("link set lo up", address, "link set wire up", "route add default dev wire"):
                output("ip", "-n", name, *command.split())
        monkeypatch.delenv("LSLAPICFG")
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.chdir(tmp_path)
        yield inside
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], capture_output=True)


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@contextmanager
def running(*command, **options):
    """Run a command, from its first line of output until the end of the block."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as process:
        try:
            assert process.stdout.readline()
            yield process
        finally:
            process.terminate()


def python(script):
    return [sys.executable, "-c", script]


def packets_sent(host):
    return json.loads(output(*host, "ip", "-json", "-stats", "link", "show", "wire"))[0]["stats64"]["tx"]["packets"]


def test_nothing_leaves_loopback_or_listens_until_asked(hosts, user, later, tmp_path):
    host = hosts[0]
    later.save(tmp_path / "cap_raw.fif")
    control = [*host, *PROGRAM, "control", "--user", user, "--stream", "cap_raw", "--json"]
    with running(*host, *PROGRAM, "simulate", "cap_raw.fif") as sender, running(*control) as receiver:
        listening = output(*host, "ss", "--listening", "--tcp", "--processes")
    assert f"pid={sender.pid}," in listening
    assert f"pid={receiver.pid}," not in listening
    assert packets_sent(host) == 0


def test_an_older_liblsl_finds_all_our_outlets_from_this_computer_alone(hosts):
    mne_lsl = Path(find_spec("mne_lsl").origin).parent
    older = os.environ.get("BCI_APP_TEST_LIBLSL") or next(mne_lsl.glob("lsl/lib/liblsl.so*"))
    with running(*hosts[0], *python(OUR_OUTLETS)):
        assert output(*hosts[1], *python(THEIR_SEARCH), older) == "0\n"
        assert packets_sent(hosts[0]) == 0
        until(lambda: output(*hosts[0], *python(THEIR_SEARCH), older) == "2\n", 10)


def test_all_of_many_local_streams_are_found(hosts):
    with running(*hosts[0], *python(THEIR_OUTLETS)):
        until(lambda: len(output(*hosts[0], *python(OUR_SEARCH)).split()) == 20)


def test_the_switch_opens_the_network_and_own_settings_win(hosts, tmp_path):
    def search():
        return output(*hosts[0], *python(OUR_SEARCH)).split()

    with running(*hosts[1], *python(THEIR_OUTLETS)):
        assert search() == []
        output(*hosts[0], *PROGRAM, "streams", "--network", "on")
        until(lambda: "theirs-0" in search())
        shutil.copy(Path(__file__).parents[1] / "assets" / "lsl_api.cfg", tmp_path)
        assert search() == []
