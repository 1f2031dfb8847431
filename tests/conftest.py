import os
import sys
from pathlib import Path

# Before any import: liblsl multicasts unless told otherwise, and child processes inherit this.
os.environ["LSLAPICFG"] = str(Path(__file__).parents[1] / "assets" / "lsl_api.cfg")
os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

import matplotlib
import mne
import pytest
from support.signals import simulated_raw

import bci_app
from bci_app.calibration.profiles.store import UserStore
from bci_app.cli import main

mne.set_log_level("error")
if sys.platform == "win32":
    # Without fonts, which Qt's offscreen platform does not find there, every letter is a wide box.
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(matplotlib.get_data_path(), "fonts", "ttf")))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("BCI_APP_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("BCI_APP_TEST_DATA"):
        pytest.skip("needs real recordings: set BCI_APP_TEST_DATA (see docs/contributing.md)")
    return Path(os.environ["BCI_APP_TEST_DATA"])


@pytest.fixture(scope="session")
def training():
    return simulated_raw(20, seed=1)


@pytest.fixture(scope="session")
def later():
    return simulated_raw(12, seed=2)


@pytest.fixture(scope="session")
def profile(training):
    return bci_app.calibrate(training)


@pytest.fixture
def user(profile):
    UserStore("me").save(profile)
    return "me"


@pytest.fixture
def cli(capsys):
    """Run a command, and return its standard output."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        assert status == 0, captured.err
        return captured.out

    return run


@pytest.fixture
def refused(capsys):
    """Run a command that must end in one sentence and status 2, and return the sentence."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        assert (status, captured.out, len(captured.err.splitlines())) == (2, "", 1), captured
        return captured.err.strip()

    return run
