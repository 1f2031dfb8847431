"""Shuffled labels, drift, a held command and a burst of artefact, all on real EEG."""

from unittest import mock

import mne
import numpy as np

import bci_app
from bci_app.calibration.verdict import Verdict
from bci_app.models.stream.alignment import Aligner

from .data import HANDS, MONTAGES, base_for, cases, recording
from .ours import assessments

_TASK = "left against right"


def shuffled(person, repeats):
    """Every look counts: a claim after any trial is a claim."""
    rows = []
    for seed in range(repeats * any(cases(person, _TASK))):
        rng, raws = np.random.default_rng([person, seed]), [recording(person, run).raw.copy() for run in (4, 8, 12)]
        cued = [np.isin(raw.annotations.description, HANDS) for raw in raws]
        labels = list(
            rng.permutation(
                [text for raw, mask in zip(raws, cued, strict=True) for text in raw.annotations.description[mask]]
            )
        )
        for raw, mask in zip(raws, cued, strict=True):
            raw.annotations.description[mask] = [labels.pop() for _ in range(mask.sum())]
        profile = bci_app.calibrate(raws, 40, seed=seed, base=base_for(person), channels=MONTAGES["16"])
        history, regions = assessments(profile), profile.map.region_logits(np.array([t.point for t in profile.trials]))
        rows.append(
            {
                "ever above chance": any(each.above_chance for each in history),
                "ever 'works'": any(each.verdict is Verdict.WORKS for each in history),
                "accuracy": profile.accuracy,
                "points in their own region": np.mean(np.array(HANDS)[regions.argmax(axis=1)] == profile.log.labels),
            }
        )
    return rows


def _changed(raw, change):
    return raw.copy().apply_function(change, channel_wise=False)


def adaptation(person):
    rows = []
    for montage, runs, (test,) in cases(person, _TASK):
        if montage != "16":
            continue
        profile = bci_app.calibrate(
            [recording(person, run) for run in runs], base=base_for(person), channels=MONTAGES["16"]
        )
        raw, rng = recording(person, test).raw.copy().pick(profile.channels), np.random.default_rng([person, test])
        gains, ramp = rng.normal(0, 0.3, (16, 1)), np.linspace(0, 1, raw.n_times)
        burst = (raw.times > 35) & (raw.times < 45)
        conditions = {
            "unchanged": raw,
            "another day's contacts": _changed(raw, lambda x, g=gains: x * np.exp(g)),
            "drifting contacts": _changed(raw, lambda x, g=gains * ramp: x * np.exp(g)),
            "after a 10 s burst": _changed(raw, lambda x, b=burst, r=rng: x + b * r.normal(0, 500e-6, x.shape)),
        }
        for name, changed in conditions.items():
            rows.append({"condition": name, "person": person, "following": _later_accuracy(changed, profile)})
            with mock.patch.object(Aligner, "follow"):
                rows[-1]["frozen"] = _later_accuracy(changed, profile)
        rows.append({"condition": "held", "person": person} | _held(raw, profile, HANDS[test // 4 % 2]))
    return rows


def _later_accuracy(raw, profile):
    return np.mean(
        [trial.label == trial.predicted for trial in bci_app.replay(raw, profile).trials if trial.onset_s > 46]
    )


def _held(raw, profile, label):
    """After a normal run, play 15 s of one class's imagery five times, and compare the first and the last."""
    rate, data = (
        round(raw.info["sfreq"]),
        mne.filter.filter_data(raw.get_data(), raw.info["sfreq"], 4, None, verbose="error"),
    )
    onsets = [round(a["onset"] * rate) for a in raw.annotations if a["description"] == label][:5]
    imagery = np.concatenate([data[:, onset + rate // 2 : onset + rate * 7 // 2] for onset in onsets], axis=1)
    spliced = mne.io.RawArray(
        np.concatenate([data[:, : 120 * rate], *[imagery] * 5], axis=1), raw.info, verbose="error"
    )
    decisions = bci_app.replay(spliced, profile).timelines[0].decisions
    first, last = ((decisions.times_s > start + 2) & (decisions.times_s <= start + 15) for start in (120, 180))
    shares, commanding = decisions.probabilities[:, HANDS.index(label)], decisions.commands == HANDS.index(label)
    return {
        "probability at first": shares[first].mean(),
        "probability after a minute": shares[last].mean(),
        "commanding at first": commanding[first].mean(),
        "commanding after a minute": commanding[last].mean(),
    }
