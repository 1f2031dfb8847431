"""Our decoder, through the public `calibrate` and `replay`."""

import numpy as np

import bci_app
from bci_app.calibration.findings import FindingKind
from bci_app.calibration.verdict import Verdict

from . import commands, days, measure_tables, norms, rest, stress
from .data import people
from .parts import Part
from .splits import DATA_SETS, OURS, result_row


def score_person(data_set, person, count):
    """Return a row for each of a person's splits: the accuracy, and what the other tables need."""
    rows = []
    for split in DATA_SETS[data_set].splits(person):
        profile = bci_app.calibrate(
            split.calibration(count), count, classes=split.classes, channels=split.channels, base=split.base()
        )
        result = bci_app.replay(split.test, profile)
        row = result_row(data_set, split, count, OURS, result.accuracy, result.all_trials.count)
        rows.append(row | {"details": _details(profile, result, data_set == "physionet")})
    return rows


def _details(profile, result, continuous):
    history = stress.assessments(profile)
    trials = [trial for trial in result.trials if trial.label in profile.classes]
    regions = profile.map.region_logits(np.array([trial.point for trial in trials])).argmax(axis=1)
    details = {
        "claimed": profile.accuracy,
        "works after": next((n for n, each in enumerate(history, 1) if each.verdict is Verdict.WORKS), None),
        "told swapped": any(finding.kind is FindingKind.SWAPPED for finding in profile.findings),
        "told muscle": profile.assessment.muscle,
        "map regions": float(np.mean(np.array(profile.classes)[regions] == [trial.label for trial in trials])),
        "confidences": [max(trial.probabilities.values()) for trial in trials],
        "right": [trial.label == trial.predicted for trial in trials],
    }
    if continuous:
        details["expected hit rate"] = profile.expectation.hit_rate
        details["commands"] = commands.at_each_rate(profile, result.timelines[0])
    return details


def parts():
    """Return the measurements other than accuracy."""
    everyone = [(person,) for person in people()]
    team = [("A",), ("B",)]
    return [
        Part("rest", rest.false_commands, everyone + team, measure_tables.rest),
        Part("looking", commands.without_the_back, everyone, measure_tables.looking),
        Part("idle", rest.intent_against_idle, team, measure_tables.plain),
        Part("days", days.adding_days, [()], measure_tables.plain),
        Part("shuffled-labels", stress.shuffled_labels, everyone, measure_tables.means),
        Part("adaptation", stress.adaptation, everyone, measure_tables.adaptation),
        Part("norms", norms.score_person, norms.jobs(), norms.report),
        Part("scalp", stress.time_off_scalp, [(name,) for name in stress.SCALP_SETS], measure_tables.plain),
    ]
