"""What HN buys in our own recipe: the same calibrations with each norm, from the base and from scratch."""

from itertools import product

import pandas as pd

import bci_app
from bci_app.offline.evaluation.statistics import Lead, person_means

from ..markdown import table
from .splits import DATA_SETS

# PhysioNet's people are each tested on three runs, and 2b's on one pair of days, so those get more seeds.
_SEEDS = {"physionet": 1, "2b": 3}
_TRIAL_COUNTS = {"physionet": (30,), "2b": (30, 360)}
# The montage that the manual recommends, and the only one that 2b has.
_MONTAGES = {"physionet": "8", "2b": "3"}


def jobs():
    """Return each job's data set, person and number of trials."""
    return [(name, *job) for name, counts in _TRIAL_COUNTS.items() for job in product(DATA_SETS[name].people(), counts)]


def score_person(data_set, person, count):
    """Return a row for each of a person's splits, starts, norms and seeds."""
    splits = [split for split in DATA_SETS[data_set].splits(person) if split.montage == _MONTAGES[data_set]]
    rows = []
    for split, start, norm, seed in product(splits, ("base", "scratch"), ("hn", "bn"), range(_SEEDS[data_set])):
        options = {"classes": split.classes, "channels": split.channels, "norm": norm, "seed": seed}
        base = split.base() if start == "base" else start
        profile = bci_app.calibrate(split.calibration(count), count, base=base, **options)
        row = {"Data": data_set, "Trials": count, "Start": start, "norm": norm, "person": person}
        rows.append(row | {"accuracy": bci_app.replay(split.test, profile).accuracy})
    return rows


def report(rows):
    """Return the table of both norms, with HN's paired lead."""
    keys = ["Data", "Trials", "Start"]
    lines = []
    for key, results in pd.DataFrame(rows).groupby(keys):
        scores = person_means(results, ["norm"])
        line = dict(zip(keys, key, strict=True)) | {"People": len(scores["hn"])}
        for norm in ("bn", "hn"):
            line |= {norm.upper(): scores[norm].mean(), f"Worst with {norm.upper()}": scores[norm].min()}
        lines.append(line | {"HN's lead, in points": str(Lead.of(scores["hn"], scores["bn"]))})
    return table(pd.DataFrame(lines).set_index(keys))
