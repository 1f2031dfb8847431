"""False commands while a person does nothing."""

from itertools import pairwise

import mne
import numpy as np
from sklearn.metrics import roc_auc_score

import bci_app
from bci_app.acquisition.markers import REST

from . import data
from .splits import DATA_SETS

_JOINED_S = 600
_BASELINE_RUNS = {1: "unbroken rest, eyes open", 2: "unbroken rest, eyes closed"}


def false_commands(person):
    """Return the false commands at the default sensitivity, for each kind of rest that this person has."""
    if isinstance(person, str):
        (split,) = DATA_SETS["team"].splits(person)
        profile = bci_app.calibrate(split.earlier)
        rests = {"cued idle trials": split.test}
    else:
        splits = [split for split in DATA_SETS["physionet"].splits(person) if split.montage == "8"]
        if not splits:
            return []
        split = splits[-1]
        profile = bci_app.calibrate(split.earlier, channels=split.channels, base=split.base())
        joined = _joined_pauses(split.test[0], profile.channels)
        halved = joined.copy().crop(0, 240).apply_function(lambda x: x * np.where(joined.times[: len(x)] > 120, 0.5, 1))
        rests = {"pauses joined for ten minutes": joined, "four minutes of those, gain halved midway": halved}
        for run, name in _BASELINE_RUNS.items():
            if (person, run) in data.files():
                rests[name] = data.recording(person, run)
    rows = []
    for name, recordings in rests.items():
        score = bci_app.replay(recordings, profile).commands
        rows.append({"rest": name, "person": person, "false": score.false, "rest_minutes": score.rest_minutes})
    return rows


def intent_against_idle(person):
    """Return how well intent tells imagery from cued idle trials, which look the same on the screen."""
    (split,) = DATA_SETS["team"].splits(person)
    result = bci_app.replay(split.test, bci_app.calibrate(split.earlier))
    imagining = []
    intents = []
    for timeline in result.timelines:
        decisions = timeline.decisions
        onsets_s = {cue.onset_s for recording in split.test for cue in recording.cues}
        for span in (span for span in timeline.spans if span.onset_s in onsets_s):
            # Decisions whose two seconds lie inside the trial.
            inside = (decisions.times_s > span.onset_s + 2.5) & (decisions.times_s <= span.onset_s + 4)
            if inside.any():
                imagining.append(span.label != REST)
                intents.append(decisions.intents[inside].mean())
    area = roc_auc_score(imagining, intents)
    return [{"person": person, "idle trials": imagining.count(False), "area under the ROC curve": float(area)}]


def _joined_pauses(recording, channels):
    """Lay a run's pauses end to end, whole, and repeat them for ten minutes."""
    rate_hz = recording.info.rate_hz
    volts = recording.raw.get_data(list(channels))
    pauses = [
        volts[:, round(cue.onset_s * rate_hz) : round(following.onset_s * rate_hz)]
        for cue, following in pairwise(recording.cues)
        if cue.label == REST
    ]
    joined = np.concatenate(pauses, axis=1)
    repeated = joined[:, np.arange(round(_JOINED_S * rate_hz)) % joined.shape[1]]
    raw = mne.io.RawArray(repeated, mne.create_info(list(channels), rate_hz, "eeg"))
    return raw.set_annotations(mne.Annotations(0, 0, REST))
