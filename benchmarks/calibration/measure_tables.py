"""Tables of the verdicts, the map, the commands and the adaptation."""

import numpy as np
import pandas as pd

from ..markdown import table


def recognition(rows):
    frame = pd.DataFrame([row for row in rows if "claimed" in row and row["task"] == "left against right"])
    later = frame.groupby(["montage", "person"]).accuracy.transform("mean")
    groups = frame.groupby(
        pd.cut(later, [0, 0.6, 0.7, 0.8, 1]).rename("person's accuracy on later runs"), observed=True
    )
    return table(
        pd.DataFrame(
            {
                "calibrations": groups.size().astype(str),
                "claimed accuracy": groups.claimed.mean(),
                "later accuracy": groups.accuracy.mean(),
                "told 'works' within 30 trials": groups["works after"].agg(lambda n: f"{np.isfinite(n).mean():.0%}"),
                "median trials to 'works'": groups["works after"].agg(
                    lambda n: f"{n.median():g}".replace("inf", "over 30")
                ),
                "median trials to stop": groups["stops after"].agg(
                    lambda n: f"{n.median():g}".replace("inf", "over 30")
                ),
            }
        )
    )


def maps(rows):
    frame = pd.DataFrame([row for row in rows if "map regions" in row and row["task"] == "left against right"])
    return table(frame.groupby("montage", sort=False)[["accuracy", *frame.filter(like="map ")]].mean())


def commands(rows):
    frame = pd.DataFrame(
        [
            {"calibration": row["trials"], "half": ("even", "odd")[row["person"] % 2]} | each
            for row in rows
            for each in row.get("commands", ())
        ]
    )
    sums = frame.groupby(["calibration", "half", "decoder", "setting"]).sum()
    shown = pd.DataFrame(
        {
            "minutes of rest": (sums.rest_s / 60).round().astype(int).astype(str),
            "false a minute": sums.false / sums.rest_s * 60,
            "share of rest commanding": sums.commanding_s / sums.rest_s,
            "hit rate": sums.hits / sums.trials,
            "wrong first": sums.wrong / sums.trials,
            "seconds to command": sums.delay_s / sums.hits,
        }
    )
    ours = shown.drop("sliding tangent space", level="decoder").copy()
    for key, row in ours.dropna().iterrows():
        peer = shown.loc[(*key[:2], "sliding tangent space")].sort_values("false a minute")
        ours.loc[key, "peer's hit rate at that false rate"] = np.interp(
            row["false a minute"], peer["false a minute"], peer["hit rate"]
        )
    return table(ours.rename_axis(["trials", "people", "decoder", "chosen rate"]), 2)


def adaptation(rows):
    frame = pd.DataFrame(rows)
    conditions = frame[frame.condition != "held"].groupby("condition", sort=False)[["following", "frozen"]].mean()
    held = frame[frame.condition == "held"].dropna(axis=1).drop(columns=["condition", "person"])
    groups = {f"all {len(held)} holds": held}
    groups[f"the {(held['commanding at first'] > 0.5).sum()} that gave their command most of the time"] = held[
        held["commanding at first"] > 0.5
    ]
    return (
        table(conditions)
        + "\n"
        + table(pd.DataFrame({name: part.mean() for name, part in groups.items()}).T.rename_axis("holds"))
    )
