import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from bci_app.cli import main
from bci_app.error_log import log_path


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("arguments", [["--version"], ["replay", "--help"], ["profiles"]])
def test_a_full_disk_gets_one_sentence(arguments, unbuffered, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([sys.executable, "-m", "bci_app", *arguments], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert done.stderr == b"Cannot write the results to standard output: No space left on device.\n"


@pytest.mark.parametrize("code", [errno.EPIPE, errno.EINVAL])
def test_a_closed_pipe_ends_it_quietly_on_every_platform(code, monkeypatch, capsys, tmp_path):
    def refuse(text):
        raise OSError(code, os.strerror(code))

    with (tmp_path / "pipe").open("w") as pipe, monkeypatch.context() as patch:
        pipe.write = refuse
        patch.setattr(sys, "stdout", pipe)
        assert main(["profiles"]) == 0
    assert capsys.readouterr().err == ""


def test_an_unexpected_error_names_the_log(monkeypatch, capsys):
    monkeypatch.setattr("bci_app.cli.profiles.users", lambda: 1 / 0)
    assert main(["profiles"]) == 1
    assert capsys.readouterr().err.endswith(f"(ZeroDivisionError); the details are in {log_path()}.\n")
    assert "profiles.py" in log_path().read_text()


def test_a_reader_that_has_gone_leaves_no_traceback():
    command = [sys.executable, "-m", "bci_app", "--version"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
