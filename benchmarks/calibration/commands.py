"""Commands on cued recordings, at several sensitivities, and without the back of the head."""

from dataclasses import asdict, replace

import numpy as np

import bci_app
from bci_app.calibration.thresholds import CommandGate, Thresholds
from bci_app.calibration.training.tuned import off_visual_cortex
from bci_app.models.stream.filtering import RATE_HZ
from bci_app.offline.command_scores import CommandScore

from .splits import DATA_SETS

RATES = (0.5, 2.0, 4.0, 8.0)


def at_each_rate(profile, timeline):
    """Pass a replay's evidence through the gate again for each of `RATES`, and return the scores."""
    decisions = timeline.decisions
    evidences = decisions.evidences.tolist()
    rows = []
    for rate in RATES:
        gate = CommandGate(Thresholds.fit(profile.rest, rate), profile.network.stride / RATE_HZ)
        given = [gate(None if bad else each) for each, bad in zip(evidences, decisions.signals, strict=True)]
        score = CommandScore.of(replace(decisions, commands=np.array(given)), timeline.spans)
        rows.append({"chosen rate": rate} | asdict(score))
    return rows


def without_the_back(person):
    """Score the 16-channel headset's last run with all its electrodes, and without the P and O rows."""
    splits = [split for split in DATA_SETS["physionet"].splits(person) if split.montage == "16"]
    rows = []
    for split in splits[-1:]:
        front = np.array(split.channels)[off_visual_cortex(split.channels)].tolist()
        for name, channels in {"all 16": split.channels, "without the back": front}.items():
            profile = bci_app.calibrate(split.earlier, channels=channels, base=split.base())
            timeline = bci_app.replay(split.test, profile).timelines[0]
            rows += [{"electrodes": name} | row for row in at_each_rate(profile, timeline)]
    return rows
