"""A replay's results as a table of trials and as a self-contained page."""

import base64
import csv
import io
from collections.abc import Mapping
from importlib import metadata, resources
from typing import Any

import numpy as np

from bci_app.acquisition.files.opening import FilePath
from bci_app.acquisition.markers import spoken
from bci_app.home import Kind, write_output
from bci_app.offline.replaying import ReplayResult, Timeline
from bci_app.palette import COLOURS, NEUTRAL

_SHAPES = {"left_hand": "<", "right_hand": ">", "both_hands": "^", "feet": "v", "tongue": "D"}
_LINES = ("-", "--", "-.", ":", (0, (5, 1)))
_MOST_POINTS = 4000


def as_text(cell: str) -> str:
    """Return a cell that a spreadsheet shows as text. It would run one that starts like a formula."""
    looks_like_formula = cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
    return f"'{cell}" if looks_like_formula else cell


def write_trials(result: ReplayResult, path: FilePath) -> None:
    """Write one CSV row for each trial: its cue, its prediction, its probabilities and its place on the map."""
    labels = result.profile.paradigm.labels
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["recording", "onset_s", "label", "predicted", "rejected", *map(as_text, labels), "map_x", "map_y"])
    for trial in result.trials:
        names = [as_text(name) for name in (trial.label or "", trial.predicted)]
        numbers = [f"{number:.6f}" for number in (*(trial.probabilities[name] for name in labels), *trial.point)]
        table.writerow([as_text(trial.recording), trial.onset_s, *names, trial.rejected, *numbers])
    write_output(path, Kind.TRIAL_TABLE, text.getvalue().encode())


def write_report(result: ReplayResult, path: FilePath, settings: Mapping[str, object] | None = None) -> None:
    import jinja2

    profile, limits = result.profile, result.profile.thresholds
    template = (resources.files("bci_app.assets") / "report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        result=result,
        spoken=spoken,
        timelines=[(timeline.info.name, _timeline_plot(timeline)) for timeline in result.timelines],
        map=_map_plot(result) if result.trials else None,
        kappa=_kappa_plot(result) if result.kappa_over_time else None,
        settings={
            **(settings or {}),
            "Profile made": profile.created,
            "Calibration": f"{profile.verdict}: {profile.assessment.score}",
            "Channels": ", ".join(profile.channels),
            "Started from": "scratch" if profile.from_scratch else "a base model",
            "Commands": f"start over {limits.start:.2f} after {limits.dwell_s:.2f} s, end under {limits.release:.2f}",
            "False commands allowed": f"{limits.false_per_minute:g} a minute",
        },
        versions={
            name: metadata.version(name) for name in ("bci-app", "braindecode", "mne", "numpy", "scipy", "torch")
        },
    )
    write_output(path, Kind.REPORT, page.encode())


def _axes(width: float, height: float, **labels: Any) -> Any:
    from matplotlib.figure import Figure

    axes = Figure((width, height), layout="constrained").subplots(subplot_kw=labels)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _embedded(axes: Any) -> str:
    image = io.BytesIO()
    axes.figure.savefig(image, format="png", dpi=130)
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()


def _timeline_plot(timeline: Timeline) -> str:
    decisions, step = timeline.decisions, 1 + len(timeline.decisions) // _MOST_POINTS
    axes = _axes(10, 3, xlabel="Time (s)", ylim=(-0.15, 1.15))
    axes.set_yticks([-0.08, 0.05, 0.5, 0.95, 1.08], ["Command", "0.05", "Probability 0.5", "0.95", "Cue"])
    for i, name in enumerate(decisions.classes):
        style = {"color": COLOURS[name], "label": spoken(name), "marker": _SHAPES[name], "markevery": []}
        axes.plot(
            decisions.times_s[::step], decisions.probabilities[::step, i], linestyle=_LINES[i], linewidth=0.9, **style
        )
        cues = [trial.onset_s for trial in timeline.trials if trial.label == name]
        starts = decisions.times_s[np.diff((decisions.commands == i).astype(int), prepend=0) > 0]
        for times, height in ((cues, 1.08), (starts, -0.08)):
            axes.plot(times, np.full(len(times), height), _SHAPES[name], color=COLOURS[name], markersize=5)
    axes.figure.legend(loc="outside upper right", ncols=5, frameon=False)
    return _embedded(axes)


def _map_plot(result: ReplayResult) -> str:
    axes = _axes(4.8, 3.6, xticks=[], yticks=[])
    for label in dict.fromkeys(trial.label for trial in result.trials):
        x, y = np.transpose([trial.point for trial in result.trials if trial.label == label])
        axes.scatter(
            x,
            y,
            c=COLOURS.get(label or "", NEUTRAL),
            marker=_SHAPES.get(label or "", "o"),
            label=spoken(label or "unknown"),
        )
    axes.figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return _embedded(axes)


def _kappa_plot(result: ReplayResult) -> str:
    axes = _axes(4.8, 3.6, xlabel="Time after the cue (s)", ylabel="Kappa", ylim=(-0.5, 1.05))
    axes.axhline(0, color=NEUTRAL, linewidth=0.8)
    axes.plot(*np.transpose(result.kappa_over_time), color="#222222")
    return _embedded(axes)
