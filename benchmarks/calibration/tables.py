"""Every kept accuracy, as Markdown tables, a table of people and a curve."""

import pandas as pd
from matplotlib.figure import Figure

from bci_app.offline.evaluation.cache import ResultCache
from bci_app.offline.evaluation.statistics import Lead, over_people, person_means

from ..markdown import table, write_page
from .data import MONTAGES
from .deep_peers import BUDGET, MAX_EPOCHS
from .parts import SCORES
from .peers import CSP, POOLED, TANGENT_SPACE
from .splits import DATA_SETS, OURS, is_tuning

FROM_SCRATCH_PEERS = (CSP, TANGENT_SPACE, *MAX_EPOCHS)
PEERS = (*FROM_SCRATCH_PEERS, POOLED)
_KEYS = ["data_set", "montage", "decoder", "trials"]
# With fewer test trials, one person's accuracy is too uncertain to compare decoders on.
_ENOUGH_TEST_TRIALS = 60
_USABLE_ACCURACY = 0.7

_METHOD = """Leads are in points, with paired 95% intervals over people. Settings were chosen on the odd-numbered
people, on A and B of openbci-team and on the Graz sample, ours and the peers' alike, so only the even-numbered
people are a clean test. The best peer is the one with the highest mean on the people compared.
"""
_REMARKS = {
    "2b": f"This copy of 2b is already filtered with zero phase, and shuffled within each day. {BUDGET}",
    "team": "Both people are tuning data. A really moved, and B's task and wiring are unconfirmed.",
    "graz": "This recording is tuning data.",
}


def kept_rows():
    """Return every kept score, and a warning for each part whose results come from different versions."""
    rows = []
    warnings = []
    for folder in sorted(SCORES.glob("*")):
        kept = ResultCache(folder).kept()
        rows += [row for _, job_rows in kept for row in job_rows]
        if len({stamp for stamp, _ in kept}) > 1:
            warnings.append(f"**The part `{folder.name}` mixes results of different versions; run all of it again.**")
    if not rows:
        raise SystemExit("There are no results yet; run the parts peers and ours first.")
    return pd.DataFrame(rows), warnings


def tuned(rows):
    """Return one row for each person. A peer takes the setting that is best on a montage's tuning people."""
    rows = rows.assign(setting=rows.reindex(columns=["setting"]).setting.fillna(""))
    keys = ["data_set", "montage", "decoder"]
    tuning = rows[rows.person.map(is_tuning) & (rows.trials >= 10)]
    by_setting = tuning.groupby([*keys, "setting"], as_index=False).accuracy.mean()
    best = by_setting.sort_values("accuracy", kind="stable").groupby(keys).tail(1)[[*keys, "setting"]]
    chosen = pd.concat([rows[rows.setting == ""], rows[rows.setting != ""].merge(best)])
    groups = chosen.groupby([*_KEYS, "person"], sort=False, as_index=False)
    return groups.agg(accuracy=("accuracy", "mean"), test_trials=("test_trials", "sum"), setting=("setting", "first"))


def _groups(scores):
    """The people to summarise apart: each named person, or everyone and the two halves."""
    if not isinstance(scores.person.iloc[0], int):
        return dict(list(scores.groupby("person")))
    odd = scores.person.map(is_tuning)
    return {name: part for name, part in {"all": scores, "odd": scores[odd], "even": scores[~odd]}.items() if len(part)}


def _accuracy_table(scores):
    keys = ["montage", "trials", "decoder"]
    columns = {name: over_people(person_means(part, keys))["mean"] for name, part in _groups(scores).items()}
    everyone = over_people(person_means(scores, keys))
    return table(pd.DataFrame(columns).join(everyone[["worst", "people"]]).sort_index())


