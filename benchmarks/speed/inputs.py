"""Simulated recordings and profiles of any size. Time does not depend on what the signal says."""

from functools import cache

import mne
import numpy as np

import bci_app
from bci_app.acquisition.channels import PRESETS
from bci_app.acquisition.markers import CLASSES
from bci_app.acquisition.simulator import SimulatedPerson
from bci_app.calibration.protocol import Protocol, perform
from bci_app.calibration.training.base_model import shipped_base

GRAZ_CLASSES = ("left_hand", "right_hand", "feet", "tongue")


def channels_of(count):
    if count <= 64:
        return {3: PRESETS["motor-3"], 22: PRESETS["graz-2a"], 64: shipped_base().channels}[count]
    return tuple(mne.channels.make_standard_montage("spherical_1005").ch_names[:count])


def simulated(trial_count, channel_count=22, rate_hz=250.0, classes=CLASSES[:2], seed=0, skill=0.8):
    person = SimulatedPerson(skill, seed, channels_of(channel_count), rate_hz)
    pieces = [
        (chunk.samples.T * 1e-6, chunk.markers[0])
        for chunk in perform(person, Protocol(classes, trial_count, seed, 10))
    ]
    info = mne.create_info(list(person.info.channels), rate_hz, "eeg")
    raw = mne.io.RawArray(np.concatenate([samples for samples, _ in pieces], axis=1), info, verbose="error")
    return raw.set_annotations(mne.Annotations([m.sample / rate_hz for _, m in pieces], 0, [m.text for _, m in pieces]))


def saved(raw, path):
    raw.save(path, verbose="error")
    return path


@cache
def profile_for(channel_count):
    return bci_app.calibrate(simulated(10, channel_count))
