"""The same EEG, sent over real LSL with each amplifier's habits, arrives as the same microvolts."""

from contextlib import closing

import numpy as np
import pylsl
import pytest
from support.signals import microvolts
from support.streams import Amplifier, finder_of, read_seconds, until

import bci_app
from bci_app.acquisition.channels import PRESETS
from bci_app.acquisition.simulator import SimulatedPerson
from bci_app.acquisition.sources import SourceSpec, open_source

NAMES = PRESETS["unicorn"]
SECONDS = 8


def habits(x):
    """Each amplifier's options, given clean microvolts."""
    count = np.arange(len(x))
    auxiliary = np.random.default_rng(0).normal(size=(len(x), 9))
    holes = np.where((count % 500 == 499)[:, None], np.nan, x)
    return {
        "Unicorn": {"samples": np.column_stack([x, auxiliary]), "labels": [], "kind": "Data"},
        "OpenBCI": {"samples": x + np.linspace(-187_000, 187_000, 8), "labels": []},
        "OpenViBE": {"samples": x[:, ::-1] / 1e3, "labels": [name.lower() for name in NAMES[::-1]], "kind": "signal"},
        "Emotiv": {
            "samples": np.column_stack([count + 1.7e9, count % 128, x + 4200]),
            "labels": ["Timestamp", "Counter", *NAMES],
        },
        "BioSemi": {"samples": np.column_stack([0 * count, x]), "labels": ["Trig1", *NAMES]},
        "ANT eego": {"samples": x / 1e6, "labels": [f"EEG {name}-CPz" for name in NAMES]},
        "Neuroelectrics": {"samples": x * 1e3, "labels": NAMES, "wrapped": False, "unit": "nanovolts"},
        "mne-lsl": {"samples": x / 1e6, "labels": [name.ljust(4, ".") for name in NAMES], "kind": "", "unit": "0"},
        "Muse": {"samples": holes, "labels": NAMES, "start_s": 1.7e9},
        "DSI": {"samples": x, "labels": NAMES, "stamp": lambda stamps: 0 * stamps + stamps[-1], "chunk": 60},
        "a slow clock": {"samples": x, "labels": NAMES, "stamp": lambda stamps: stamps * 1.02},
    }


def connect(amplifier, **options):
    return closing(open_source(SourceSpec(amplifier.name, **options), finder=finder_of(amplifier.name)))


@pytest.mark.parametrize("maker", habits(np.zeros((8, 8))))
def test_each_amplifier_gives_the_same_microvolts(maker):
    rate_hz = {"OpenBCI": 125, "BioSemi": 2048}.get(maker, 250)
    clean = SimulatedPerson(channels=NAMES, rate_hz=rate_hz).record(SECONDS * rate_hz)
    options = habits(clean)[maker]
    with (
        Amplifier(**options, rate_hz=rate_hz, speed=100) as amplifier,
        connect(amplifier, channels=None if options["labels"] else "unicorn") as source,
    ):
        samples, _ = read_seconds(source, SECONDS)
        assert not source.health().fault
    assert sorted(source.info.channels) == sorted(NAMES)
    offsets = samples[:, [source.info.channels.index(name) for name in NAMES]] - clean
    assert np.nanstd(offsets, axis=0).max() < 1e-6
    assert np.isnan(offsets).any() == (maker == "Muse")


def test_unlabelled_channels_are_asked_for_once_and_remembered(later, profile):
    with Amplifier(microvolts(later), []) as amplifier:
        with pytest.raises(bci_app.BciError, match="name them with --channels"):
            next(bci_app.decisions(profile, amplifier.name))
        next(bci_app.decisions(profile, amplifier.name, channels=",".join(later.ch_names)))
        with connect(amplifier) as source:
            assert list(source.info.channels) == later.ch_names


def test_two_streams_of_one_name_and_a_spectrum_stream(later):
    samples = microvolts(later)
    with (
        Amplifier(samples, later.ch_names, source_id="first") as first,
        Amplifier(samples[:, :3], later.ch_names[:3], name=first.name),
        Amplifier(samples, [], 25) as spectrum,
    ):
        finder = finder_of(first.name, spectrum.name)
        until(lambda: len(finder.streams()) == 3)
        with pytest.raises(bci_app.BciError, match=r"2 streams are named.*'first'"):
            open_source(SourceSpec(first.name), finder=finder)
        with pytest.raises(bci_app.BciError, match="is not EEG: it has 25 samples a second"):
            open_source(SourceSpec(spectrum.name), finder=finder)
        with closing(open_source(SourceSpec("first"), finder=finder)) as source:
            assert len(source.info.channels) == 16


def test_an_own_cue_lands_on_the_sample_of_its_time(later):
    with Amplifier(microvolts(later), later.ch_names, speed=1) as amplifier, connect(amplifier) as source:
        source.mark("feet", until(lambda: amplifier.start_s) + 0.8)
        ((sample, text),) = read_seconds(source, 1)[1]
        late_s = pylsl.local_clock() - amplifier.start_s - 1
    assert text == "feet"
    assert sample == 200 or late_s > 0.3  # a busy computer's delay passes for a difference between clocks


def test_a_wrong_rate_gives_no_command_and_is_named(later, profile):
    reasons = []
    with Amplifier(microvolts(later), later.ch_names, speed=40, stamp=lambda stamps: stamps / 1.25) as amplifier:
        live = bci_app.decisions(profile, amplifier.name, on_event=lambda loop, _: reasons.append(loop.status.reason))
        for decision in live:
            assert decision.signal != "ok"
            if decision.time_s > 30:
                break
    assert any("states 250 Hz but has about 312 samples a second" in reason for reason in reasons)


@pytest.mark.parametrize("options", [{"stream": 3}, {"markers": ["cues"]}, {"channels": 8}, {"rename": [1, 2]}])
def test_wrong_types_get_a_sentence(options):
    with pytest.raises(bci_app.BciError, match="Expected"):
        SourceSpec(**options)
