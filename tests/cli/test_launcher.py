import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import platformdirs
import pytest

from bci_app.cli import launcher


@pytest.fixture(params=["linux", "darwin", "win32"])
def system(request, monkeypatch, tmp_path):
    monkeypatch.setattr(launcher, "sys", SimpleNamespace(platform=request.param, executable='/my 100% "$a"/python'))
    for owner, name in ((Path, "home"), (platformdirs, "user_desktop_path"), (platformdirs, "user_data_path")):
        monkeypatch.setattr(owner, name, lambda: tmp_path)
    return request.param


def test_the_launcher_is_written_replaced_and_removed(system, cli):
    if system == "win32":
        launcher.sys.executable = r"C:\José 100%\python.exe"
    cli("launcher")
    place = Path(json.loads(cli("launcher", "--resume", "--json"))["launcher"])
    text = (place / "Contents/MacOS/bci-app" if system == "darwin" else place).read_text("utf-8")
    command = {
        "linux": r'"/my 100%% \\"\\$a\\"/python" "-P" "-m" "bci_app" "--resume"',
        "darwin": """'/my 100% "$a"/python' -P -m bci_app --resume""",
        "win32": r'/min "C:\José 100%%\python.exe" "-P" "-m" "bci_app" "--resume"',
    }[system]
    assert command in text
    cli("launcher", "--remove")
    assert not place.exists()


def test_another_file_of_that_name_is_left_alone(system, cli, refused):
    place = Path(json.loads(cli("launcher", "--remove", "--json"))["launcher"])
    place.parent.mkdir(exist_ok=True)
    place.write_text("mine")
    assert "not bci-app's launcher" in refused("launcher")
    assert "not bci-app's launcher" in refused("launcher", "--remove")
    assert place.read_text() == "mine"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize("system", ["darwin"], indirect=True)
def test_the_macos_script_runs_the_command_with_the_data_folder(system, cli, tmp_path, home):
    python = tmp_path / "my python"
    python.write_text('#!/bin/sh\necho "$BCI_APP_HOME" "$@"\n')
    python.chmod(0o755)
    launcher.sys.executable = str(python)
    cli("launcher")
    script = tmp_path / "Applications/bci-app.app/Contents/MacOS/bci-app"
    assert subprocess.check_output(script, env={}, text=True) == f"{home} -P -m bci_app\n"
