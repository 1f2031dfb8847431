"""Senders with each bad habit, read every 50 ms of made-up time."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest

from bci_app.acquisition.chunks import Chunk
from bci_app.acquisition.health import Health
from bci_app.acquisition.intake import Intake
from bci_app.acquisition.simulator import SimulatedPerson

RATE_HZ = 128
START_S = 1000.0
COUNT = np.arange(40 * RATE_HZ)
TAKEN_S = COUNT / RATE_HZ


@dataclass
class Read:
    time_s: float
    health: Health
    chunk: Chunk | None
    true_age_s: float


@cache
def eeg():
    return SimulatedPerson(channels=["C3", "Cz", "C4"], rate_hz=RATE_HZ).record(len(COUNT))


def reads(sent_s, taken_s=TAKEN_S, stamping="when taken", samples=None, markers=(), clock_s=START_S):
    samples = eeg() if samples is None else samples
    intake = Intake("It", RATE_HZ, START_S)
    for marker in markers:
        intake.add_marker(*marker)
    done = 0
    result = []
    for time_s in np.arange(0.05, sent_s[-1] + 0.05, 0.05):
        new = np.arange(done, np.searchsorted(sent_s, time_s, "right"))
        done += len(new)
        stamps = {
            "when taken": taken_s[new],
            "when sent": sent_s[new] - (done - 1 - new) / RATE_HZ,
            "by counting": new / RATE_HZ,
        }[stamping]
        intake.push(samples[new], clock_s + stamps, START_S + time_s)
        while True:
            chunk = intake.pop()
            result.append(Read(time_s, intake.health(START_S + time_s), chunk, time_s - taken_s[max(done - 1, 0)]))
            if not intake.has_chunk:
                break
    return result


def during(all_reads, start_s, stop_s=np.inf):
    return [read for read in all_reads if start_s <= read.time_s < stop_s]


def is_wholly_fresh(read):
    return not read.health.problem and (not read.chunk or len(read.chunk.samples) / RATE_HZ <= read.health.fresh_s)


@pytest.mark.parametrize("clock_s", [START_S, 1.7e9])
@pytest.mark.parametrize("stamping", ["when taken", "when sent", "by counting"])
@pytest.mark.parametrize("drain", [1.25, 4])
def test_samples_are_late_until_a_stalled_sender_has_caught_up(drain, stamping, clock_s):
    sent_s = np.where(TAKEN_S < 10, TAKEN_S, np.maximum(TAKEN_S, 14 + (TAKEN_S - 10) / drain))
    result = reads(sent_s, stamping=stamping, clock_s=clock_s)
    assert max(read.true_age_s for read in result if read.health.fresh_s and not read.health.starting) < 1
    assert "too late" in during(result, 14.5)[0].health.problem
    assert not any(read.health.fault for read in result)
    assert all(map(is_wholly_fresh, during(result, 31)))


def test_a_sender_that_stays_behind_is_late_even_if_it_was_so_from_the_start():
    for sent_s, taken_s in ((TAKEN_S + 3 * (TAKEN_S > 10), TAKEN_S), (TAKEN_S, TAKEN_S - 4)):
        assert not any(read.health.fresh_s for read in during(reads(sent_s, taken_s), 11))


@pytest.mark.parametrize("stamping", ["when taken", "when sent"])
def test_after_a_real_loss_the_samples_are_soon_fresh_again(stamping):
    taken_s = TAKEN_S + 2 * (TAKEN_S >= 10)
    result = reads(taken_s, taken_s, stamping)
    assert [round(read.time_s) for read in result if read.chunk and read.chunk.after_gap] == [12]
    assert all(map(is_wholly_fresh, during(result, 15.5)))


def test_a_clock_that_is_set_back_or_drifts_makes_nothing_late():
    for taken_s in (TAKEN_S - 5 * (TAKEN_S > 10), TAKEN_S * 0.98):
        assert all(map(is_wholly_fresh, during(reads(TAKEN_S, taken_s), 2)))


@pytest.mark.parametrize("cadence_s", [0.1, 0.4, 0.5, 1.0])
def test_a_slow_sender_is_followed_and_a_missed_push_is_noticed_within_half_a_second(cadence_s):
    sent_s = (TAKEN_S // cadence_s + 1) * cadence_s
    result = reads(np.where(sent_s > 20.01, sent_s + 3, sent_s), stamping="when sent")
    assert not any(read.health.is_stalled for read in during(result, 0, 20 + cadence_s))
    assert all(map(is_wholly_fresh, during(result, 5, 20 + cadence_s)))
    assert all(read.health.is_stalled for read in during(result, 20.5 + cadence_s, 23))
    note = during(result, 19)[0].health.delay_note
    assert f"every {cadence_s:.1f} s" in note if cadence_s > 0.2 else not note


def test_two_stalls_do_not_make_a_cadence():
    sent_s = np.where((TAKEN_S // 1 == 10) | (TAKEN_S // 1 == 12), TAKEN_S // 1 + 1, TAKEN_S)
    assert max(read.health.patience_s for read in during(reads(sent_s), 5)) < 0.45


@pytest.mark.parametrize("stamping", ["when taken", "when sent", "by counting"])
def test_160_hz_declared_as_128_is_named_before_control_has_settled(stamping):
    result = during(reads(COUNT / 160, COUNT / 160, stamping), 9)
    assert all("states 128 Hz but has about 160 samples" in read.health.problem for read in result)
    assert not any(read.health.fresh_s for read in result)
    assert np.diff([read.time_s for read in result if read.chunk and read.chunk.after_gap]).max() < 1


def test_many_small_losses_are_named_and_a_few_are_bridged():
    taken_s = (COUNT + COUNT // 8 * 7) / RATE_HZ
    assert all("47% of its samples are lost" in read.health.problem for read in during(reads(taken_s, taken_s), 10))
    taken_s = (COUNT + COUNT // 100 * 2) / RATE_HZ
    result = reads(taken_s, taken_s)
    assert all(map(is_wholly_fresh, during(result, 2)))
    assert sum(len(read.chunk.samples) for read in result if read.chunk) == round(taken_s[-1] * RATE_HZ) + 1


@pytest.mark.parametrize("unit_uv", [1, 1e6, 1e-3])
@pytest.mark.parametrize("noise_uv", [800, 30_000])
@pytest.mark.parametrize("noise_s", [3, 20])
def test_loud_noise_at_connection_does_not_lock_the_unit(unit_uv, noise_uv, noise_s):
    noise = np.random.default_rng(0).normal(0, noise_uv, eeg().shape) * (noise_s > TAKEN_S)[:, None]
    chunks = [read.chunk for read in reads(TAKEN_S, samples=(eeg() + noise) / unit_uv) if read.chunk]
    # Short noise is waited out. After long noise the unit is corrected, and the signal starts afresh.
    starts = np.cumsum([0, *(len(chunk.samples) for chunk in chunks)])
    start = max((at for at, chunk in zip(starts, chunks, strict=False) if chunk.after_gap), default=0)
    assert start == 0 if noise_s == 3 else start < 22.1 * RATE_HZ
    np.testing.assert_allclose(np.concatenate([chunk.samples for chunk in chunks])[start:], (eeg() + noise)[start:])


@pytest.mark.parametrize("clock_s", [START_S, 1.7e9])
def test_markers_land_on_their_sample_whatever_the_clock_and_however_late_the_signal(clock_s):
    sent_s = np.where((TAKEN_S > 10) & (TAKEN_S < 14), 14, TAKEN_S)
    markers = [("own", START_S + 12), ("stamped", START_S + 13, clock_s + 13)]
    result = reads(sent_s, markers=markers, clock_s=clock_s)
    placed = {marker.text: marker.sample for read in result if read.chunk for marker in read.chunk.markers}
    assert placed == {"own": pytest.approx(12 * RATE_HZ, abs=1), "stamped": 13 * RATE_HZ}
    assert not result[-1].health.marker_note

    result = reads(sent_s, markers=[("foreign", START_S + 12, 5e5)], clock_s=clock_s)
    (marker,) = [marker for read in result if read.chunk for marker in read.chunk.markers]
    assert marker.sample == pytest.approx(12 * RATE_HZ, abs=1)
    assert "another clock" in result[-1].health.marker_note
