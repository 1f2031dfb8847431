"""Tables of the verdicts, the probabilities, the commands and the adaptation."""

import numpy as np
import pandas as pd

from ..markdown import table
from .splits import OURS


def plain(rows):
    """Return the rows as they are, under the first column's values."""
    frame = pd.DataFrame(rows)
    return table(frame.set_index(frame.columns[0]))


def means(rows):
    """Return the mean of each column."""
    return table(pd.DataFrame(rows).mean().to_frame(f"mean of {len(rows)}").rename_axis("measure"))


def rest(rows):
    """Return each kind of rest's pooled rate of false commands, and its worst person's."""
    frame = pd.DataFrame(rows).assign(rate=lambda frame: frame.false / frame.rest_minutes)
    groups = frame.groupby("rest", sort=False)
    columns = {
        "people": groups.size().astype(str),
        "minutes": groups.rest_minutes.sum().round().astype(int).astype(str),
        "false a minute": groups.false.sum() / groups.rest_minutes.sum(),
        "worst person": groups.rate.max(),
    }
    return table(pd.DataFrame(columns), 2)


def looking(rows):
    """Return the commands with and without the back of the head."""
    return _commands(pd.DataFrame(rows), ["electrodes"])


def adaptation(rows):
    """Return the accuracy under each change, and how held commands last."""
    frame = pd.DataFrame(rows)
    conditions = frame[frame.condition != "held"].groupby("condition", sort=False)[["following", "frozen"]].mean()
    held = frame[frame.condition == "held"].dropna(axis=1).drop(columns="condition")
    given = held[held["commanding at first"] > 0.5]
    holds = {f"all {len(held)} holds": held.mean(), f"the {len(given)} that mostly gave their command": given.mean()}
    return table(conditions) + "\n" + table(pd.DataFrame(holds).T.rename_axis("holds"))


def details(rows):
    """Return a page about what our accuracy rows hold beside the accuracy."""
    frame = pd.DataFrame([row | row["details"] for row in rows if row["decoder"] == OURS and "details" in row])
    physionet = frame[(frame.data_set == "physionet") & frame.trials.isin((10, 30))]
    full = physionet[physionet.trials == 30]
    told = frame[frame.trials >= 30].groupby("data_set")[["told swapped", "told muscle", "map regions", "accuracy"]]
    sections = {
        "Verdicts within 30 trials": _verdicts(full),
        "Findings and the map": table(told.mean()),
        "Probabilities": _probabilities(physionet),
        "Commands on 16 and 22 channels": _cued_commands(physionet[physionet.montage.isin(("16", "22"))]),
        "The forecast of hits": _forecast(full),
    }
    return "".join(f"\n## {title}\n\n{text}" for title, text in sections.items())


def _verdicts(frame):
    later = frame.groupby(["montage", "person"]).accuracy.transform("mean")
    frame = frame.assign(after=frame["works after"].astype(float).fillna(np.inf))
    groups = frame.groupby(pd.cut(later, [0, 0.6, 0.7, 0.8, 1]).rename("accuracy on later runs"), observed=True)
    columns = {
        "calibrations": groups.size().astype(str),
        "claimed accuracy": groups.claimed.mean(),
        "later accuracy": groups.accuracy.mean(),
        "told that it works": groups.after.agg(lambda trials: np.isfinite(trials).mean()),
        "median trials to that": groups.after.agg(lambda trials: f"{trials.median():g}".replace("inf", "over 30")),
    }
    return table(pd.DataFrame(columns))


def _probabilities(frame):
    trials = frame.explode(["confidences", "right"]).astype({"confidences": float, "right": float})
    bins = trials.groupby(pd.cut(trials.confidences, np.arange(5, 11) / 10).rename("given"), observed=True)
    people = trials[trials.trials == 30].groupby("person")[["confidences", "right"]].mean()
    excess = people.confidences - people.right
    spread = f"Per person, confidence minus accuracy: mean {excess.mean():.3f}, s.d. {excess.std():.3f}"
    return table(bins[["confidences", "right"]].mean()) + f"\n{spread}, worst {excess.max():.3f}.\n"


def _cued_commands(frame):
    rows = [
        {"trials": row.trials, "people": ("even", "odd")[int(row.person) % 2]} | score
        for row in frame.itertuples()
        for score in row.commands
    ]
    return _commands(pd.DataFrame(rows), ["trials", "people"])


def _commands(frame, keys):
    sums = frame.groupby([*keys, "chosen rate"]).sum()
    attempts = sums.right + sums.wrong + sums.missed
    columns = {"false a minute": sums.false / sums.rest_minutes, "right": sums.right / attempts}
    return table(pd.DataFrame(columns | {"wrong": sums.wrong / attempts}), 2)


def _forecast(frame):
    scores = pd.DataFrame([next(each for each in row if each["chosen rate"] == 2) for row in frame.commands])
    hits = scores.right / (scores.right + scores.wrong + scores.missed)
    both = pd.DataFrame({"forecast": frame["expected hit rate"].to_numpy(float), "later": hits})
    bins = pd.cut(both.forecast, [-0.01, 0.15, 0.35, 0.55, 1]).rename("forecast between")
    return table(both.groupby(bins, observed=True).mean(), 2)
