"""A profile with a year of daily sittings, beside one with a week."""

import os
from dataclasses import replace
from functools import partial

import numpy as np

import bci_app
from bci_app.calibration.profiles.store import UserStore

from .inputs import saved, simulated
from .timing import PROGRAM, Row, in_window, output, side_by_side

_DAILY_TRIALS = 40
_WEEKS = 52


def week_and_year():
    """Return a profile of seven sittings, and one whose record holds that week 52 times over."""
    week = None
    for day in range(7):
        week = bci_app.calibrate(simulated(_DAILY_TRIALS, seed=day), base=week)
    tables = {name: np.concatenate([table] * _WEEKS) for name, table in week.log.tables.items()}
    year = replace(
        week,
        log=replace(week.log, labels=week.log.labels * _WEEKS, **tables),
        sittings=week.sittings * _WEEKS,
        rest_fingerprints=np.concatenate([week.rest_fingerprints] * _WEEKS),
        memory=replace(week.memory, rounds=week.memory.rounds * _WEEKS),
    )
    return week, year


def stored(user, profile):
    """Store a profile once for each of its sittings, as daily use would have, and return its current file."""
    first = UserStore(user).save(profile)
    for number in range(2, len(profile.sittings) + 1):
        os.link(first, first.with_stem(f"profile-{number:04}"))
    return UserStore(user).current_path()


def history():
    """Yield the time that each interface takes with a year, beside that with a week."""
    paths = {user: stored(user, profile) for user, profile in zip(("week", "year"), week_and_year(), strict=True)}
    today = saved(simulated(_DAILY_TRIALS, seed=7), "today")

    def add_trials(user):
        output(*PROGRAM, "calibrate", "--user", user, "--add", "--profile", paths[user].stem, today)

    works = {
        "`Profile.load`": lambda user: bci_app.Profile.load(paths[user]),
        "Loading it and making a `Chooser`": lambda user: bci_app.Chooser(["yes", "no"], paths[user]),
        "`calibrate` in Python, adding 40 trials": lambda user: bci_app.calibrate(
            today, base=bci_app.Profile.load(paths[user])
        ),
        "`bci-app calibrate --add`, 40 trials": add_trials,
        "`bci-app replay`, 40 trials": lambda user: output(*PROGRAM, "replay", "--user", user, today),
        "`bci-app profiles history`": lambda user: output(*PROGRAM, "profiles", "history", "--user", user),
        "`bci-app profiles progress`": lambda user: output(*PROGRAM, "profiles", "progress", "--user", user),
    }
    for name, work in works.items():
        yield Row(name, "a week", *side_by_side(*(partial(work, user) for user in paths), rounds=3), "ms")
    for screen in ("Control", "Profiles"):
        times_ms = [1000 * in_window("screen", screen, user) for user in paths]
        yield Row(f"Opening the {screen} screen", "a week", *times_ms, "ms")
