import numpy as np
import pytest
from scipy.special import expit, ndtri
from support.choosers import HANDS, Sitting, decode, decoded

import bci_app
from bci_app.live.waking import FALSE_WAKE_S, WakeChallenge, WakeEvidence

ROUND_S = 4.5


def rounds_to_wake(labels, accuracy, random, follows, limit, round_s=ROUND_S):
    """The decoder tells any two cues apart with this accuracy. Someone who does not follow imagines at random."""
    evidence = WakeEvidence(labels)
    distance = 2 * ndtri(accuracy)
    for count in range(1, limit + 1):
        cue, other = (evidence.cues[index] for index in random.integers(len(evidence.cues), size=2))
        imagined = cue if follows else other
        believed = np.array(list(decode(labels, imagined, accuracy, random).values()))
        intent = expit(distance * (random.normal() + distance * ((imagined != "rest") - 0.5)))
        evidence.add(cue, believed, intent, round_s)
        if evidence.passed:
            return count
    return limit


@pytest.mark.parametrize(("labels", "most_minutes"), [(HANDS, 2.5), (("feet", "rest"), 3.5)])
def test_someone_read_rightly_three_times_in_four_passes(labels, most_minutes):
    random = np.random.default_rng(0)
    minutes = [rounds_to_wake(labels, 0.75, random, True, 1000) * ROUND_S / 60 for _ in range(30)]
    assert np.median(minutes) < most_minutes
    assert max(minutes) < 8


@pytest.mark.parametrize("labels", [HANDS, ("feet", "rest")])
def test_a_sure_decoder_that_ignores_the_cues_takes_the_promised_time(labels):
    """The promise is in seconds, so rounds of a hundredth of that time test it without waiting for days."""
    random = np.random.default_rng(0)
    counts = [rounds_to_wake(labels, 0.9, random, False, 2000, FALSE_WAKE_S / 100) for _ in range(40)]
    assert 100 < np.mean(counts) < 400
    assert FALSE_WAKE_S > 8 * 3600


def test_the_simulated_person_passes_once_they_follow_the_cues(profile):
    sitting = Sitting(profile)
    challenge = WakeChallenge(profile, seed=0)
    while sitting.time_s < 90:
        challenge.push(*sitting.step())
        assert challenge.progress < 0.7
    cues = set()
    while not challenge.passed and sitting.time_s < 200:
        cues.add(challenge.cue)
        challenge.push(*sitting.step(challenge.cue))
    assert (challenge.passed, challenge.progress, challenge.cue) == (True, 1, "rest")
    assert cues == {*HANDS, "rest"}


def test_real_rest_does_not_pass(data):
    folder = data / "eegmmidb"
    profile = bci_app.calibrate(folder / "S042R04.edf", channels="motor-8")
    for run in ("S042R01.edf", "S042R02.edf"):
        chunks = list(decoded(profile, folder / run, chunk_s=0.5))
        for seed in range(5):
            challenge = WakeChallenge(profile, seed)
            cues = set()
            for chunk in chunks:
                challenge.push(*chunk)
                cues.add(challenge.cue)
            assert len(cues) > 1
            assert not challenge.passed
