"""Simulated recordings and profiles of any size. Time does not depend on what the signal says."""

import os
from functools import cache
from pathlib import Path

import mne
import numpy as np

import bci_app
from bci_app.acquisition.channels import PRESETS
from bci_app.acquisition.simulator import SimulatedPerson
from bci_app.calibration.paradigm import Paradigm, Timing
from bci_app.calibration.protocol import Protocol, perform
from bci_app.calibration.training.base_model import shipped_base

GRAZ_CLASSES = ("left_hand", "right_hand", "feet", "tongue")
_SHORTEST_TRIAL_S = 6


def channels_of(count):
    """Return the names of 3, 22, 64 or more channels."""
    if count <= 64:
        return {3: PRESETS["motor-3"], 22: PRESETS["graz-2a"], 64: shipped_base().channels}[count]
    return tuple(mne.channels.make_standard_montage("spherical_1005").ch_names[:count])


def simulated(trial_count, channel_count=22, rate_hz=250.0, classes=GRAZ_CLASSES[:2], seed=0, skill=0.8):
    """Return a Raw of the simulated person: 10 s of rest, then these cued trials."""
    person = SimulatedPerson(skill, seed, channels_of(channel_count), rate_hz)
    paradigm = Paradigm.of(classes, Timing(free_rest_s=10, closed_eyes_s=0))
    chunks = list(perform(person, Protocol(paradigm, trial_count, seed, rest_trials=False)))
    volts = np.concatenate([chunk.samples for chunk in chunks]).T * 1e-6
    raw = mne.io.RawArray(volts, mne.create_info(list(person.info.channels), rate_hz, "eeg"), verbose="error")
    markers = [chunk.markers[0] for chunk in chunks]
    onsets_s = [marker.sample / rate_hz for marker in markers]
    return raw.set_annotations(mne.Annotations(onsets_s, 0, [marker.text for marker in markers]))


def simulated_microvolts(seconds, channel_count, rate_hz):
    """Return the channels' names and (samples, channels) of a signal that the profiles here have not seen."""
    raw = simulated(1 + round(seconds / _SHORTEST_TRIAL_S), channel_count, rate_hz, seed=1)
    samples = raw.get_data(units="uV", stop=round(seconds * rate_hz))
    return raw.ch_names, np.ascontiguousarray(samples.T, np.float32)


def saved(raw, name):
    """Write a Raw into the benchmark's data folder, and return its path."""
    path = Path(os.environ["BCI_APP_HOME"]) / f"{name}_raw.fif"
    raw.save(path, verbose="error")
    return path


@cache
def profile_for(channel_count):
    """Return a profile that works, since control refuses one that does not."""
    return bci_app.calibrate(simulated(20, channel_count, skill=1.0))
