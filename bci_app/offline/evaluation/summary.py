"""An evaluation's tables and plot, and the HN paper's figures to set beside them."""

import io
from dataclasses import fields
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from bci_app.home import Kind, check_output, write_output
from bci_app.offline.evaluation.jobs import Arm
from bci_app.offline.evaluation.statistics import Lead, over_people, person_means
from bci_app.offline.report import as_text

# For each protocol and batch size: the paper's table, and its accuracy on 2a with each norm.
PAPER_TABLES = {
    ("later", 60): ("Table 5", {"bn": 0.693, "hn": 0.731}),
    ("later", 8): ("Table 6", {"bn": 0.666, "hn": 0.720}),
    ("transfer", 2): ("Table 7", {"bn": 0.515, "hn": 0.559}),
}
_ARM = [field.name for field in fields(Arm)]
_BEST_ON_TEST = "best_of_last_10_on_test"
_OUTPUTS = {"results.csv": Kind.EVALUATION_TABLE, "summary.csv": Kind.EVALUATION_TABLE, "accuracy.png": Kind.PLOT}


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each arm: the mean over seeds, then over people."""
    summary = over_people(person_means(results, _ARM)).rename(columns={"mean": "accuracy"})
    if _BEST_ON_TEST in results:
        summary[_BEST_ON_TEST] = over_people(person_means(results, _ARM, _BEST_ON_TEST))["mean"]
    summary = summary.reset_index()
    for i, row in summary[summary.recipe == "paper"].iterrows():
        table, figures = PAPER_TABLES.get((row.protocol, row.batch_size), ("", {}))
        summary.loc[i, ["paper_table", "paper_on_2a"]] = table, figures.get(row.norm)
    return summary


def leads(results: pd.DataFrame) -> list[tuple[Arm, Arm, Lead]]:
    """Compare each arm with the first network of its protocol and batch size, or else its protocol's first arm."""
    scores = {Arm(*key): each.droplevel(_ARM) for key, each in person_means(results, _ARM).groupby(_ARM, sort=False)}
    compared = []
    for i, arm in enumerate(scores):
        earlier = [other for other in list(scores)[:i] if other.protocol == arm.protocol]
        alike = [other for other in earlier if other.norm and other.batch_size == arm.batch_size]
        if earlier:
            other = (alike or earlier)[0]
            compared.append((arm, other, Lead.of(scores[arm], scores[other])))
    return compared


def check_folder(folder: Path) -> None:
    """Refuse a folder where the results would replace other files. Call this before the long work."""
    for name, kind in _OUTPUTS.items():
        check_output(folder / name, kind)


def write_results(results: pd.DataFrame, folder: Path) -> None:
    """Write results.csv, summary.csv and accuracy.png."""
    contents = {
        "results.csv": results.assign(person=results.person.map(as_text)).to_csv(index=False).encode(),
        "summary.csv": summarise(results).to_csv(index=False).encode(),
        "accuracy.png": _plot(results),
    }
    for name, kind in _OUTPUTS.items():
        write_output(folder / name, kind, contents[name])


def _plot(results: pd.DataFrame) -> bytes:
    arms = person_means(results, _ARM).groupby(_ARM, sort=False)
    figure = Figure((8, 1.2 + 0.4 * arms.ngroups), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "Accuracy: each person, and the mean", "xlim": (0, 1.02)})
    for key, scores in arms:
        name = str(Arm(*key))
        axes.plot(scores, [name] * len(scores), "o", color="#0072B2", alpha=0.4)
        axes.plot(scores.mean(), name, "k|", markersize=18)
    axes.invert_yaxis()
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130)
    return image.getvalue()
