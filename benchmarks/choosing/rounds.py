"""Real trials, each decoded as a live round would be by a profile that was calibrated on other runs."""

from dataclasses import dataclass, field

import numpy as np

import bci_app
from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.decoder import Decoder
from bci_app.calibration.verdict import Verdict
from bci_app.control.choosing_trust import Trust
from bci_app.control.controller import Controller
from bci_app.live.choosing_rounds import Imagery

from ..calibration import data

CLASSES = {"left against right": data.HANDS, "switch": ("right_hand",)}
UNBROKEN_REST = "unbroken rest"
_RUNS = (4, 8, 12)
_REST_RUNS = (1, 2)
_PHYSIONET_TRIALS = 30
_GRAZ_TRIALS = 80
# A decision every frame lands this near the end of a 4 s trial, and the next belongs to the trial after it.
_LAST_FRAME_S = 0.07
# Frames that end this soon after the cue still feel what came before it.
_JOIN_S = 0.6


@dataclass(frozen=True)
class Round:
    """What one trial gave. `believed` is None if a bad signal stopped it."""

    believed: np.ndarray | None
    intent: float
    duration_s: float


@dataclass
class Person:
    """One person's rounds, by what they were doing in each."""

    profile: bci_app.Profile
    works: bool
    rounds: dict[str, list[Round]] = field(default_factory=dict)

    def add(self, profile, recording, cues):
        """Decode a recording without a break, and cut a round out at each (onset in seconds, label)."""
        # Live, a person either follows the rounds or rests through them, so each has its own lean.
        trying = Imagery(profile, Trust.of(profile))
        resting = Imagery(profile, Trust.of(profile))
        decoder = Decoder(profile, recording.info.rate_hz)
        controller = Controller(profile)
        steps = []
        for chunk in recording.chunks(profile.channels):
            frames = decoder.push(chunk)
            decisions = list(controller.decide(frames))
            first = len(frames) - len(decisions)
            steps += zip(frames.logits[first:], frames.faults[first:], decisions, strict=True)
        times_s = [decision.time_s for _, _, decision in steps]
        for onset_s, label in cues:
            # The first decision of a recording comes after 2 s, too late for a trial at its very start.
            if onset_s < times_s[0]:
                continue
            imagery = trying if label in profile.paradigm.labels else resting
            first = np.searchsorted(times_s, onset_s)
            if found := _round(imagery, profile.paradigm.timing.imagery_s, steps[first:], onset_s):
                self.rounds.setdefault(label, []).append(found)


def _round(imagery, longest_s, steps, onset_s):
    imagery.begin()
    for logits, fault, decision in steps:
        elapsed_s = decision.time_s - onset_s
        # Live, a fault before the cue would only delay the round. In a file of epochs, each join is such a fault.
        if fault and elapsed_s > _JOIN_S:
            return Round(None, 0.0, elapsed_s)
        elapsed_s = longest_s if elapsed_s > longest_s - _LAST_FRAME_S else elapsed_s
        if (believed := imagery.add(logits, elapsed_s)) is not None:
            return Round(believed, decision.intent, elapsed_s)
    return None


def _cues(recording):
    return [(cue.onset_s, cue.label) for cue in recording.cues]


def physionet_people():
    """Return the people who have all three runs."""
    return [number for number in data.people() if all((number, run) in data.files() for run in _RUNS)]


def physionet(number, paradigm):
    """Test each of three runs in turn, with a profile from the other two and a base that never saw this person."""
    profiles = {
        test: bci_app.calibrate(
            [data.recording(number, run) for run in _RUNS if run != test],
            _PHYSIONET_TRIALS,
            classes=CLASSES[paradigm],
            channels=data.MONTAGES["16"],
            base=data.base_for(number),
        )
        for test in _RUNS
    }
    works = sum(profile.verdict is Verdict.WORKS for profile in profiles.values()) >= 2
    person = Person(profiles[_RUNS[-1]], works)
    for test, profile in profiles.items():
        person.add(profile, data.recording(number, test), _cues(data.recording(number, test)))
    for run in _REST_RUNS:
        if (number, run) in data.files():
            rest = data.recording(number, run)
            person.add(person.profile, rest, [(onset_s, UNBROKEN_REST) for onset_s in np.arange(4, rest.duration_s, 4)])
    return person


def graz(number, paradigm):
    """Calibrate on day 3 of BCI Competition IV 2b, and test days 4 and 5."""
    profile = bci_app.calibrate(Recording(data.graz_day(number, 3)), _GRAZ_TRIALS, classes=CLASSES[paradigm])
    person = Person(profile, profile.verdict is Verdict.WORKS)
    for day in (4, 5):
        recording = Recording(data.graz_day(number, day))
        person.add(profile, recording, _cues(recording))
    return person
