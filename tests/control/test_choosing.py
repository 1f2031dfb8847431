import itertools
import time

import numpy as np
import pytest
from support.choosers import HANDS, RecordOnly, decode, trial

import bci_app
from bci_app.control.choosing import Chooser
from bci_app.control.choosing_luck import chance_of_luck
from bci_app.control.choosing_trust import Trust
from bci_app.errors import BciError

YES_NO = ["yes", "no"]
PARADIGMS = {"two": HANDS, "switch": ("feet",), "three": (*HANDS, "feet")}


def label_for(chooser, option):
    return next(label for label, group in chooser.groups.items() if option in group)


def follow(chooser, option, accuracy, random):
    while not chooser.done:
        chooser.observe(trial(decode(tuple(chooser.groups), label_for(chooser, option), accuracy, random)))
    return chooser.answer


def test_a_replays_trials_answer_a_question(profile, later):
    trials = bci_app.replay(later, profile).trials
    unused = {label: [each for each in trials if each.label == label] * 3 for label in HANDS}
    chooser = Chooser(YES_NO, profile, confidence=0.95, prior=None, max_rounds=10, seed=0)
    while not chooser.done:
        chooser.observe(unused[label_for(chooser, "no")].pop())
    assert chooser.answer == "no"


@pytest.mark.parametrize("classes", PARADIGMS.values(), ids=PARADIGMS)
def test_someone_read_rightly_three_times_in_four_gets_their_option(classes):
    random = np.random.default_rng(0)
    record = RecordOnly(classes, 0.75)
    answers = [follow(Chooser(range(8), record, seed=seed), seed % 8, 0.75, random) for seed in range(40)]
    assert sum(answer == seed % 8 for seed, answer in enumerate(answers)) >= 34
    assert sum(answer not in (None, seed % 8) for seed, answer in enumerate(answers)) <= 1


def test_a_switch_has_rest_as_its_second_group():
    chooser = Chooser(YES_NO, RecordOnly(["feet"]), seed=0)
    assert list(chooser.groups) == ["feet", "rest"]
    assert sorted(chooser.groups.values()) == [("no",), ("yes",)]


def test_groups_hold_every_option_once_with_equal_probability():
    prior = {"a": 4, "b": 2, "c": 1, "d": 1}
    groups = Chooser(list(prior), RecordOnly(), prior=prior, seed=0).groups
    assert sorted(groups.values()) == [("a",), ("b", "c", "d")]


NOT_TRYING = {
    "shuffled": lambda labels, random: decode(labels, random.choice(labels), 0.95, random),
    "biased": lambda labels, random: decode(labels, labels[-1], 0.99, random),
}


@pytest.mark.parametrize("person", NOT_TRYING.values(), ids=NOT_TRYING)
@pytest.mark.parametrize(
    ("classes", "prior"),
    [(HANDS, [1, 1]), (["feet"], [1, 1]), (HANDS, [999, 1]), (["feet"], [50, 1, 1, 1]), (PARADIGMS["three"], [1, 1])],
)
def test_someone_who_is_not_trying_rarely_gets_an_answer(person, classes, prior):
    random = np.random.default_rng(1)
    record = RecordOnly(classes, 0.95)
    record.trials[:] = record.trials[:6]
    answered = 0
    for seed in range(160):
        chooser = Chooser(range(len(prior)), record, prior=prior, max_rounds=10, seed=seed)
        while not chooser.done:
            chooser.observe(trial(person(record.paradigm.labels, random)))
        answered += chooser.answer is not None
    assert answered <= 12  # 8 is one in twenty, and 12 allows for the luck of 160 choices


def test_luck_wins_under_one_in_twenty_of_all_possible_deals():
    """The promise holds for any fixed signal, so count it exactly for one: every way that eight rounds can fall."""
    record = RecordOnly(accuracy=0.95)
    record.trials.clear()
    sureness = [0.99, 0.7, 0.95, 0.9, 0.6, 0.99, 0.85, 0.97]
    answers = []
    for votes in itertools.product(YES_NO, repeat=len(sureness)):
        chooser = Chooser(YES_NO, record, max_rounds=len(sureness), seed=0)
        for vote, share in zip(votes, sureness, strict=True):
            if not chooser.done:
                chooser.observe(trial(dict.fromkeys(HANDS, 1 - share) | {label_for(chooser, vote): share}))
        answers.append(chooser.answer)
    assert answers.count("yes") == answers.count("no") == 4  # 8 of 256 is 3.1%


