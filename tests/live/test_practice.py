from dataclasses import replace
from datetime import date, datetime

import pytest
from support.live import failed_profile, play, troubled_session
from support.signals import simulated_raw

import bci_app
from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.profiles.store import UserStore
from bci_app.control.controller import Decision
from bci_app.live.guided_practice import LivePractice
from bci_app.live.held_out import HeldOutScore
from bci_app.live.messages import ProfileSwapped
from bci_app.live.practice import PracticeGame
from bci_app.live.practice_levels import typical_lead
from bci_app.live.progress import Day, PracticeRecord, Tally, add_record, bits_per_selection, days, records


class Player:
    """Feeds a game with decisions that never hold a command, and lean towards its target or away from it."""

    def __init__(self, profile, level=1, **options):
        self.marks = []
        self.game = PracticeGame(profile, level, self.marks.append, seed=0, **options)
        self.time_s = 10.0

    def play(self, lead, until, signal="ok"):
        while not until(self.game.state):
            towards_left = {"left_hand": lead, "right_hand": -lead}.get(self.game.state.target, 0)
            shares = {"left_hand": 0.5 + towards_left / 2, "right_hand": 0.5 - towards_left / 2}
            self.time_s += 0.06
            self.game.advance(Decision(self.time_s, shares, None, 0.5, signal))
        return self.game.state


@pytest.mark.parametrize(("level", "crossing_s"), [(1, 4.0), (3, 2.5)])
def test_a_persons_usual_evidence_carries_the_cursor_across_in_the_levels_time(profile, level, crossing_s):
    for person in (profile, failed_profile()):
        player = Player(person, level)
        target = player.play(0, lambda state: state.target not in (None, "rest")).target
        state = player.play(typical_lead(person), lambda state: state.attempts)
        assert state.last_hit
        assert state.cursor == pytest.approx(state.places[target])
        assert state.tally.seconds == pytest.approx(1.5 + crossing_s + 2.5, abs=0.13)


@pytest.mark.parametrize(("lead", "hits", "level"), [(0.95, 30, 5), (0.0, 0, 1), (-0.95, 0, 1)])
def test_three_rounds_end_with_a_level_that_follows_the_hits(profile, lead, hits, level):
    player = Player(profile, 3)
    state = player.play(lead, lambda state: state.done)
    assert (state.hits, state.attempts, state.level) == (hits, 30, level)
    assert player.marks[::2] == ["rest"] * 37
    assert sorted(player.marks[1::2]) == ["left_hand"] * 15 + ["rest"] * 6 + ["right_hand"] * 15


def test_a_bad_signal_takes_the_target_away_unscored(profile):
    player = Player(profile, check=True)
    player.play(0.9, lambda state: state.target)
    state = player.play(0.9, lambda state: not state.target, signal="noisy")
    assert (state.attempts, player.marks[-1]) == (0, "pause")
    assert player.play(0.9, lambda state: state.done).hits == 8


def test_practice_mends_a_poor_profile_and_its_targets_are_recorded():
    store = UserStore("me")
    raw = simulated_raw(6, seed=3)
    raw.annotations.rename({"left_hand": "right_hand", "right_hand": "left_hand"})
    poor = replace(bci_app.calibrate(raw, base="scratch"), simulated=True).with_false_rate(0.5)
    store.save(poor)
    session = troubled_session()
    practice = play(session, LivePractice(session, store, seed=0))
    assert practice.summary.replaced
    assert len(session.of_type(ProfileSwapped)) == 1
    assert len(store.load().trials) == 6 + 20  # the last round was only a test
    assert store.load().thresholds.false_per_minute == 0.5
    cues = [cue.label for path in store.recordings.glob("*.vhdr") for cue in Recording(path).cues]
    assert (cues.count("left_hand"), cues.count("right_hand")) == (15, 15)
    assert [(day.date, day.trial_count) for day in days(store)] == [(date.today(), 30)]


def test_a_decoder_that_practice_made_worse_is_not_kept(simulated_profile):
    store = UserStore("me")
    path = store.save(simulated_profile)
    session = troubled_session()
    practice = LivePractice(session, store, seed=0)
    opposite = {"left_hand": "right_hand", "right_hand": "left_hand"}

    def contrary_until_the_last_round():
        if practice.state and practice.state.round < 3:
            session.loop.source.person.imagining = opposite.get(practice.state.target, "rest")

    play(session, practice, contrary_until_the_last_round)
    assert not practice.summary.replaced
    assert store.stored() == [path]


def test_a_practice_that_is_stopped_keeps_its_score_and_changes_no_profile(session, simulated_profile):
    store = UserStore("me")
    path = store.save(simulated_profile)
    practice = LivePractice(session, store, seed=0)
    play(session, practice, lambda: practice.state and practice.state.attempts == 2)
    practice.finish()
    play(session, practice)
    assert (practice.summary.attempts, records(store)[0].tally.attempts) == (2, 2)
    assert store.stored() == [path]


@pytest.mark.parametrize(("skill", "still_works"), [(1, True), (0, False)])
def test_the_check_takes_a_minute_and_tells_whether_the_profile_still_works(simulated_profile, skill, still_works):
    store = UserStore("me")
    store.save(simulated_profile)
    session = troubled_session(skill=skill)
    check = play(session, LivePractice(session, store, check=True, seed=0))
    assert check.summary.still_works is still_works
    assert session.sample_count / 250 == pytest.approx(60, abs=3)


def test_no_worse_means_as_often_right_and_as_sure():
    old = HeldOutScore(10, 8, -4.0)
    assert HeldOutScore(10, 8, -4.0).is_no_worse_than(old)
    assert not HeldOutScore(10, 7, -3.0).is_no_worse_than(old)
    assert not HeldOutScore(10, 9, -5.0).is_no_worse_than(old)
    assert not HeldOutScore(8, 8, -1.0).is_no_worse_than(old)
    assert not HeldOutScore(0, 0, 0.0).is_no_worse_than(HeldOutScore(0, 0, 0.0))


def test_each_day_has_its_own_scores(user, profile, cli):
    store = UserStore(user)
    add_record(store, PracticeRecord("2020-03-01T23:50:00-08:00", Tally(2, 10, 10, 60.0), 2))
    add_record(store, PracticeRecord("2020-03-01T23:58:00-08:00", Tally(2, 5, 10, 60.0), 1))
    calibrated = datetime.fromisoformat(profile.created).astimezone().date()
    assert days(store) == [Day(date(2020, 3, 1), 0.75, 20, 5.0), Day(calibrated, profile.accuracy, 20, None)]
    assert "2020-03-01: 75% of 20 trials, 5.0 bits a minute" in cli("profiles", "progress", "--user", user)


def test_calibrating_on_the_same_signal_again_is_no_progress(user, profile, training):
    store = UserStore(user)
    before = days(store)
    store.save(replace(bci_app.calibrate(training, 8, seed=1), created="2020-03-01T12:00:00+00:00"))
    store.save(replace(profile, created="2099-03-01T12:00:00+00:00"))
    assert days(store) == before

    added = bci_app.calibrate(simulated_raw(6, seed=7), base=profile)
    store.save(replace(added, created=profile.created))
    (day,) = days(store)
    assert day.trial_count == 26
    assert day.accuracy == pytest.approx((20 * profile.accuracy + 6 * added.accuracy) / 26)


def test_bits_follow_wolpaws_formula():
    assert bits_per_selection(2, 0.9) == pytest.approx(0.531, abs=1e-3)
    assert [bits_per_selection(4, rate) for rate in (0.1, 0.25, 1.0)] == [0, 0, 2]
