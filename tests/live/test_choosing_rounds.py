import pytest
from support.choosers import Sitting

from bci_app.control.choosing_trust import Trust
from bci_app.live.choosing_rounds import Imagery, Phase, Rounds


def until(phase, rounds, sitting, **step):
    while rounds.phase is not phase:
        assert rounds.push(*sitting.step(**step)) is None
        assert sitting.time_s < 60


def finish_round(rounds, sitting, imagining):
    began_s = sitting.time_s
    while (believed := rounds.push(*sitting.step(imagining))) is None:
        assert rounds.phase is Phase.IMAGINING
    return believed, sitting.time_s - began_s


@pytest.mark.parametrize(("chunk_s", "length_s"), [(0.1, 2.1), (1.0, 3.0)])
def test_a_clear_round_ends_early_even_with_a_slow_sender(profile, chunk_s, length_s):
    sitting = Sitting(profile, skill=1.0, chunk_s=chunk_s)
    rounds = Rounds(profile)
    for side, label in enumerate(profile.paradigm.labels):
        until(Phase.IMAGINING, rounds, sitting)
        believed, taken_s = finish_round(rounds, sitting, label)
        assert believed[side] >= 0.8
        assert 2 <= taken_s <= length_s + 0.01


def test_an_unclear_round_lasts_the_whole_trial(profile):
    frames, _ = Sitting(profile, chunk_s=2.0).step()
    labels = profile.paradigm.labels
    always_wrong = [("left_hand", {"left_hand": 0.01, "right_hand": 0.99})] * 100
    imagery = Imagery(profile, Trust(labels, always_wrong))
    assert [imagery.add(frames.logits[-1], elapsed_s) for elapsed_s in (1.0, 2.0, 3.9)] == [None] * 3
    assert imagery.add(frames.logits[-1], 4.0) == pytest.approx([0.5, 0.5], abs=0.001)


def test_no_round_starts_before_the_signal_has_settled(profile):
    sitting = Sitting(profile)
    rounds = Rounds(profile, look_s=3.0)
    until(Phase.LOOKING, rounds, sitting)
    settled_s = sitting.time_s
    assert settled_s >= 10
    until(Phase.IMAGINING, rounds, sitting)
    assert sitting.time_s - settled_s == pytest.approx(3.1, abs=0.15)


def test_a_bad_signal_drops_the_round_and_it_starts_again(profile):
    sitting = Sitting(profile, skill=1.0)
    rounds = Rounds(profile)
    until(Phase.IMAGINING, rounds, sitting)
    for _ in range(7):
        assert rounds.push(*sitting.step("left_hand")) is None
    until(Phase.WAITING, rounds, sitting, gain=100.0)
    assert rounds.signal != "ok"
    until(Phase.LOOKING, rounds, sitting)
    until(Phase.IMAGINING, rounds, sitting)
    believed, _ = finish_round(rounds, sitting, "right_hand")
    assert believed[1] >= 0.8
