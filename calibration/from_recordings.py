"""Calibrating on files, Raw or Epochs."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from threadpoolctl import threadpool_limits

from bci_app.acquisition.channels import have_positions, parse_names, standard_name
from bci_app.acquisition.files.opening import FilePath
from bci_app.acquisition.files.recording import Recording, Source, open_recordings
from bci_app.acquisition.markers import CLASSES, REST, UNKNOWN, Events, events_advice, ordered_classes, spoken
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.spans import spans_of
from bci_app.calibration.thresholds import DEFAULT_FALSE_PER_MINUTE, check_false_rate
from bci_app.calibration.training.base_model import BaseModel, shipped_base
from bci_app.calibration.training.recipe import Recipe
from bci_app.errors import CalibrationError
from bci_app.models.stream.filtering import RATE_HZ

if TYPE_CHECKING:
    from bci_app.calibration.calibrator import Calibrator

Base = BaseModel | Profile | FilePath | Literal["shipped", "scratch"] | None
Progress = Callable[[float], None]


def starting_point(base: Base) -> BaseModel | Profile | None:
    if base is None or base == "shipped":
        return shipped_base()
    if base == "scratch":
        return None
    return BaseModel.load(base) if isinstance(base, str | os.PathLike) else base


def calibrate(
    recordings: Source | Sequence[Source | Recording],
    max_trials: int | None = None,
    events: Events | None = None,
    seed: int = 0,
    *,
    labels: FilePath | Sequence[FilePath] | None = None,
    base: Base = None,
    channels: str | Sequence[str] | None = None,
    classes: Sequence[str] | None = None,
    norm: str = "hn",
    batch_size: int = 2,
    false_per_minute: float = DEFAULT_FALSE_PER_MINUTE,
    progress: Progress = lambda done: None,
) -> Profile:
    """Fit a decoder to one person, trial by trial, just as a live calibration does.

    `max_trials` uses the first imagery cues and nothing recorded after the last of them; 0 uses only
    the rest before the first. `base` is the shipped base model (the default), another one or its path,
    ``"scratch"``, or a `Profile` to add trials to. `channels` and `classes` choose among those recorded.
    """
    if max_trials is not None and max_trials < 0:
        raise CalibrationError(f"The number of trials cannot be negative, but it is {max_trials}.")
    check_false_rate(false_per_minute)
    recipe = Recipe(norm, seed, batch_size)
    opened, start = open_recordings(recordings, labels, events), starting_point(base)
    chosen = _classes(opened, classes, start.classes if isinstance(start, Profile) else ())
    if channels is None:
        names = [name for name in opened[0].good_channels if all(name in other.good_channels for other in opened)]
        names = names if len(names) > len(opened[0].good_channels) / 2 else list(opened[0].good_channels)
    else:
        names = list(dict.fromkeys(standard_name(name) or name for name in parse_names(channels)))
    if not names:
        raise CalibrationError("No channel is left to calibrate on.")
    if have_positions(names):
        names.sort()  # so that the order in the file changes nothing

    from bci_app.calibration.calibrator import Calibrator  # torch is slow to load, so mistakes are reported first

    calibrator = Calibrator(names, chosen, start, recipe=recipe)
    with threadpool_limits(1, "blas"):
        feed(calibrator, opened, max_trials, progress)
        if max_trials != 0 and calibrator.left_out and not calibrator.log.labels:
            raise CalibrationError("Every trial was left out: the signal is flat, missing or full of artefacts.")
        return calibrator.profile(false_per_minute)


def feed(
    calibrator: "Calibrator",
    recordings: Sequence[Recording],
    max_trials: int | None = None,
    progress: Progress = lambda done: None,
) -> None:
    """Send recordings through a calibrator, one after the other, until `max_trials` cues have passed."""
    plan = []
    for recording in recordings:
        until_s = recording.duration_s
        trials = [span for span in spans_of(recording.cues, until_s) if span.label in calibrator.classes]
        if max_trials is not None and trials and max_trials <= len(trials):
            plan.append((recording, trials[max_trials - 1].stop / RATE_HZ if max_trials else trials[0].onset_s))
            break
        max_trials = max_trials and max_trials - len(trials)
        plan.append((recording, until_s))
    total_s, done_s = sum(until_s for _, until_s in plan), 0.0
    for recording, _ in plan:
        recording.require(calibrator.channels)
    for recording, until_s in plan:
        calibrator.begin(replace(recording.info, channels=calibrator.channels))
        cues = [cue for cue in recording.cues if cue.onset_s < until_s]
        upcoming = [cue for cue in recording.cues if cue.onset_s == until_s and cue.is_imagery]
        calibrator.add_cues(cues + [replace(cue, label=UNKNOWN) for cue in upcoming])
        for chunk in recording.chunks(calibrator.channels, until_s):
            calibrator.push(chunk)
            done_s += len(chunk.samples) / recording.info.rate_hz
            progress(done_s / total_s)
        calibrator.end()
        calibrator.sources += [recording.info.name] * bool(recording.path)


def _classes(recordings: Sequence[Recording], wanted: Sequence[str] | None, known: Sequence[str]) -> tuple[str, ...]:
    cued = {cue.label for recording in recordings for cue in recording.cues} - {REST}
    where = recordings[0].info.name if len(recordings) == 1 else "The recordings"
    advice = events_advice(marker for recording in recordings for marker in recording.unknown_markers)
    classes = ordered_classes(cued.intersection(CLASSES).union(known) if wanted is None else wanted)
    if UNKNOWN in cued and not cued.intersection(CLASSES):
        raise CalibrationError(f"{where}: the cues do not say their class; give the label file with --labels.")
    if missing := [name for name in classes if name not in cued and name not in known]:
        raise CalibrationError(f"{where}: there are no trials of {spoken(missing[0])}{advice}.")
    if len(classes) < 2:
        found = f"only {spoken(classes[0])}" if classes else "none"
        raise CalibrationError(f"{where}: calibration needs cues for two or more classes, and found {found}{advice}.")
    return classes
