import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from support.live import FakeClock, Troubled
from support.streams import Amplifier

import bci_app
from bci_app.acquisition.health import Health
from bci_app.acquisition.sources import open_source
from bci_app.calibration.profiles.store import UserStore
from bci_app.cli import main
from bci_app.errors import BciError
from bci_app.live import asking
from bci_app.live.loop import LiveLoop


@pytest.fixture
def simulated(profile, monkeypatch):
    """The simulated person as a user, living on a clock that never waits."""
    UserStore("simulated").save(replace(profile, simulated=True))
    quick = partial(replace, speed=20, skill=1.0)
    monkeypatch.setattr(asking, "LiveLoop", lambda spec, emit: LiveLoop(quick(spec), emit, FakeClock()))
    return "simulated"


def test_the_command_cues_rounds_and_prints_only_the_answer(simulated, capsys):
    assert (
        main(["ask", "Drink?\x1b[2J", "tea", "water", "no", "--user", simulated, "--want", "water", "--seed", "0"]) == 0
    )
    printed, cues = capsys.readouterr()
    assert printed == "water\n"
    assert "Drink??[2J" in cues
    first_round = cues.split("Round 1.")[1].splitlines()[1:5]
    assert [line.split()[0] for line in first_round] == ["tea", "water", "no", "NOW"]
    assert {line.split(maxsplit=1)[1] for line in first_round[:3]} == {"◀◀◀ Left hand", "▶▶▶ Right hand"}


def test_someone_who_rests_gives_no_answer(simulated, cli):
    # At the default confidence, luck would fail this test with one decoder in twenty.
    arguments = (
        "ask",
        "Pain?",
        "yes",
        "no",
        "--user",
        simulated,
        "--confidence",
        0.999,
        "--max-rounds",
        16,
        "--seed",
        0,
    )
    assert cli(*arguments) == ""
    assert json.loads(cli(*arguments, "--json")) == {"question": "Pain?", "answer": None}


def test_a_program_can_show_the_cues_itself(simulated, capsys):
    cues = []
    assert bci_app.ask("How many?", range(4), simulated, want=0, seed=0, on_cue=cues.append) == 0
    assert [(cue.number, cue.phase) for cue in cues[:4]] == [
        (1, "waiting"),
        (1, "looking"),
        (1, "imagining"),
        (2, "looking"),
    ]
    assert capsys.readouterr() == ("", "")


def test_a_signal_that_stays_bad_ends_the_question(simulated, monkeypatch):
    def stalled_loop(spec, emit):
        clock = FakeClock()
        source = Troubled(open_source(spec, clock=clock.monotonic, sleep=clock.sleep))
        source.state = Health(silence_s=2.0, age_s=2.0)
        return LiveLoop(spec, emit, clock, lambda: source)

    monkeypatch.setattr(asking, "LiveLoop", stalled_loop)
    with pytest.raises(BciError, match="No round could finish for a minute"):
        bci_app.ask("Pain?", ["yes", "no"], simulated)


def test_the_simulated_profile_never_answers_for_a_real_stream(profile):
    with (
        Amplifier(np.zeros((250, len(profile.channels))), profile.channels) as amplifier,
        pytest.raises(BciError, match="is real EEG"),
    ):
        bci_app.ask("Pain?", ["yes", "no"], replace(profile, simulated=True), amplifier.name)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["yes", "no"], "--stream"),
        (["yes", "--stream", "x"], "this one has 1"),
        (["yes", "no", "--stream", "x", "--want", "yes"], "Only the simulated person"),
        (["yes", "no", "--stream", "x", "--confidence", "95"], "not 95"),
        (["yes", "no", "--stream", "x", "--look", "0"], "1 to 30 seconds"),
    ],
)
def test_mistakes_are_refused_before_any_stream_is_looked_for(user, refused, arguments, cause):
    assert cause in refused("ask", "Pain?", *arguments, "--user", user)