def test_the_chance_of_luck_matches_a_count_of_every_walk():
    random = np.random.default_rng(0)
    for sides in (2, 3):
        gains = list(random.integers(-9, 6, (6, sides)))
        walks = np.cumsum(list(itertools.product(*gains)), axis=1)
        for score, winning in [(0, 7.5), (-4, 3), (5, 100), (-100, 4)]:
            counted = np.mean((walks.max(axis=1) >= winning) | (walks[:, -1] >= score))
            assert chance_of_luck(gains, score, winning) == pytest.approx(counted)


@pytest.mark.parametrize(("confidence", "prior", "rounds"), [(0.95, None, 6), (0.999, None, 12), (0.95, [99, 1], 5)])
def test_a_flawless_person_needs_just_enough_rounds_to_rule_out_luck(confidence, prior, rounds):
    chooser = Chooser(YES_NO, RecordOnly(accuracy=0.99), confidence, prior, seed=0)
    assert follow(chooser, "yes", 0.999999, np.random.default_rng(0)) == "yes"
    assert chooser.rounds == rounds
    assert chooser.progress == 1


def test_an_option_that_the_prior_rules_out_can_still_be_chosen():
    chooser = Chooser(YES_NO, RecordOnly(accuracy=0.99), prior=[1, 0], seed=0)
    assert follow(chooser, "no", 0.99, np.random.default_rng(0)) == "no"


def test_a_record_at_chance_takes_the_sureness_out_of_a_decoder():
    sure = {"left_hand": 0.95, "right_hand": 0.05}
    assert Trust.of(RecordOnly(accuracy=0.95, shuffled=True))(sure)[0] == pytest.approx(0.52, abs=0.04)
    assert Trust.of(RecordOnly(accuracy=0.85))(sure)[0] == pytest.approx(0.93, abs=0.04)


def test_a_round_among_a_thousand_options_takes_less_than_a_frame():
    chooser = Chooser(range(1000), RecordOnly(), seed=0)
    began = time.thread_time()
    assert follow(chooser, 617, 0.9, np.random.default_rng(0)) == 617
    assert (time.thread_time() - began) / chooser.rounds < 1 / 60


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"options": "yes"}, "must be a list"),
        ({"options": ["yes"]}, "this one has 1"),
        ({"options": itertools.count()}, "has more"),
        ({"options": ["a", "b", "a"]}, "'a' is there more than once"),
        ({"options": [["a"], ["b"]]}, "plain value"),
        ({"options": ["a", None]}, "None cannot be an option"),
        ({"profile": 3}, "not int"),
        ({"confidence": 95}, "not 95"),
        ({"confidence": float("nan")}, "not nan"),
        ({"prior": [1]}, "each of the 2 options"),
        ({"prior": {"yes": 1, "maybe": 1}}, "keys are not the options"),
        ({"prior": [1, -1]}, "none negative"),
        ({"prior": "high"}, "list or a dictionary"),
        ({"max_rounds": 2.0}, "whole number"),
        ({"max_rounds": 0}, "whole number"),
        ({"seed": -1}, "seed"),
    ],
)
def test_mistakes_get_one_sentence(arguments, cause):
    with pytest.raises(BciError, match=cause):
        Chooser(**{"options": YES_NO, "profile": RecordOnly()} | arguments)


def test_wrong_trials_are_refused_and_count_for_nothing():
    chooser = Chooser(YES_NO, RecordOnly(), max_rounds=1)
    for wrong in ("left_hand", trial({"feet": 1.0}), trial(dict.fromkeys(HANDS, np.nan))):
        with pytest.raises(BciError, match="trial"):
            chooser.observe(wrong)
    chooser.observe(trial(dict.fromkeys(HANDS, 0.5)))
    assert (chooser.done, chooser.answer, chooser.rounds) == (True, None, 1)
    with pytest.raises(BciError, match="is over"):
        chooser.observe(trial(dict.fromkeys(HANDS, 0.5)))
