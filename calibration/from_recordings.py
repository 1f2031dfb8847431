"""Calibrating on files, Raw or Epochs."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Literal

from threadpoolctl import threadpool_limits

from bci_app.acquisition.channels import Names, have_positions, placement_advice
from bci_app.acquisition.files.opening import FilePath
from bci_app.acquisition.files.recording import Recording, Source, open_recordings
from bci_app.acquisition.markers import UNKNOWN, Events, class_in_words, events_advice, parse_classes
from bci_app.calibration.calibrator import Calibrator
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.paradigm_file import read_paradigm
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.spans import spans_of
from bci_app.calibration.thresholds import DEFAULT_FALSE_PER_MINUTE, check_false_rate
from bci_app.calibration.training.base_model import BaseModel, shipped_base
from bci_app.calibration.training.recipe import Recipe
from bci_app.errors import CalibrationError, check_type

Base = BaseModel | Profile | FilePath | Literal["shipped", "scratch"] | None
Progress = Callable[[float], None]


def starting_point(base: Base) -> BaseModel | Profile | None:
    """Return what `calibrate`'s `base` names. None stands for training from scratch."""
    if base is None or (isinstance(base, str) and base == "shipped"):
        return shipped_base()
    check_type("base", base, BaseModel | Profile | str | os.PathLike, 'a base model\'s path, a Profile or "scratch"')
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
    channels: Names | None = None,
    classes: Sequence[str] | None = None,
    paradigm: Paradigm | FilePath | None = None,
    norm: str = "hn",
    batch_size: int = 2,
    false_per_minute: float = DEFAULT_FALSE_PER_MINUTE,
    progress: Progress = lambda done: None,
    **options: Any,
) -> Profile:
    """Fit a decoder to one person, trial by trial, just as a live calibration does.

    Parameters
    ----------
    recordings : path, mne.io.Raw, mne.Epochs, or a sequence of them
        In time order. Together they count as one sitting. Signal that was trained on before is left out.
    max_trials : int, optional
        Use the first imagery cues, and nothing recorded after the last of them. 0 uses only the rest before the first.
    events : mapping, optional
        What markers mean, such as ``{"1": "left_hand", "2": "right_hand", "3": "rest"}``.
    seed : int
    labels : path or sequence of paths, optional
        2a's label files, or events tables.
    base : path, "scratch" or Profile, optional
        Another base model than the shipped one, none, or a profile to add trials to.
    channels : str or sequence of str, optional
        Selects among labelled channels, and names unlabelled ones in order.
    classes : sequence of str, optional
        Use only these. One makes a switch: that class against rest. A class that is not a built-in movement
        must be named here, or in `paradigm`.
    paradigm : Paradigm or path, optional
        Your own classes, cues and timing, or their TOML file. It is stored with the profile.
    norm : {"hn", "bn", "frozen_bn"}
    batch_size : int
        Even. This and `norm` are for comparisons.
    false_per_minute : float
        The commands to allow in a minute of rest, from 0.25 to 8.
    progress : callable
        Called with the share done.
    **options
        The other options of `read_recording`, such as `rate_hz` and `imagery_s`.

    Returns
    -------
    Profile

    Raises
    ------
    BciError
        If an argument is wrong, or the recordings lack the cues or the signal that a calibration needs.

    Examples
    --------
    >>> profile = bci_app.calibrate(["S077R04.edf", "S077R08.edf"], max_trials=10)  # doctest: +SKIP
    >>> switch = bci_app.calibrate("S077R04.edf", classes=["right_hand"])  # doctest: +SKIP
    """
    check_type("max_trials", max_trials, Integral | None, "a whole number")
    check_type("progress", progress, Callable, "a function")  # type: ignore[arg-type]
    if max_trials is not None and max_trials < 0:
        raise CalibrationError(f"The number of trials cannot be negative, but it is {max_trials}.")
    check_false_rate(false_per_minute)
    recipe = Recipe(norm, seed, batch_size)
    start = starting_point(base)
    earlier = start.paradigm if isinstance(start, Profile) else Paradigm.of(())
    wanted = None if classes is None else parse_classes(classes)
    own = paradigm if isinstance(paradigm, Paradigm | None) else read_paradigm(paradigm)
    if own:
        if isinstance(start, Profile) or "imagery_s" in options:
            raise CalibrationError(
                "A paradigm sets its own timing, so it takes neither imagery_s nor a profile as base."
            )
        wanted = own.classes if wanted is None else wanted
        options["imagery_s"] = own.timing.imagery_s
    declared = [*earlier.classes, *(own.classes if own else ()), *(wanted or ())]
    opened = open_recordings(recordings, labels, events, channels=channels, classes=declared, **options)
    names = _shared_channels(opened)
    paradigm = _paradigm(opened, wanted, earlier, options.get("imagery_s"))
    if own:
        paradigm = own.only(paradigm.classes).with_classes(paradigm.classes)

    calibrator = Calibrator(names, paradigm, start, recipe=recipe)
    with threadpool_limits(1, "blas"):
        feed(calibrator, opened, max_trials, progress)
        ledger = calibrator.ledger
        if ledger.repeated and not ledger.trial_count:
            raise CalibrationError(f"{_where(opened)}: the profile was already calibrated on this very signal.")
        if ledger.left_out and not ledger.trial_count:
            problem = "Every trial was left out: the signal is flat, missing, not from a scalp, or full of artefacts."
            if ledger.too_short == ledger.left_out:
                problem = "Every trial is too short: imagery must last at least 1.5 s from its cue."
            raise _refusal(problem, names)
        if missing := calibrator.missing():
            raise _refusal(missing, names)
        return calibrator.profile(false_per_minute)


