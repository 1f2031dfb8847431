"""Marker streams and trigger channels, over real LSL."""

from contextlib import closing

import numpy as np
import pylsl
import pytest
from support.signals import microvolts
from support.streams import Amplifier, finder_of, read_seconds, unique_name

from bci_app import BciError
from bci_app.acquisition.sources import SourceSpec, open_source

NAMES = ["C3", "Cz", "C4"]
START_S = 1.7e9


def marker_outlet(name, labels=("",), rate_hz=0, kind="Markers", form="float32"):
    info = pylsl.StreamInfo(name, kind, len(labels), rate_hz, form, name)
    channels = info.desc().append_child("channels")
    for label in labels:
        channels.append_child("channel").append_child_value("label", label)
    return pylsl.StreamOutlet(info)


def open_with(amplifier, others=(), markers=None):
    finder = finder_of(amplifier.name, *others)
    return closing(open_source(SourceSpec(amplifier.name, markers=markers), finder=finder))


def first_markers(source, count):
    markers = []
    while len(markers) < count:
        markers += read_seconds(source, 0.1)[1]
    return markers


@pytest.mark.parametrize(
    ("labels", "rate_hz", "kind", "channel", "rows"),
    [
        ([""], 250, "EEG", "", [[0], [2], [0], [0]]),  # the OpenBCI GUI
        (["MarkerTime", "MarkerValue", "CurrentTime"], 0, "Markers", "", [None, [5e8, 2, 5e8]]),  # Emotiv
        (["trial", "side"], 0, "Markers", "/side", [None, [7, 2]]),
    ],
)
def test_marker_streams_of_any_shape(later, labels, rate_hz, kind, channel, rows):
    name = unique_name()
    outlet = marker_outlet(name, labels, rate_hz, kind)
    with (
        Amplifier(microvolts(later, NAMES), NAMES, start_s=START_S) as amplifier,
        open_with(amplifier, [name], name + channel) as source,
    ):
        for sample, row in enumerate(rows, 999):
            if row:
                outlet.push_sample(row, START_S + sample / 250)
        assert first_markers(source, 1) == [(1000, "2")]
        assert source.info.has_markers


def test_a_stream_named_after_the_amplifier_is_found_and_a_bad_marker_costs_no_other(later):
    serial = unique_name()
    outlet = marker_outlet(f"actiCHampMarkers-{serial}", form="string")
    with (
        Amplifier(microvolts(later, NAMES), NAMES, name=f"actiCHamp-{serial}", start_s=START_S) as amplifier,
        open_with(amplifier, [f"actiCHampMarkers-{serial}"]) as source,
    ):
        outlet.push_sample([b"\xff"], START_S + 3)
        outlet.push_sample(["left"], START_S + 4)
        assert first_markers(source, 1) == [(1000, "left")]


def test_a_trigger_channel_gives_cues_when_chosen_and_several_candidates_are_listed(later):
    trigger = np.full(later.n_times, 0x900000)  # BioSemi's status bits
    trigger[1000:1010] += 2
    samples = np.column_stack([trigger, microvolts(later, NAMES)])
    name = unique_name()
    outlet = marker_outlet(name)
    with Amplifier(samples, ["Trig1", *NAMES], running=False) as amplifier:
        finder = finder_of(amplifier.name, name)
        with closing(open_source(SourceSpec(amplifier.name), finder=finder)) as source:
            assert not source.info.has_markers
            assert source.info.marker_choices == (name, "Trig1")
        for markers in ("*", "absent"):
            with pytest.raises(BciError, match=f"from '{name}' or 'Trig1'"):
                open_source(SourceSpec(amplifier.name, markers=markers), finder=finder)
        with open_with(amplifier, markers="*") as source:
            amplifier.running.set()
            assert source.info.channels == tuple(NAMES)
            assert first_markers(source, 1) == [(1000, "2")]
    assert not outlet.have_consumers()
