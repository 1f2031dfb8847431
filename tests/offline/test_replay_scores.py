import numpy as np
import pytest
from support.signals import HANDS

import bci_app
from bci_app.calibration.spans import Span
from bci_app.control.controller import Decisions
from bci_app.offline.command_scores import CommandScore


def test_an_attempt_is_judged_by_its_first_command():
    times_s = np.arange(1, 601) / 10
    commands = np.full(600, -1, np.int8)
    for at_s, command in {5: 0, 12: 0, 13: 1, 22: 0, 23: 1, 45: 1, 50: 0}.items():
        commands[at_s * 10 : at_s * 10 + 5] = command
    decisions = Decisions(HANDS, times_s, np.zeros((600, 2)), times_s, commands, np.zeros(600, np.int8))
    cues = {4: "left_hand", 10: "left_hand", 20: "right_hand", 30: "left_hand"}
    spans = [Span(onset * 100 + 50, onset * 100 + 400, label, onset) for onset, label in cues.items()]
    score = CommandScore.of(decisions, [*spans, Span(4000, 5500, "rest", 39)])
    assert (score.attempts, score.right, score.wrong, score.missed, score.false) == (3, 1, 1, 1, 2)
    assert score.false_per_minute == pytest.approx(8)


def test_the_peak_of_kappa_never_comes_from_before_the_cue(profile, later):
    late_cues = later.copy()
    late_cues.annotations.onset[1:] += 3
    result = bci_app.replay(late_cues, profile)
    assert dict(result.kappa_over_time)[-0.5] == 1 and result.kappa_peak[0] == 0.5
