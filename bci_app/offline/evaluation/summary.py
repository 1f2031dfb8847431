"""An evaluation's table and plot, and the HN paper's figures to set beside them."""

import io
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from bci_app.home import write_atomically
from bci_app.offline.report import as_text

KEYS = ["protocol", "recipe", "norm", "batch_size"]
PAPER_TABLES = {
    ("later", 60): ("Table 5", {"bn": 0.693, "hn": 0.731}),
    ("later", 8): ("Table 6", {"bn": 0.666, "hn": 0.720}),
    ("transfer", 2): ("Table 7", {"bn": 0.515, "hn": 0.559}),
}


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """Mean over seeds, then over people."""
    scores = results.filter(items=["accuracy", "best_of_last_10_on_test"]).columns
    groups = results.groupby([*KEYS, "person"], sort=False)[scores].mean().groupby(KEYS, sort=False)
    summary = groups.mean().assign(standard_error=groups.accuracy.sem(), people=groups.size()).reset_index()
    if "paper" in set(results.recipe):
        for i, row in summary[summary.recipe == "paper"].iterrows():
            table, figures = PAPER_TABLES.get((row.protocol, row.batch_size), ("", {}))
            summary.loc[i, ["paper_table", "paper_on_2a"]] = table, figures.get(row.norm)
    return summary


def write_results(results: pd.DataFrame, folder: Path) -> None:
    write_atomically(
        folder / "results.csv", results.assign(person=results.person.map(as_text)).to_csv(index=False).encode()
    )
    write_atomically(folder / "summary.csv", summarise(results).to_csv(index=False).encode())
    by_person = results.groupby([*KEYS, "person"], sort=False).accuracy.mean().groupby(KEYS, sort=False)
    figure = Figure((8, 1.2 + 0.4 * by_person.ngroups), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "Accuracy: each person, and the mean", "xlim": (0, 1.02)})
    for (protocol, recipe, norm, batch_size), scores in by_person:
        name = f"{protocol}, {recipe} recipe, {str(norm).upper()}, batch {batch_size}"
        axes.plot(scores, [name] * len(scores), "o", color="#0072B2", alpha=0.4)
        axes.plot(scores.mean(), name, "k|", markersize=18)
    axes.invert_yaxis()
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130)
    write_atomically(folder / "accuracy.png", image.getvalue())
