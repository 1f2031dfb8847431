from dataclasses import replace

import pytest
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox

from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore, users

LATER = "2030-01-01T12:00:00+00:00"


@pytest.fixture
def choose_file(monkeypatch):
    def choose(path):
        for dialog in ("getSaveFileName", "getOpenFileName"):
            monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), ""))

    return choose


def test_the_selected_calibration_is_the_one_exported_and_used(simulated_profile, window, click, choose_file, tmp_path):
    screen = window.profiles_screen
    UserStore("simulated").save(replace(simulated_profile, created=LATER))
    window.go_to("Profiles")
    assert "(in use)" in screen.history.currentItem().text()
    assert list(screen.progress.accuracy.curve.getData()[1])[-1] == pytest.approx(100 * simulated_profile.accuracy)
    screen.history.setCurrentRow(1)
    choose_file(tmp_path / "exported.safetensors")
    click(screen.export_button)
    assert Profile.load(tmp_path / "exported.safetensors").created == simulated_profile.created
    click(screen.use_button)
    assert window.control_screen.isVisible() and window.active.profile.created == simulated_profile.created


def test_an_export_never_replaces_a_recording(user, window, click, choose_file, tmp_path):
    recording = tmp_path / "S042R08.edf"
    recording.write_bytes(b"0       EEG")
    choose_file(recording)
    window.go_to("Profiles")
    click(window.profiles_screen.export_button)
    assert recording.read_bytes() == b"0       EEG" and recording.name in window.message.text()


def test_delete_and_import(user, profile, window, click, choose_file, tmp_path, monkeypatch):
    screen = window.profiles_screen
    profile.save(tmp_path / "kept.safetensors")
    choose_file(tmp_path / "kept.safetensors")
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("twin", True))
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.Yes)
    window.go_to("Profiles")
    click(screen.delete_button)
    assert users() == [] and not screen.use_button.isEnabled()
    click(screen.import_button)
    assert users() == ["twin"] and "Works" in screen.history.item(0).text()
