import numpy as np
import pytest
from scipy.signal import welch

from bci_app.acquisition.simulator import SimulatedPerson
from bci_app.acquisition.sources import SourceSpec, open_source

MOTOR = ["C3", "C4", "Cz", "C5", "C6"]


def mu_power(imagining, skill=1, seed=0):
    person = SimulatedPerson(skill, seed, MOTOR)
    person.imagining = imagining
    return welch(person.record(7500).T, 250, nperseg=250)[1][:, 9:13].sum(axis=1)


@pytest.mark.parametrize("seed", range(3))
def test_the_samples_do_not_depend_on_the_chunks(seed):
    whole = SimulatedPerson(seed=seed)
    pieces = SimulatedPerson(seed=seed)
    rng = np.random.default_rng(seed)
    for label in ("rest", "left_hand", "singing"):
        whole.imagining = pieces.imagining = label
        sizes = np.diff([0, *np.sort(rng.integers(0, 2000, 40)), 2000])
        np.testing.assert_allclose(np.concatenate([pieces.record(n) for n in sizes]), whole.record(2000), atol=1e-9)


@pytest.mark.parametrize(
    ("label", "weakest"), [("left_hand", "C4"), ("right_hand", "C3"), ("feet", "Cz"), ("tongue", "C5 C6")]
)
def test_a_movement_weakens_the_rhythm_over_its_area(label, weakest):
    ratios = mu_power(label) / mu_power("rest")
    assert MOTOR[ratios.argmin()] in weakest.split()
    assert ratios.min() < 0.7
    np.testing.assert_allclose(mu_power(label, skill=0), mu_power("rest", skill=0))


def test_a_users_own_classes_differ_from_each_other_but_not_between_sittings():
    def pattern(label, seed):
        return mu_power(label, seed=seed) / mu_power("pause", seed=seed)

    assert pattern("singing", 0).min() < 0.7
    assert np.abs(pattern("singing", 0) - pattern("subtraction", 0)).max() > 0.3
    np.testing.assert_allclose(pattern("singing", 0), pattern("singing", 1), atol=0.15)


def test_the_source_runs_on_the_given_clock_and_follows_cues_but_not_notes():
    now_s = [0.0]
    source = open_source(SourceSpec(speed=2), clock=lambda: now_s[0], sleep=lambda _: None)
    assert source.read(0.05) is None
    source.mark("singing", 0)
    source.mark("bci-app:asleep", 0)
    now_s[0] = 0.1
    chunk = source.read(0.05)
    assert chunk.samples.shape == (50, 16)
    assert [marker.text for marker in chunk.markers] == ["singing", "bci-app:asleep"]
    assert source.person.imagining == "singing"
    now_s[0] = 60
    assert len(source.read(0.05).samples) / 250 <= source.health().fresh_s
