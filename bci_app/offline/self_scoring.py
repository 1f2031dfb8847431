"""Scoring recordings when there is no profile: calibrate on the earlier part, replay the later."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bci_app.acquisition.files.recording import Recording
from bci_app.acquisition.markers import parse_classes
from bci_app.calibration.from_recordings import Progress, calibrate
from bci_app.errors import RecordingError
from bci_app.offline.replay_result import ReplayResult
from bci_app.offline.replaying import replay

# The share of the time that calibrating takes.
_CALIBRATION_SHARE = 0.9


def graz_days(recordings: Sequence[Recording]) -> tuple[list[Recording], list[Recording]] | None:
    """Return the training and evaluation files of a Graz data set, if these are both."""
    found = [re.fullmatch(r"([AB]\d\d)\d*([TE])", Path(each.info.name).stem.upper()) for each in recordings]
    parts = [match for match in found if match]
    if len(parts) < len(found) or {match[2] for match in parts} != {"T", "E"}:
        return None
    if len(people := sorted({match[1] for match in parts})) > 1:
        raise RecordingError(f"These files are of {' and '.join(people)}; give one person's T and E files at a time.")
    training = [recording for recording, match in zip(recordings, parts, strict=True) if match[2] == "T"]
    return training, [recording for recording in recordings if recording not in training]


def calibrate_and_replay(
    recordings: Sequence[Recording],
    progress: Progress = lambda done: None,
    *,
    classes: Sequence[str] | None = None,
    false_per_minute: float | None = None,
) -> ReplayResult:
    """Calibrate on 2a's T files, or all files but the last, or the first half of a single file's trials.

    The options are those of `calibrate` and `replay`.
    """
    earlier, later = graz_days(recordings) or (list(recordings[:-1]), [recordings[-1]])
    chosen = later[0].classes if classes is None else parse_classes(classes)
    cues = [cue for cue in later[0].cues if cue.label in chosen]
    half = None if earlier else len(cues) // 2
    profile = calibrate(
        earlier or later, half, classes=classes, progress=lambda done: progress(_CALIBRATION_SHARE * done)
    )
    result = replay(
        later,
        profile,
        false_per_minute=false_per_minute,
        progress=lambda done: progress(_CALIBRATION_SHARE + (1 - _CALIBRATION_SHARE) * done),
    )
    if half is None:
        return result
    whole = result.timelines[0]
    start_s = cues[half].onset_s
    first = sum(trial.onset_s < start_s for trial in whole.trials)
    unseen = replace(whole, trials=whole.trials[first:], features=whole.features[first:], held_out_s=start_s)
    return ReplayResult(result.profile, [unseen])
