"""A replay's results as a table of trials and as a self-contained page."""

import base64
import csv
import io
from collections.abc import Mapping, Sequence
from importlib import metadata, resources
from typing import NamedTuple

from bci_app.acquisition.files.opening import FilePath
from bci_app.acquisition.files.recording import Recording
from bci_app.acquisition.markers import class_in_words
from bci_app.home import Kind, write_output
from bci_app.offline.replay_result import ReplayResult
from bci_app.offline.report_strips import strips_of

# So many strips fill about one screen. The later ones of a long recording open on a click.
_MINUTES_IN_A_GROUP = 5
_LIBRARIES = ("bci-app", "braindecode", "mne", "numpy", "scipy", "torch")


class _Tile(NamedTuple):
    title: str
    figure: str
    detail: str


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


def write_report(
    result: ReplayResult,
    path: FilePath,
    settings: Mapping[str, object] | None = None,
    recordings: Sequence[Recording] | None = None,
) -> None:
    """Write one HTML file with the scores, the charts, a timeline, the settings and the versions.

    Parameters
    ----------
    result : ReplayResult
    path : path-like
        An existing file is replaced only if it is such a report.
    settings : mapping, optional
        More rows for the table of settings.
    recordings : sequence of Recording, optional
        With them, the page has the figures of the EEG itself too.
    """
    # These are slow to load, and most replays write no report.
    import jinja2

    from bci_app.offline.report_plots import overview_plot

    paradigm = result.profile.paradigm
    template = (resources.files("bci_app.assets") / "report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined).render(
        result=result,
        paradigm=paradigm,
        class_in_words=class_in_words,
        trial_tiles=_trial_tiles(result),
        command_tiles=_command_tiles(result),
        timelines=[
            (each.info.name, overview_plot(each, paradigm), strips_of(each, paradigm)) for each in result.timelines
        ],
        minutes_in_a_group=_MINUTES_IN_A_GROUP,
        threshold=round(100 * result.profile.thresholds.start, 1),
        figures=_figures(result, recordings),
        settings={**(settings or {}), **_profile_settings(result)},
        versions={name: metadata.version(name) for name in _LIBRARIES},
    )
    write_output(path, Kind.REPORT, page.encode())


def _figures(result: ReplayResult, recordings: Sequence[Recording] | None) -> dict[str, dict[str, str]]:
    """Return each figure as addresses that hold it: an image to show, and the files to save."""
    from bci_app.offline.paper_figures import Figures, rendered
    from bci_app.offline.report_plots import embedded

    addresses = {}
    for name, figure in Figures(result, recordings).drawn():
        addresses[name] = {"image": embedded(figure)}
        figure.set_layout_engine("none")  # laying it out again for each format would double the time
        for format, media_type in {"svg": "image/svg+xml", "pdf": "application/pdf"}.items():
            addresses[name][format] = f"data:{media_type};base64,{base64.b64encode(rendered(figure, format)).decode()}"
    return addresses


def _trial_tiles(result: ReplayResult) -> list[_Tile]:
    scores = {"All trials": result.all_trials}
    if result.artefact_free.count != result.all_trials.count:
        scores["Artefact-free trials"] = result.artefact_free
    # A score's words start with its percentage.
    tiles = [_Tile(title, *str(score).split(" ", 1)) for title, score in scores.items() if score.count]
    if tiles:
        tiles.append(_Tile("Kappa", f"{result.kappa:.2f}", "of all trials"))
    if result.kappa_peak:
        time_s, kappa = result.kappa_peak
        tiles.append(_Tile("Peak of kappa over time", f"{kappa:.2f}", f"{time_s:.1f} s after the cue"))
    return tiles


def _command_tiles(result: ReplayResult) -> list[_Tile]:
    commands = result.commands
    counts = {"Right": commands.right, "Wrong": commands.wrong, "Missed": commands.missed} if commands.attempts else {}
    if result.profile.paradigm.is_switch:
        counts.pop("Wrong", None)  # a switch has no other command
    tiles = [
        _Tile(title, f"{count / commands.attempts:.0%}", f"{count} of {commands.attempts} attempts")
        for title, count in counts.items()
    ]
    if commands.rest_minutes:
        allowed = result.profile.thresholds.false_per_minute
        detail = f"{commands.false} in {commands.rest_minutes:.1f} minutes of rest; set to allow {allowed:g}"
        tiles.append(_Tile("False, a minute", f"{commands.false_per_minute:.1f}", detail))
    return tiles


def _profile_settings(result: ReplayResult) -> dict[str, object]:
    profile = result.profile
    limits = profile.thresholds
    return {
        "Profile made": profile.created,
        "Calibration": f"{profile.verdict}: {profile.assessment}",
        "Channels": ", ".join(profile.channels),
        "Started from": "scratch" if profile.from_scratch else "a base model",
        "Commands": f"start after {limits.dwell_s:.2f} s over {limits.start:.0%}, and end under {limits.release:.0%}",
        "False commands allowed": f"{limits.false_per_minute:g} a minute",
    }
