import csv
import json

import pytest

import bci_app


@pytest.fixture(scope="module")
def files(training, later, tmp_path_factory):
    folder = tmp_path_factory.mktemp("replay")
    training.save(folder / "first_raw.fif")
    later.save(folder / "later_raw.fif")
    return folder / "first_raw.fif", folder / "later_raw.fif"


def test_commands_are_scored_at_the_chosen_false_rate(files, user, profile, cli, refused, tmp_path):
    report = tmp_path / "report.html"
    shown = json.loads(cli("replay", files[1], "--user", user, "--false-rate", 8, "--report", report, "--json"))
    commands = bci_app.replay(files[1], profile, false_per_minute=8).commands
    assert shown["commands"] == commands.as_json() != bci_app.replay(files[1], profile).commands.as_json()
    page = report.read_text(encoding="utf-8")
    assert f"</b>{commands.right} of 12 attempts" in page and "set to allow 8" in page
    assert "false" in refused("replay", files[1], "--user", user, "--false-rate", -1)


def test_a_switch_is_scored_against_rest(files, cli, tmp_path):
    outputs = "--report", tmp_path / "report.html", "--csv", tmp_path / "trials.csv"
    shown = json.loads(cli("replay", *files, "--split", "--classes", "right_hand", *outputs, "--json"))
    assert shown["classes"] == ["right_hand"] and shown["commands"]["attempts"] == 6
    rows = list(csv.DictReader((tmp_path / "trials.csv").read_text().splitlines()))
    assert {row["predicted"] for row in rows} == {"right_hand", "rest"}
    assert all(float(row["right_hand"]) + float(row["rest"]) == pytest.approx(1, abs=1e-5) for row in rows)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Predicted rest" in page and "<title>Rest at" in page and "Wrong" not in page


def test_own_classes_come_from_the_profile_and_stay_text(training, later, cli, tmp_path):
    names = {"left_hand": "=<i>$x^$", "right_hand": "singing"}
    raws = [raw.copy() for raw in (training, later)]
    for raw in raws:
        raw.annotations.rename(names)
    bci_app.calibrate(raws[0], 8, classes=list(names.values())).save(tmp_path / "own.safetensors")
    raws[1].save(tmp_path / "own_raw.fif")
    outputs = "--report", tmp_path / "report.html", "--csv", tmp_path / "trials.csv"
    assert "of 12 trials" in cli(
        "replay", tmp_path / "own_raw.fif", "--profile", tmp_path / "own.safetensors", *outputs
    )
    assert "<i>" not in (tmp_path / "report.html").read_text(encoding="utf-8")
    cells = [cell for row in csv.reader((tmp_path / "trials.csv").read_text().splitlines()) for cell in row]
    assert "'=<i>$x^$" in cells and not any(cell.startswith("=") for cell in cells)


def test_only_one_decoder_can_be_named(files, user, refused):
    assert "only one" in refused("replay", files[1], "--user", user, "--split")