def feed(
    calibrator: Calibrator,
    recordings: Sequence[Recording],
    max_trials: int | None = None,
    progress: Progress = lambda done: None,
) -> None:
    """Send recordings through a calibrator, one after the other, until `max_trials` cues have passed."""
    plan = _parts_to_use(recordings, calibrator.paradigm, max_trials)
    total_s = sum(until_s for _, until_s in plan)
    done_s = 0.0
    for recording, _ in plan:
        recording.require(calibrator.channels)
    for recording, until_s in plan:
        info = replace(recording.info, channels=calibrator.channels)
        has_file = recording.path is not None or any(recording.raw.filenames)
        calibrator.begin(info, info.name if has_file else None)
        calibrator.ledger.file_notes += recording.notes
        cues = [cue for cue in recording.cues if cue.onset_s < until_s]
        # That a trial follows shows that the wait before it is rest, but its class stays unread.
        upcoming = [cue for cue in recording.cues if cue.onset_s == until_s and cue.is_imagery]
        calibrator.add_cues(cues + [replace(cue, label=UNKNOWN) for cue in upcoming])
        for chunk in recording.chunks(calibrator.channels, until_s):
            calibrator.push(chunk)
            done_s += len(chunk.samples) / info.rate_hz
            progress(done_s / total_s)
        calibrator.end()


def _parts_to_use(
    recordings: Sequence[Recording], paradigm: Paradigm, max_trials: int | None
) -> list[tuple[Recording, float]]:
    """Return each recording that is needed, and until which second."""
    plan: list[tuple[Recording, float]] = []
    for recording in recordings:
        spans = spans_of(recording.cues, recording.duration_s, paradigm.timing)
        trials = [span for span in spans if span.label in paradigm.classes]
        if max_trials is not None and trials and max_trials <= len(trials):
            return [*plan, (recording, trials[max_trials - 1].end_s if max_trials else trials[0].onset_s)]
        max_trials = max_trials and max_trials - len(trials)
        plan.append((recording, recording.duration_s))
    return plan


def _shared_channels(recordings: Sequence[Recording]) -> list[str]:
    first = recordings[0].good_channels
    shared = [name for name in first if all(name in other.good_channels for other in recordings)]
    # If the files have little in common, they are of different headsets, which the first one's channels will show.
    names = shared if len(shared) > len(first) / 2 else list(first)
    if not names:
        raise CalibrationError("No channel is left to calibrate on.")
    # Sorted, so that the order in the file changes nothing.
    return sorted(names) if have_positions(names) else names


def _paradigm(
    recordings: Sequence[Recording], wanted: Sequence[str] | None, earlier: Paradigm, imagery_s: float | None
) -> Paradigm:
    """Choose the classes, and take their look and timing from a recording that stores them."""
    cued = parse_classes(name for recording in recordings for name in recording.classes)
    stored = next((Paradigm.from_json(each.paradigm) for each in recordings if each.paradigm), None)
    paradigm = stored or Paradigm.of((), replace(earlier.timing, imagery_s=imagery_s or earlier.timing.imagery_s))
    classes = parse_classes([*earlier.classes, *(cued if wanted is None else wanted)])
    advice = events_advice((marker for recording in recordings for marker in recording.unknown_markers), cued)
    problem = None
    if not cued and any(cue.label == UNKNOWN for recording in recordings for cue in recording.cues):
        problem = "the cues do not say their class; give the label file with --labels"
    elif missing := [name for name in classes if name not in (*cued, *earlier.classes)]:
        problem = f"there are no trials of {class_in_words(missing[0])}{advice}"
    elif not cued or not classes:
        problem = f"calibration needs cues for two or more classes, and found none{advice}"
    elif len(classes) == 1 and wanted is None and not (earlier.is_switch or paradigm.is_switch):
        advice = advice or f"; for a switch, give --classes {classes[0]}"
        problem = f"calibration needs cues for two or more classes, and found only {class_in_words(classes[0])}{advice}"
    if problem:
        raise _refusal(f"{_where(recordings)}: {problem}.", recordings[0].good_channels)
    return paradigm.only(classes).with_classes(classes)


def _refusal(problem: str, channels: Sequence[str]) -> CalibrationError:
    """Return the error for a problem. If no electrode lies over motor cortex, mending it would not help: say so."""
    placement = placement_advice(channels) if have_positions(channels) else None
    return CalibrationError(f"{problem} {placement}" if placement else problem)


def _where(recordings: Sequence[Recording]) -> str:
    return recordings[0].info.name if len(recordings) == 1 else "The recordings"
