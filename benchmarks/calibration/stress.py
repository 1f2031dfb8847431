"""Shuffled labels, drift, a held command, a burst of artefact and the scalp check, all on real EEG."""

from unittest import mock

import mne
import numpy as np

import bci_app
from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.verdict import Verdict
from bci_app.models.stream.aligned import AlignedStream
from bci_app.models.stream.alignment import Aligner
from bci_app.models.stream.faults import OFF_SCALP_LOUDNESS

from . import data
from .data import HANDS, MONTAGES
from .splits import DATA_SETS

_SHUFFLES = 2
_SHUFFLED_TRIALS = 40
# The spread of each electrode's log gain, and the size of a burst in volts.
_CONTACT_SPREAD = 0.3
_BURST_VOLTS = 500e-6
SCALP_SETS = {
    "PhysioNet": lambda: (data.recording(*key) for key in data.files() if key[1] in (1, 2, 4)),
    "openbci-team": lambda: (data.team_recording(who, name) for who in "AB" for name in data.team_runs(who)),
    "2b": lambda: (Recording(data.graz_day(n, 3)) for n in range(1, 10)),
    "graz.gdf": lambda: [data.graz_sample()],
}


def assessments(profile):
    """Return the assessment as it stood after each trial."""
    return [profile.log.rows(slice(n)).assess(profile.paradigm) for n in range(1, len(profile.log.labels) + 1)]


def _last_split(person):
    return [split for split in DATA_SETS["physionet"].splits(person) if split.montage == "16"][-1:]


def shuffled_labels(person):
    """Calibrate with the labels in random order. Every look counts: a claim after any trial is a claim."""
    rows = []
    for split in _last_split(person):
        for seed in range(_SHUFFLES):
            raws = [recording.raw.copy() for recording in split.earlier + split.test]
            cued = [np.isin(raw.annotations.description, HANDS) for raw in raws]
            texts = np.concatenate([raw.annotations.description[mask] for raw, mask in zip(raws, cued, strict=True)])
            labels = np.random.default_rng([person, seed]).permutation(texts.tolist()).tolist()
            for raw, mask in zip(raws, cued, strict=True):
                raw.annotations.description[mask] = [labels.pop() for _ in range(mask.sum())]
            profile = bci_app.calibrate(raws, _SHUFFLED_TRIALS, seed=seed, base=split.base(), channels=split.channels)
            history = assessments(profile)
            rows.append(
                {
                    "ever above chance": any(each.above_chance for each in history),
                    "ever told that it works": any(each.verdict is Verdict.WORKS for each in history),
                    "accuracy": profile.accuracy,
                }
            )
    return rows


def adaptation(person):
    """Score the last run with changed contacts or after a burst, with the alignment following and frozen."""
    rows = []
    for split in _last_split(person):
        profile = bci_app.calibrate(split.earlier, base=split.base(), channels=split.channels)
        raw = split.test[0].raw.copy().pick(profile.channels)
        rng = np.random.default_rng(person)
        log_gains = rng.normal(0, _CONTACT_SPREAD, (len(profile.channels), 1))
        burst = ((raw.times > 35) & (raw.times < 45)) * rng.normal(0, _BURST_VOLTS, (len(log_gains), raw.n_times))
        volts = raw.get_data()
        conditions = {
            "unchanged": volts,
            "another day's contacts": volts * np.exp(log_gains),
            "drifting contacts": volts * np.exp(log_gains * np.linspace(0, 1, raw.n_times)),
            "after a 10 s burst": volts + burst,
        }
        for name, changed in conditions.items():
            changed = mne.io.RawArray(changed, raw.info).set_annotations(raw.annotations)
            following = _later_accuracy(changed, profile)
            with mock.patch.object(Aligner, "follow"):
                rows.append({"condition": name, "following": following, "frozen": _later_accuracy(changed, profile)})
        rows.append({"condition": "held"} | _held(raw, profile, HANDS[person // 2 % 2]))
    return rows


def time_off_scalp(name):
    """Return the share of a data set's time for which the scalp check stops control, on eight channels or all."""
    stopped = 0
    total = 0
    for recording in SCALP_SETS[name]():
        channels = MONTAGES["8"] if set(MONTAGES["8"]) <= set(recording.good_channels) else recording.good_channels
        stream = AlignedStream(len(channels), recording.info.rate_hz)
        pieces = [
            piece for chunk in recording.chunks(channels) for piece in stream.push(chunk.samples, chunk.after_gap)
        ]
        off = np.concatenate([piece.loudness == OFF_SCALP_LOUDNESS for piece in pieces])
        # Control stays stopped for two seconds afterwards.
        stopped += np.count_nonzero(np.convolve(off, np.ones(200))[: len(off)])
        total += len(off)
    return [{"data set": name, "minutes": round(total / 6000), "percent stopped": 100 * stopped / total}]


def _later_accuracy(raw, profile):
    later = [trial for trial in bci_app.replay(raw, profile).trials if trial.onset_s > 46]
    return float(np.mean([trial.label == trial.predicted for trial in later]))


def _held(raw, profile, label):
    """After a normal run, play 15 s of one class's imagery five times, and compare the first and the last."""
    rate = round(raw.info["sfreq"])
    volts = mne.filter.filter_data(raw.get_data(), rate, 1, None)
    onsets = [round(each["onset"] * rate) for each in raw.annotations if each["description"] == label][:5]
    imagery = np.concatenate([volts[:, onset + rate // 2 : onset + rate * 7 // 2] for onset in onsets], axis=1)
    spliced = mne.io.RawArray(np.concatenate([volts[:, : 120 * rate], *[imagery] * 5], axis=1), raw.info)
    decisions = bci_app.replay(spliced, profile).timelines[0].decisions
    row = {}
    for when, start_s in {"at first": 120, "after a minute": 180}.items():
        inside = (decisions.times_s > start_s + 2) & (decisions.times_s <= start_s + 15)
        row[f"probability {when}"] = float(decisions.probabilities[inside, HANDS.index(label)].mean())
        row[f"commanding {when}"] = float(np.mean(decisions.commands[inside] == HANDS.index(label)))
    return row
