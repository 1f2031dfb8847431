"""The same EEG, sent with each amplifier's habits, gives the clean stream's decisions."""

import time

import numpy as np
import pylsl
import pytest
from scipy.signal import resample_poly
from support.signals import decode, microvolts
from support.streams import Amplifier, until

import bci_app
from bci_app.acquisition.channels import PRESETS
from bci_app.live.loop import Link, LiveLoop, SourceSpec

NAMES, RATE_HZ, SECONDS = PRESETS["unicorn"], 160, 24


@pytest.fixture(scope="module")
def clean(data):
    profile = bci_app.calibrate(data / "eegmmidb" / "S007R04.edf", channels=NAMES)
    raw = bci_app.read_recording(data / "eegmmidb" / "S007R08.edf").crop(0, SECONDS + 1)
    return profile, microvolts(raw, NAMES), decode(profile, microvolts(raw, profile.channels), RATE_HZ)


def beside(*columns):
    return np.column_stack(columns)


def habits(x):
    count, aux = np.arange(len(x)), np.random.default_rng(0).normal(size=(len(x), 9))
    holes = np.where((count % 500 == 499)[:, None], np.nan, x)
    return {
        "Unicorn": {"samples": beside(x, aux), "labels": [], "kind": "Data", "rate_hz": 160},
        "OpenBCI": {
            "samples": resample_poly(x, 25, 32) + np.linspace(-187_000, 187_000, 8),
            "labels": [],
            "rate_hz": 125,
        },
        "OpenViBE": {"samples": x[:, ::-1] / 1e3, "labels": [name.lower() for name in NAMES[::-1]], "kind": "signal"},
        "Emotiv": {"samples": beside(count + 1.7e9, count % 128, x + 4200), "labels": ["Timestamp", "Counter", *NAMES]},
        "BioSemi": {
            "samples": resample_poly(beside(0 * count, x), 64, 5),
            "labels": ["Trig1", *NAMES],
            "rate_hz": 2048,
        },
        "ANT eego": {"samples": x / 1e6, "labels": [f"EEG {name}-CPz" for name in NAMES]},
        "Neuroelectrics": {"samples": x * 1e3, "labels": NAMES, "wrapped": False, "unit": "nanovolts"},
        "mne-lsl": {"samples": x / 1e6, "labels": [name.ljust(4, ".") for name in NAMES], "kind": "", "unit": "0"},
        "Muse": {"samples": holes, "labels": NAMES, "stamp": lambda stamps: stamps + 1.7e9},
        "DSI": {"samples": x, "labels": NAMES, "stamp": lambda stamps: 0 * stamps + stamps[-1], "chunk": 60},
        "a wrong rate": {"samples": x, "labels": NAMES, "stamp": lambda stamps: stamps * 1.02},
    }


@pytest.mark.parametrize("source", habits(np.zeros((8, 8))))
def test_decisions_agree_with_the_clean_streams(source, clean):
    profile, samples, expected = clean
    options = {"rate_hz": RATE_HZ} | habits(samples)[source]
    with Amplifier(**options, speed=30) as amplifier:
        live = []
        for decision in bci_app.decisions(
            profile, amplifier.name, seconds=20, channels=None if options["labels"] else NAMES
        ):
            live.append(decision)
            if decision.time_s > SECONDS:
                break
    assert [decision.time_s for decision in live] == expected.times_s[: len(live)].tolist() and live[
        -1
    ].time_s > SECONDS
    differences = np.abs(
        [decision.probabilities["left_hand"] for decision in live] - expected.probabilities[: len(live), 0]
    )
    inexact = source in ("OpenBCI", "BioSemi", "Muse")  # resampled by the test, or with samples missing
    assert differences.mean() < 0.02 if inexact else differences.max() < 1e-3
    assert not {decision.signal for decision in live} & {"flat", "noisy"}


def test_unlabelled_channels_are_asked_for_once_and_remembered(later, profile):
    with Amplifier(microvolts(later), []) as amplifier:
        with pytest.raises(bci_app.BciError, match="name them with --channels"):
            next(bci_app.decisions(profile, amplifier.name))
        next(bci_app.decisions(profile, amplifier.name, channels=later.ch_names))
        assert next(bci_app.decisions(profile, amplifier.name)).signal == "settling"


def test_two_streams_of_one_name_and_a_spectrum_stream(later, profile):
    samples = microvolts(later)
    with (
        Amplifier(samples, later.ch_names, source_id="first") as first,
        Amplifier(samples, later.ch_names, name=first.name),
    ):
        with pytest.raises(bci_app.BciError, match=r"2 streams are named.*'first'"):
            next(bci_app.decisions(profile, first.name))
        assert next(bci_app.decisions(profile, "first")).command is None
    with Amplifier(samples, [], 25) as spectrum, pytest.raises(bci_app.BciError, match="is not EEG"):
        next(bci_app.decisions(profile, spectrum.name))


def test_own_cues_land_on_the_right_sample_despite_wall_clock_stamps(later):
    events = []
    with Amplifier(
        microvolts(later), later.ch_names, speed=1, chunk=5, stamp=lambda stamps: stamps + time.time()
    ) as amplifier:
        loop = LiveLoop(SourceSpec(amplifier.name), events.append)
        until(lambda: amplifier.sent > 400, step=loop.step)
        loop.mark("feet", pylsl.local_clock())
        sent = amplifier.sent
        (marker,) = until(lambda: [m for event in events for m in getattr(event, "markers", ())], step=loop.step)
    assert abs(marker.sample - sent) < 50 and loop.status.link is Link.LIVE
