"""Our decoder, through the public `calibrate` and `replay`."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import bci_app
from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.evidence import outputs_of
from bci_app.calibration.training.base_model import BaseModel
from bci_app.calibration.trial_map import map_input
from bci_app.calibration.verdict import Verdict

from . import commands, peers
from .data import HANDS, MONTAGES, TASKS, base_for, base_path, cases, first_cues, graz_day, recording

OURS = "bci-app"


def calibrated(person, runs, classes, count, **options):
    if len(classes) == 2 or count == 0:
        return bci_app.calibrate([recording(person, run) for run in runs], count, classes=classes, **options)
    pieces = []
    for run, taken in first_cues(person, runs, classes, count).items():
        opened = recording(person, run)
        last = [cue for cue in opened.cues if cue.label in classes][taken - 1]
        pieces.append(opened.raw.copy().crop(0, min(last.onset_s + 4, opened.raw.times[-1])))
    return bci_app.calibrate(pieces, classes=classes, **options)


def assessments(profile):
    """The assessment as it stood after each trial."""
    return [profile.log.first(n).assess(profile.classes) for n in range(1, len(profile.trials) + 1)]


def map_accuracies(profile, result):
    """What the regions on screen get right, and what a line drawn on each 2-D view of the calibration does."""
    log, later, outputs = profile.log, result.timelines[0].features, outputs_of(profile.classes)
    truth, points = np.array([t.label for t in result.trials]), np.array([t.point for t in result.trials])
    weighted = map_input(log.features, log.logits, outputs), map_input(later, profile.network.classify(later), outputs)
    views = {"GH-N": ([trial.point for trial in profile.trials], points)}
    for name, (earlier, afterwards) in {"PCA": weighted, "PCA of unweighted features": (log.features, later)}.items():
        projection = PCA(2).fit(earlier)
        views[name] = projection.transform(earlier), projection.transform(afterwards)
    scores = {name: LinearDiscriminantAnalysis().fit(a, log.labels).score(b, truth) for name, (a, b) in views.items()}
    regions = np.array(profile.classes)[profile.map.region_logits(points).argmax(axis=1)]
    return {"map " + name: score for name, score in (scores | {"regions": np.mean(regions == truth)}).items()}


def score_person(person, task, counts):
    rows, classes, base = [], TASKS[task][0], base_for(person)
    for montage, runs, tests in cases(person, task):
        for count in counts:
            profile = calibrated(person, runs, classes, count, base=base, channels=MONTAGES[montage])
            result = bci_app.replay([recording(person, run) for run in tests], profile)
            row = {"task": task, "person": person, "montage": montage, "trials": count, "decoder": OURS}
            row["accuracy"] = result.accuracy
            if count == max(counts):
                history = assessments(profile)
                row["works after"] = next((a.score.count for a in history if a.verdict is Verdict.WORKS), np.inf)
                row["stops after"] = next((a.score.count for a in history if a.reliably_good), np.inf)
                row["claimed"] = profile.accuracy
                row |= map_accuracies(profile, result) if len(tests) == 1 else {}
            if classes == HANDS and count in (10, 30) and montage in ("22", "16"):
                row["commands"] = commands.measure(person, montage, runs, count, profile, result.timelines[0])
            rows.append(row)
    return rows


def score_variants(person, task, count):
    """The same network with batch normalisation, and with a base made for the one montage."""
    rows, classes = [], TASKS[task][0]
    for montage, runs, tests in cases(person, task):
        variants = {"with BN": {"norm": "bn"}, "with frozen BN": {"norm": "frozen_bn"}}
        variants |= {"with a base for this montage": {"base": base_for(person, montage)}} if classes == HANDS else {}
        for name, options in variants.items():
            profile = calibrated(
                person, runs, classes, count, channels=MONTAGES[montage], **{"base": base_for(person)} | options
            )
            accuracy = bci_app.replay([recording(person, run) for run in tests], profile).accuracy
            rows.append(
                {
                    "task": task,
                    "person": person,
                    "montage": montage,
                    "trials": count,
                    "decoder": name,
                    "accuracy": accuracy,
                }
            )
    return rows


def score_graz(person):
    """2b: calibrate on days 1 to 3, or on the first trials of day 3, and score days 4 and 5."""

    def days(numbers, order=(0, 1, 2)):
        return [Recording(graz_day(person, day, order)) for day in numbers]

    early, late, rows = days((1, 2, 3)), days((4, 5)), []

    def add(decoder, trials, accuracy, **more):
        rows.append({"person": person, "decoder": decoder, "trials": trials, "accuracy": accuracy} | more)

    others = BaseModel.load(base_path(f"2b-{person}"))
    for name, base in {"base from the other eight": others, "shipped base": None, "from scratch": "scratch"}.items():
        for count in (10, 30, 100, 360):
            profile = bci_app.calibrate(early if count == 360 else early[2:], count, base=base)
            add(name, count, bci_app.replay(late, profile).accuracy)
    swapped = bci_app.calibrate(days((3,), (2, 1, 0)), 100)
    add("shipped base, C3 and C4 swapped", 100, bci_app.replay(days((4, 5), (2, 1, 0)), swapped).accuracy)
    for window in peers.WINDOWS:
        seen, unseen = ([peers.trials(day, "3", HANDS, window) for day in part] for part in (early, late))
        test, truth = peers.joined(unseen)
        for count in (10, 30, 100, 360):
            train, labels = peers.joined(seen) if count == 360 else (each[:count] for each in seen[2])
            for peer, setting, predicted in peers.from_scratch(train, labels, test):
                add(peer, count, np.mean(predicted == truth), setting=str((window, *setting)))
    return rows
