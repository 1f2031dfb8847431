"""The worked examples run, on the simulated person."""

import json
import runpy
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.live import InlineSession
from support.signals import microvolts, performed
from support.streams import Amplifier, unique_name, until

from bci_app.calibration.paradigm import Blocks, Timing
from bci_app.calibration.protocol import Protocol, Step

EXAMPLES = Path(__file__).parents[1] / "examples"
MOTOR = ["C3", "Cz", "C4"]


def example(name):
    return runpy.run_path(str(EXAMPLES / name))


def test_an_experiment_from_cue_to_figure(cli, tmp_path, monkeypatch, capsys):
    experiment = example("experiment.py")
    paradigm = replace(experiment["PARADIGM"], timing=Timing(3, (2, 2), 10, 0), blocks=Blocks(2, 3, 0, 2))
    steps = list(Protocol(paradigm, seed=0))
    raw = performed([Step("rest", 3), *steps, Step("rest", 60)], skill=1)
    monkeypatch.setitem(experiment["present"].__globals__, "Protocol", lambda _: steps)
    monkeypatch.setattr("bci_app.cli.connecting.Session", InlineSession)
    markers = unique_name()
    elapsed_s = 0.0
    printed = []
    monkeypatch.setitem(experiment["present"].__globals__, "print", printed.append)

    with Amplifier(microvolts(raw), raw.ch_names, speed=40, running=False) as amplifier:
        # The experiment keeps the amplifier's time, which runs fast.
        def wait(duration_s):
            nonlocal elapsed_s
            until(lambda: "Recording." in told)
            amplifier.running.set()
            elapsed_s += duration_s
            until(lambda: amplifier.sent >= 250 * (elapsed_s - 1))

        told = []
        monkeypatch.setattr("bci_app.cli.record.tell", lambda line: told.extend(line.split()))
        arguments = (paradigm, markers, wait, lambda: amplifier.start_s + elapsed_s)
        presenting = threading.Thread(target=experiment["present"], args=arguments, daemon=True)
        presenting.start()
        seconds = sum(step.duration_s for step in steps) + 3
        options = ("--markers", markers, "--seconds", seconds, "--out", tmp_path, "--json")
        recorded = json.loads(cli("record", "--stream", amplifier.name, *options))
        presenting.join(60)

    assert recorded["markers"] == len(steps)
    assert printed.count("Count down from 300 in sevens.") == 6
    result = experiment["analyse"](recorded["paths"][0], paradigm, tmp_path / "figures")
    assert result.all_trials.count == 6 and result.accuracy >= 5 / 6
    assert len(list((tmp_path / "figures").glob("*.pdf"))) == 5


def test_the_game_follows_the_hands(user, capsys):
    # Many more attempts than it takes, since a busy computer drops some.
    hands = ["right_hand", "right_hand", "left_hand", "left_hand"] * 6
    steps = [Step("rest", 14), *(step for hand in hands for step in (Step(hand, 4), Step("rest", 3)))]
    raw = performed(steps, seed=3, skill=1)
    with Amplifier(microvolts(raw), raw.ch_names, speed=10) as amplifier:
        assert example("game.py")["play"](user, amplifier.name, apples=(6, 3), seconds=180) == 2
    lines = capsys.readouterr().out.splitlines()
    assert (lines[0], lines[-1]) == (". . . . U . o . .", "You caught 2 of 2 apples.")


@pytest.mark.filterwarnings("ignore")
def test_the_moabb_comparison(later, tmp_path, monkeypatch, capsys):
    for name in ("MNE_DATA", "_MNE_FAKE_HOME_DIR", "MOABB_RESULTS"):
        monkeypatch.setenv(name, str(tmp_path))
    from moabb.datasets.base import BaseDataset

    class Simulated(BaseDataset):
        def _get_single_subject_data(self, subject):
            halves = np.array([[0, 0.55], [0.55, 0.99]]) * later.duration
            return {str(day): {"0": later.copy().crop(*half)} for day, half in enumerate(halves)}

        def data_path(self, *arguments, **options):
            return []

    dataset = Simulated([1], 2, {"left_hand": 2, "right_hand": 1}, "Simulated", [0, 4], "imagery")
    scores = example("moabb_comparison.py")["compare"](dataset, str(tmp_path))
    assert scores.shape == (1, 2) and scores["bci-app"].min() >= 0.9 and scores["CSP + LDA"].min() >= 0.7
    assert "bci-app against CSP + LDA, in points: " in capsys.readouterr().out
