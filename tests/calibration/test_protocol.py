from collections import Counter

import pytest

from bci_app.calibration.paradigm import Paradigm, Timing
from bci_app.calibration.protocol import Protocol, StepKind

HANDS = Paradigm.of(["left_hand", "right_hand"])


def trials(steps):
    return [step.label for step in steps if step.is_trial]


def test_it_opens_with_open_and_closed_eyes_and_a_sound_ends_the_latter():
    opening = list(Protocol(HANDS, 0))
    assert [(step.label, step.duration_s, step.kind, step.sound) for step in opening] == [
        ("rest", 30, StepKind.FREE_REST, False),
        ("rest", 20, StepKind.CLOSE_EYES, False),
        ("rest", 4, StepKind.OPEN_EYES, True),
    ]


@pytest.mark.parametrize(
    ("classes", "block"),
    [
        (["left_hand", "right_hand"], {"left_hand": 2, "right_hand": 2, "rest": 1}),
        (["feet"], {"feet": 2, "rest": 2}),
        (["feet", "singing", "subtraction"], {"feet": 2, "singing": 2, "subtraction": 2, "rest": 1}),
    ],
)
def test_every_block_is_balanced_and_holds_cued_rest(classes, block):
    steps = list(Protocol(Paradigm.of(classes, Timing(imagery_s=5, pause_s=(1, 2))), seed=0))
    size = sum(block.values())
    cued = trials(steps)
    assert [Counter(cued[start : start + size]) for start in range(0, len(cued), size)] == [block] * 10
    assert {step.duration_s for step in steps[3::2]} == {5}
    assert all(step.kind is StepKind.BREAK and 1 <= step.duration_s <= 2 for step in steps[4::2])


def test_an_opening_rest_that_was_cut_short_is_given_again():
    protocol = Protocol(HANDS, 2, seed=0)
    protocol.next_step()
    protocol.interrupt(protocol.next_step())
    assert [step.kind for step in protocol][:3] == [StepKind.CLOSE_EYES, StepKind.OPEN_EYES, StepKind.TRIAL]


def test_a_dropped_class_is_never_cued_again():
    protocol = Protocol(HANDS.with_classes(["feet"]), seed=0)
    done = trials(protocol.next_step() for _ in range(3 + 2 * 14))
    protocol.keep_only(["left_hand", "feet"])
    protocol.repeat("right_hand")
    assert Counter(done + trials(protocol)) == {"left_hand": 20, "feet": 20, "right_hand": 4, "rest": 10}
    assert protocol.trial_count == 44