def _leads(scores):
    """Our lead over the best peer and over each variant of ours, for one number of trials."""
    by_case = scores.pivot(index=["person", "montage"], columns="decoder", values="accuracy")
    if OURS not in by_case:
        return {}
    by_case = by_case.dropna(subset=OURS).dropna(axis=1, how="all")
    peers = by_case.filter(items=PEERS)
    others = {"the best peer": peers.mean().idxmax()} if peers.shape[1] else {}
    others |= {name: name for name in by_case if name not in (OURS, *PEERS)}
    leads = {}
    for title, name in others.items():
        pairs = by_case[[OURS, name]].dropna().groupby("person").mean()
        leads[title] = str(Lead.of(pairs[OURS], pairs[name]))
    return leads


def _lead_table(scores):
    montages = dict(list(scores.groupby("montage", sort=False)))
    if len(montages) > 1:
        montages["pooled"] = scores
    cells = {}
    for montage, of_montage in montages.items():
        for trials, of_count in of_montage.groupby("trials"):
            for group, part in _groups(of_count).items():
                for other, lead in _leads(part).items():
                    cells.setdefault((montage, trials, other), {})[group] = lead
    if not cells:
        return ""
    return table(pd.DataFrame(cells).T.rename_axis(["montage", "trials", "our lead over"]))


def _person_table(scores):
    """Ours beside the best peer from scratch, for each person whom such a peer decodes usably."""
    keys = ["data_set", "person", "trials"]
    scores = scores[scores.test_trials >= _ENOUGH_TEST_TRIALS].astype({"person": str})
    peers = scores[scores.decoder.isin(FROM_SCRATCH_PEERS)].sort_values("accuracy").groupby(keys).tail(1)
    peers = peers[peers.accuracy >= _USABLE_ACCURACY].set_index(keys).sort_index()
    ours = scores[scores.decoder == OURS].set_index(keys).accuracy
    shown = peers[["decoder", "accuracy"]].set_axis(["best peer from scratch", "its accuracy"], axis=1)
    return table(shown.join(ours.rename(OURS)))


def _draw_curve(scores, path):
    figure = Figure((11, 3.4), layout="constrained")
    styles = {OURS: "o-", POOLED: "s--", TANGENT_SPACE: "^:", CSP: "v-."}
    colours = ("#0072B2", "#E69F00", "#009E73", "#CC79A7")
    for axes, montage in zip(figure.subplots(1, len(MONTAGES), sharey=True), MONTAGES, strict=True):
        of_montage = scores[scores.montage == montage]
        for (name, style), colour in zip(styles.items(), colours, strict=True):
            means = over_people(person_means(of_montage[of_montage.decoder == name], ["trials"])).sort_index()
            axes.errorbar(
                means.index, means["mean"], means.standard_error, fmt=style, color=colour, label=name, elinewidth=0.6
            )
        title = f"{montage} channels, {of_montage.person.nunique()} people"
        axes.set(title=title, xlabel="Calibration trials", xticks=sorted(set(scores.trials)))
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("Accuracy ± one standard error")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=110)


def write_tables(folder):
    """Write accuracy.md, accuracy.csv with each person's scores, and calibration-curve.png."""
    rows, warnings = kept_rows()
    scores = tuned(rows.astype({"person": object}))
    paragraphs = [*warnings, _METHOD]
    for name, data_set in DATA_SETS.items():
        of_set = scores[scores.data_set == name]
        if len(of_set):
            paragraphs += [f"## {data_set.title}", _REMARKS.get(name, ""), _accuracy_table(of_set), _lead_table(of_set)]
    paragraphs += [f"## People with {_ENOUGH_TEST_TRIALS} test trials or more", _person_table(scores)]
    text = "\n\n".join(paragraph.strip() for paragraph in paragraphs if paragraph) + "\n"
    write_page("accuracy", "Accuracy", "benchmarks.calibration tables", text, folder)
    scores.to_csv(folder / "accuracy.csv", index=False, float_format="%.4f")
    if (scores.data_set == "physionet").any():
        _draw_curve(scores[scores.data_set == "physionet"], folder / "calibration-curve.png")
