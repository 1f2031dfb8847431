"""The report's charts of a replay, as Matplotlib figures."""

import base64
import io
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from bci_app.calibration.paradigm import Paradigm
from bci_app.offline.replay_result import ReplayResult, Timeline

_INK = "#1C2330"
_FAINT = "#8A93A0"
# Few enough to show a slump within a run, and enough that one trial does not swing the line.
_RUNNING_TRIALS = 10
_MARK_SIZE = 42
# Above this many trials, full-sized marks would hide each other.
_CROWDED_TRIALS = 120


def overview_plot(timeline: Timeline, paradigm: Paradigm) -> str | None:
    """Draw one mark for each scored trial of a whole recording: the probability that its cued class got."""
    trials = [trial for trial in timeline.trials if trial.label in paradigm.labels and not trial.trained_on]
    if not trials:
        return None
    minutes = np.array([trial.onset_s for trial in trials]) / 60
    shares = np.array([trial.probabilities[trial.label or ""] for trial in trials])
    labels = np.array([trial.label for trial in trials])
    is_right = np.array([trial.label == trial.predicted for trial in trials])

    axes = _axes(10, 2.9, xlabel="Minutes", xlim=(0, timeline.duration_s / 60), ylim=(-0.05, 1.05))
    axes.set_ylabel("Probability of the cued class")
    axes.set_yticks([0, 0.5, 1], ["0%", "50%", "100%"])
    axes.axhline(1 / len(paradigm.labels), color=_FAINT, linewidth=0.8, linestyle="--")
    size = _mark_size(len(trials))
    for task in map(paradigm.task, paradigm.labels):
        cued = labels == task.name
        axes.scatter([], [], _MARK_SIZE, color=task.colour, marker=task.marker, label=literal(task.title))
        fills = np.where(is_right[cued], task.colour, "white")
        axes.scatter(minutes[cued], shares[cued], size, marker=task.marker, facecolors=fills, edgecolors=task.colour)
    if len(trials) >= 2 * _RUNNING_TRIALS:
        count = max(_RUNNING_TRIALS, len(trials) // 12)
        running = np.convolve(is_right, np.ones(count) / count, "valid")
        axes.plot(minutes[count - 1 :], running, color=_INK, label=f"Share right of the last {count}")
    _legend(axes, columns=6)
    return embedded(axes.figure)


def map_plot(result: ReplayResult) -> Figure:
    """Draw each trial at its place on the GH-N map."""
    axes = _axes(4.8, 3.4, xticks=[], yticks=[], xlabel="GH-N axis 1", ylabel="GH-N axis 2")
    size = _mark_size(len(result.trials))
    for label in sorted({trial.label for trial in result.trials}, key=str):
        task = result.profile.paradigm.task(label or "unknown")
        x, y = np.transpose([trial.point for trial in result.trials if trial.label == label])
        marker = task.marker if label in result.profile.paradigm.labels else "x"
        axes.scatter(x, y, size, color=task.colour, marker=marker, label=literal(task.title))
    _legend(axes, columns=3)
    return axes.figure


def kappa_plot(result: ReplayResult) -> Figure:
    """Draw kappa against the time after the cue."""
    axes = _axes(4.8, 3.4, xlabel="Seconds after the cue", ylabel="Kappa", ylim=(-0.55, 1.05))
    axes.axvspan(0, result.profile.paradigm.timing.imagery_s, color=_FAINT, alpha=0.15, linewidth=0, label="Imagery")
    axes.axhline(0, color=_FAINT, linewidth=0.8, linestyle="--", label="Guessing")
    axes.plot(*np.transpose(result.kappa_over_time), color=_INK)
    _legend(axes, columns=2)
    return axes.figure


def confusion_plot(result: ReplayResult) -> Figure:
    """Draw the confusion matrix. A cell's shade is its share of the row."""
    paradigm = result.profile.paradigm
    counts = result.all_trials.confusion
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    titles = [literal(paradigm.task(label).title) for label in paradigm.labels]
    side = 2.2 + 0.55 * len(titles)
    axes = _axes(side + 0.9, side, xlabel="Predicted", ylabel="Cued")
    axes.spines[:].set_visible(True)
    image = axes.imshow(shares, "Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(titles)), titles, rotation=30, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(titles)), titles)
    for (row, column), count in np.ndenumerate(counts):
        axes.text(column, row, count, ha="center", va="center", color="white" if shares[row, column] > 0.6 else _INK)
    axes.figure.colorbar(image, label="Share of the cued trials", format=PercentFormatter(1), shrink=0.8)
    return axes.figure


def _mark_size(trial_count: int) -> float:
    return _MARK_SIZE / 3 if trial_count > _CROWDED_TRIALS else _MARK_SIZE


def literal(text: str) -> str:
    """Escape a class's name, which Matplotlib would read as a formula if it had dollar signs."""
    return text.replace("$", r"\$")


def _axes(width: float, height: float, **labels: Any) -> Any:
    axes = Figure((width, height), layout="constrained").subplots(subplot_kw=labels)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _legend(axes: Any, columns: int) -> None:
    axes.figure.legend(loc="outside upper center", ncols=columns, frameon=False)


def embedded(figure: Figure) -> str:
    """Return a figure as an image that a page can hold."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130)
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
