from dataclasses import replace
from pathlib import Path

from support.live import failed_profile
from support.signals import simulated_raw

import bci_app
from bci_app.live.calibration_plan import Plan
from bci_app.live.next_steps import Action, next_steps


def actions(profile, **plan):
    return [step.action for step in next_steps(profile, Plan(**plan))]


def test_a_working_profile_goes_on_to_control(profile):
    assert actions(profile) == [Action.CONTROL, Action.PRACTISE]


def test_a_failure_leads_to_a_search_and_a_failed_search_to_practice():
    assert actions(failed_profile()) == [Action.SEARCH, Action.PRACTISE]
    assert actions(failed_profile(), search=True) == [Action.PRACTISE]


def test_what_was_found_is_mended_first():
    assert actions(replace(failed_profile(), rhythm_db=0.0))[:2] == [Action.FIX_AND_REPEAT, Action.SEARCH]


def test_more_trials_are_asked_for_once_with_the_same_cues():
    short = bci_app.calibrate(simulated_raw(2, rest_s=5))
    first = next_steps(short, Plan(trial_count=2, follow_markers=True), Path("set-aside-0001"))[0]
    assert first.plan == Plan(follow_markers=True, adding=True, add_to=Path("set-aside-0001"))
    assert Action.ADD_TRIALS not in [step.action for step in next_steps(short, first.plan)]
