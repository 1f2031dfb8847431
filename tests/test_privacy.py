"""The default settings, and the network switch, between two network namespaces that the test makes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.streams import unique_name

PROGRAM = [sys.executable, "-m", "bci_app"]


@pytest.fixture
def hosts(monkeypatch, tmp_path):
    names = [unique_name(), unique_name()]
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", names[0]], capture_output=True).returncode:
        pytest.skip("needs root and iproute2, to make network namespaces")
    try:
        subprocess.run(["ip", "netns", "add", names[1]], check=True)
        inside = [["ip", "netns", "exec", name] for name in names]
        for prefix in inside:  # or the kernel itself would talk on the link
            subprocess.run(
                [*prefix, "sh", "-c", "cd /proc/sys/net; [ ! -d ipv6 ] || echo 1 > ipv6/conf/default/disable_ipv6"],
                check=True,
            )
        subprocess.run(
            f"ip link add wire netns {names[0]} type veth peer name wire netns {names[1]}".split(), check=True
        )
        for number, name in enumerate(names, 1):
            for command in (
                "link set lo up",
                f"addr add 192.0.2.{number}/24 dev wire",
                "link set wire up",
                "route add default dev wire",
            ):
                subprocess.run(["ip", "-n", name, *command.split()], check=True)
        monkeypatch.delenv("LSLAPICFG")
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.chdir(tmp_path)
        yield inside
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], capture_output=True)


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def packets_sent(host):
    return json.loads(output(*host, "ip", "-json", "-stats", "link", "show", "wire"))[0]["stats64"]["tx"]["packets"]


def test_nothing_leaves_loopback_or_listens_until_asked(hosts, user):
    host = hosts[0]
    with subprocess.Popen(
        [*host, *PROGRAM, "simulate", "--name", "cap", "--seconds", "60"], stdout=subprocess.PIPE
    ) as sender:
        sender.stdout.readline()
        for option, listens in (([], False), (["--lsl"], True)):
            control = [*host, *PROGRAM, "control", "--user", user, "--stream", "cap", "--json", *option]
            with subprocess.Popen(control, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
                assert b"probabilities" in process.stdout.readline()
                assert (f"pid={process.pid}," in output(*host, "ss", "--listening", "--tcp", "--processes")) == listens
                process.terminate()
        assert "cap" in output(*host, *PROGRAM, "streams")
        sender.terminate()
    assert packets_sent(host) == 0


def test_the_switch_opens_the_network_and_own_settings_win(hosts, tmp_path):
    theirs = os.environ | {"BCI_APP_HOME": str(tmp_path / "theirs")}
    subprocess.run([*hosts[1], *PROGRAM, "streams", "--network", "on"], env=theirs, capture_output=True, check=True)
    with subprocess.Popen(
        [*hosts[1], *PROGRAM, "simulate", "--name", "far-cap", "--seconds", "60"], env=theirs, stdout=subprocess.PIPE
    ) as sender:
        sender.stdout.readline()
        found = [
            "far-cap" in output(*hosts[0], *PROGRAM, "streams", *option) for option in ([], ["--network", "on"], [])
        ]
        shutil.copy(Path(__file__).parents[1] / "assets" / "lsl_api.cfg", tmp_path)
        found.append("far-cap" in output(*hosts[0], *PROGRAM, "streams"))
        sender.terminate()
    assert found == [False, True, True, False]
