"""Recordings of the simulated person, and ways to decode them."""

import mne
import numpy as np

from bci_app.acquisition.chunks import Chunk
from bci_app.acquisition.simulator import SimulatedPerson
from bci_app.calibration.decoder import Decoder
from bci_app.calibration.paradigm import Paradigm, Timing
from bci_app.calibration.protocol import Protocol, perform
from bci_app.control.controller import Controller, Decisions

HANDS = ("left_hand", "right_hand")


def performed(steps, seed=0, skill=0.9, **person_options):
    person = SimulatedPerson(skill, seed, **person_options)
    chunks, rate_hz = list(perform(person, iter(steps))), person.info.rate_hz
    info = mne.create_info(list(person.info.channels), rate_hz, "eeg")
    raw = mne.io.RawArray(np.concatenate([chunk.samples for chunk in chunks]).T * 1e-6, info, verbose="error")
    markers = [chunk.markers[0] for chunk in chunks]
    return raw.set_annotations(mne.Annotations([m.sample / rate_hz for m in markers], 0, [m.text for m in markers]))


def simulated_raw(trial_count, seed=0, classes=HANDS, rest_s=20, **options):
    paradigm = Paradigm.of(classes, Timing(free_rest_s=rest_s, closed_eyes_s=0))
    return performed(Protocol(paradigm, trial_count, seed, rest_trials=False), seed, **options)


def microvolts(raw, channels=None):
    return raw.get_data(list(channels or raw.ch_names)).T * 1e6


def decode(profile, samples, rate_hz=250.0, sizes=None):
    decoder, controller = Decoder(profile, rate_hz), Controller(profile)
    pieces = np.split(samples, np.cumsum(sizes)) if sizes is not None else [samples]
    return Decisions.joined([controller.decide(decoder.push(Chunk(piece))) for piece in pieces])


def with_volts(raw, volts):
    """A copy of a recording with another signal."""
    return mne.io.RawArray(volts, raw.info, verbose="error").set_annotations(raw.annotations)


def during(raw, *labels):
    """Which samples lie within four seconds after a cue for one of these labels."""
    onsets = np.array([each["onset"] for each in raw.annotations if each["description"] in labels])
    return ((raw.times[:, None] >= onsets) & (raw.times[:, None] < onsets + 4)).any(axis=1)


def shares(trials):
    return np.array([list(trial.probabilities.values()) for trial in trials])
