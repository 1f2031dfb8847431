"""Commands on continuous recordings: ours, and a sliding tangent-space decoder's behind the same gate."""

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import bci_app
from bci_app.acquisition.markers import REST
from bci_app.calibration.evidence import FRAME_S
from bci_app.calibration.spans import RECOVERY_S, spans_of
from bci_app.calibration.thresholds import CommandGate, Thresholds
from bci_app.control.controller import SETTLE_S
from bci_app.models.stream.filtering import RATE_HZ

from . import peers
from .data import HANDS, MONTAGES, files, first_cues, recording

RATES = (0.5, 2.0, 8.0)
PEER_LEVELS = np.arange(-1, 4.1, 0.25)
_WINDOW, _PEER_STEP = 200, 2


def tally(times_s, evidences, thresholds, spans):
    """A hit is a trial whose first command, from 0.5 s after the cue to 1 s after its end, is the cued one."""
    gate = CommandGate(thresholds)
    commands = np.array([gate(evidence) for evidence in evidences])
    starts = (commands >= 0) & (np.append(-1, commands[:-1]) < 0)
    counts = dict.fromkeys(("trials", "hits", "wrong", "delay_s", "false", "rest_s", "commanding_s"), 0.0)
    for span in spans:
        end_s = span.stop / RATE_HZ + (span.label != REST) * RECOVERY_S
        inside = (times_s > max(span.start / RATE_HZ, SETTLE_S)) & (times_s <= end_s)
        begun = np.flatnonzero(starts & inside)
        if span.label == REST:
            counts["false"] += len(begun)
            counts["rest_s"] += inside.sum() * FRAME_S
            counts["commanding_s"] += (inside & (commands >= 0)).sum() * FRAME_S
        elif span.onset_s >= SETTLE_S:
            hit = len(begun) > 0 and HANDS[commands[begun[0]]] == span.label
            counts["trials"] += 1
            counts["hits"] += hit
            counts["wrong"] += len(begun) > 0 and not hit
            counts["delay_s"] += times_s[begun[0]] - span.onset_s if hit else 0
    return counts


def ours(profile, timeline, rate):
    decisions = timeline.decisions
    evidences = (decisions.probabilities * decisions.intents[:, None]).tolist()
    evidences = [None if signal else evidence for evidence, signal in zip(evidences, decisions.signals, strict=True)]
    return tally(decisions.times_s, evidences, profile.with_false_rate(rate).thresholds, timeline.spans)


def sliding_peer(person, montage, runs, count, test, times_s):
    """Class and intent from two logistic regressions on 2 s windows, as ours are two outputs."""
    windows, labels = [], []
    for run, taken in first_cues(person, runs, HANDS, count).items():
        opened = recording(person, run)
        signal = peers.filtered(opened, MONTAGES[montage])
        for span in spans_of(opened.cues, opened.duration_s)[: 2 * taken]:
            for start in range(span.start, span.stop - _WINDOW + 1, 50):
                windows.append(signal[start : start + _WINDOW])
                labels.append(span.label)
    matrices, labels = peers.shrunk(peers.covariances(windows), 2e-2), np.array(labels)
    centre = [peers.centre_of(matrices[::3])]
    vectors = peers.tangent_vectors(matrices, centre)
    signal = peers.filtered(test, MONTAGES[montage])
    ends = np.round(times_s[::_PEER_STEP] * RATE_HZ).astype(int)
    later = peers.covariances(signal[max(0, end - _WINDOW) : end] for end in ends)
    later = peers.tangent_vectors(peers.shrunk(later, 2e-2) + 1e-9 * np.eye(later.shape[1]), centre)

    def shares(chosen, targets):
        return LogisticRegression(class_weight="balanced").fit(vectors[chosen], targets[chosen]).predict_proba(later)

    evidences = shares(labels != REST, labels) * shares(slice(None), labels != REST)[:, 1:]
    return np.repeat(evidences, _PEER_STEP, axis=0)[: len(times_s)].tolist()


def measure(person, montage, runs, count, profile, timeline):
    rows = [{"decoder": "bci-app", "setting": rate} | ours(profile, timeline, rate) for rate in RATES]
    if (person, 1) in files() and count == 30:
        free_rest = bci_app.replay(recording(person, 1), profile).timelines[0]
        rows.append({"decoder": "bci-app, unbroken rest", "setting": 2.0} | ours(profile, free_rest, 2.0))
    test = recording(person, int(timeline.info.name[5:7]))
    evidences = sliding_peer(person, montage, runs, count, test, timeline.decisions.times_s)
    for level in PEER_LEVELS:
        thresholds = Thresholds(expit(level), expit(level - 1), 0.3, 0)
        counts = tally(timeline.decisions.times_s, evidences, thresholds, timeline.spans)
        rows.append({"decoder": "sliding tangent space", "setting": level} | counts)
    return rows
