"""Made-up decoders for testing choices: each gives a round's probabilities from the label that was imagined."""

from types import SimpleNamespace

import numpy as np
from scipy.special import ndtri, softmax

from bci_app.acquisition.chunks import Chunk
from bci_app.acquisition.files.recording import Recording
from bci_app.acquisition.simulator import SimulatedPerson
from bci_app.calibration.decoder import Decoder
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.profile import Profile
from bci_app.control.controller import Controller

HANDS = ("left_hand", "right_hand")


def decode(labels, imagined, accuracy, random):
    """Calibrated probabilities from a decoder that tells two labels apart with this accuracy."""
    distance = np.sqrt(2) * ndtri(accuracy)
    evidence = random.normal(size=len(labels)) + distance * (np.array(labels) == imagined)
    return dict(zip(labels, softmax(distance * evidence).tolist(), strict=True))


def trial(probabilities):
    """A trial with no label at all, so that reading one would fail."""
    return SimpleNamespace(probabilities=probabilities)


class RecordOnly(Profile):
    """All that a chooser reads of a profile: its labels, and its record on 30 trials."""

    paradigm = None
    trials = None

    def __init__(self, classes=HANDS, accuracy=0.85, shuffled=False, seed=0):
        random = np.random.default_rng(seed)
        paradigm = Paradigm.of(classes)
        labels = paradigm.labels
        trials = []
        for number in range(30):
            label = labels[number % len(labels)]
            imagined = random.choice(labels) if shuffled else label
            trials.append(SimpleNamespace(label=label, probabilities=decode(labels, imagined, accuracy, random)))
        vars(self).update(paradigm=paradigm, trials=trials)

    def latest_trials(self, count):
        return self.trials[-count:]


def decoded(profile, recording, chunk_s=0.2):
    """A real decoder's frames and decisions for a recording, as a live mode gets them."""
    opened = Recording(recording)
    decoder = Decoder(profile, opened.info.rate_hz)
    controller = Controller(profile)
    samples = np.concatenate([chunk.samples for chunk in opened.chunks(profile.channels)])
    length = round(chunk_s * opened.info.rate_hz)
    for start in range(0, len(samples), length):
        frames = decoder.push(Chunk(samples[start : start + length]))
        yield frames, list(controller.decide(frames))


class Sitting:
    """The simulated person in front of a real decoder, one chunk at a time."""

    def __init__(self, profile, skill=0.9, seed=5, chunk_s=0.2):
        self.person = SimulatedPerson(skill, seed)
        self._columns = [self.person.info.channels.index(name) for name in profile.channels]
        self._decoder = Decoder(profile, self.person.info.rate_hz)
        self._controller = Controller(profile)
        self._length = round(chunk_s * self.person.info.rate_hz)

    @property
    def time_s(self):
        return self.person.sample_count / self.person.info.rate_hz

    def step(self, imagining="rest", gain=1.0):
        self.person.imagining = imagining
        frames = self._decoder.push(Chunk(gain * self.person.record(self._length)[:, self._columns]))
        return frames, list(self._controller.decide(frames))
