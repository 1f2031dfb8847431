import pytest
from support.paradigms import SHORT, write_paradigm
from support.signals import performed

import bci_app
from bci_app.calibration.paradigm import Blocks, Timing
from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.protocol import Protocol


def test_the_file_sets_the_cues_their_lengths_and_the_blocks(tmp_path):
    paradigm = bci_app.read_paradigm(write_paradigm(tmp_path))
    assert paradigm.classes == ("left_hand", "subtraction")
    assert (paradigm.task("subtraction").text, paradigm.task("rest").text) == ("300 − 7", "Nothing")
    assert (paradigm.timing, paradigm.blocks) == (Timing(3, (2, 2), 10, 0), Blocks(2, 2, 0, 5))
    opening, *steps = Protocol(paradigm, seed=0)
    assert opening.duration_s == 10
    assert {(step.label, step.duration_s) for step in steps[1::2]} == {("rest", 2)}
    cues = [(step.label, step.duration_s) for step in steps[::2]]
    assert sorted(cues[:4]) == sorted(cues[5:]) == [("left_hand", 3)] * 2 + [("subtraction", 3)] * 2
    assert cues[4] == ("pause", 5)


def test_a_file_saved_on_windows_is_the_same_paradigm(tmp_path):
    path = write_paradigm(tmp_path)
    clean = bci_app.read_paradigm(path)
    path.write_text(SHORT, encoding="utf-8-sig", newline="\r\n")
    assert bci_app.read_paradigm(path) == clean
    path.write_text(SHORT, encoding="utf-16")
    with pytest.raises(bci_app.BciError, match="not UTF-8"):
        bci_app.read_paradigm(path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("imagery_s", "imagery", r"\[timing\] has no setting 'imagery'"),
        ("imagery_s = 3", "imagery_s = 3000", "from 2 to 30"),
        ("imagery_s = 3", "imagery_s = nan", "from 2 to 30"),
        ("pause_s = 2", "pause_s = [1, 2, 3]", "pause_s to be a number"),
        ("count = 2", "count = 2.5", "whole number"),
        ("= false", '= "no"', "true or false"),
        ("= false", "= False", "not valid TOML.*line 2"),
        ("sums.png", "lost.png", "lost.png does not exist"),
        ("sums.png", "own.toml", "cannot be read as PNG"),
        ('"Left Hand"', "Subtraction", "the same one"),
        ('"Left Hand"', "rest", "cannot name a class"),
        (SHORT, 'classes = ["a", "b"]', "a table of its own"),
    ],
)
def test_a_mistake_in_the_file_is_named(old, new, cause, tmp_path):
    with pytest.raises(bci_app.BciError, match=f"own.toml.*{cause}"):
        bci_app.read_paradigm(write_paradigm(tmp_path, SHORT.replace(old, new)))


def test_files_are_calibrated_under_the_paradigm_and_the_profile_keeps_it(tmp_path, cli, refused):
    path = write_paradigm(tmp_path)
    paradigm = bci_app.read_paradigm(path)
    raw = performed(Protocol(paradigm, seed=0))
    raw.save(tmp_path / "own_raw.fif")
    cli("calibrate", tmp_path / "own_raw.fif", "--user", "me", "--paradigm", path)
    profile = UserStore("me").load()
    assert (profile.paradigm, len(profile.trials)) == (paradigm, 8)
    assert bci_app.calibrate(raw, 2, paradigm=path, classes=["subtraction"]).paradigm == paradigm.only(["subtraction"])
    assert "--add" in refused("calibrate", tmp_path / "own_raw.fif", "--user", "me", "--paradigm", path, "--add")
    with pytest.raises(bci_app.BciError, match="neither imagery_s nor a profile"):
        bci_app.calibrate(raw, paradigm=path, base=profile)
