"""Scoring recordings when there is no profile: calibrate on the earlier part, replay the later."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bci_app.acquisition.files.recording import Recording
from bci_app.acquisition.markers import CLASSES
from bci_app.calibration.from_recordings import Progress, calibrate
from bci_app.errors import RecordingError
from bci_app.offline.replaying import ReplayResult, replay


def graz_days(recordings: Sequence[Recording]) -> tuple[list[Recording], list[Recording]] | None:
    """Return the training and evaluation files of a Graz data set, if these are both."""
    found = [re.fullmatch(r"([AB]\d\d)\d*([TE])", Path(each.info.name).stem.upper()) for each in recordings]
    parts = [match for match in found if match]
    if len(parts) < len(found) or {match[2] for match in parts} != {"T", "E"}:
        return None
    if len(people := sorted({match[1] for match in parts})) > 1:
        raise RecordingError(f"These files are of {' and '.join(people)}; give one person's T and E files at a time.")
    training, evaluation = ([r for r, m in zip(recordings, parts, strict=True) if m[2] == day] for day in "TE")
    return training, evaluation


def calibrate_and_replay(recordings: Sequence[Recording], progress: Progress = lambda done: None) -> ReplayResult:
    """Calibrate on 2a's T files, or all files but the last, or the first half of a single file's trials."""
    earlier, later = graz_days(recordings) or (list(recordings[:-1]), [recordings[-1]])
    cues = [cue for cue in later[0].cues if cue.label in CLASSES]
    half = None if earlier else len(cues) // 2
    profile = calibrate(earlier or later, half, progress=lambda done: progress(0.9 * done))
    result = replay(later, profile, progress=lambda done: progress(0.9 + 0.1 * done))
    if half is None:
        return result
    whole, start_s = result.timelines[0], cues[half].onset_s
    unseen = [trial for trial in whole.trials if trial.onset_s >= start_s]
    return ReplayResult(profile, [replace(whole, trials=unseen, held_out_s=start_s)])
