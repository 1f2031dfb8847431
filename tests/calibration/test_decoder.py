import numpy as np
import pytest
from support.signals import decode, microvolts, performed

from bci_app.calibration.protocol import Step
from bci_app.models.stream.faults import Signal


@pytest.fixture(scope="module")
def holding(profile):
    """20 s of rest, then the left hand for 20 s."""
    return microvolts(performed([Step("rest", 20), Step("left_hand", 20)], 4, skill=1), profile.channels)


@pytest.mark.parametrize("seed", range(3))
def test_chunk_size_changes_nothing_even_with_faults(profile, holding, seed):
    samples = holding.copy()
    samples[3000:3400], samples[6000:7000, 3] = np.nan, 0
    whole = decode(profile, samples)
    pieces = decode(profile, samples, sizes=np.random.default_rng(seed).integers(0, 10 ** (seed + 1) // 3, 3000))
    np.testing.assert_allclose(pieces.probabilities, whole.probabilities, atol=1e-5)
    for name in ("times_s", "commands", "signals"):
        np.testing.assert_array_equal(getattr(pieces, name), getattr(whole, name))


@pytest.mark.parametrize("fault", ["zero", "rail", "nan", "inf", "noise", "whisper", "one flat"])
def test_a_bad_signal_stops_the_command_within_half_a_second(profile, holding, fault):
    samples, noise = holding.copy(), np.random.default_rng(0).normal(size=(1250, 16))
    bad = {
        "zero": 0,
        "rail": 187_500,
        "nan": np.nan,
        "inf": np.inf,
        "noise": 500 * noise,
        "whisper": samples[7499] + 1e-3 * noise,
    }
    if fault in bad:
        samples[7500:8750] = bad[fault]
    else:
        samples[7500:8750, [profile.channels.index(name) for name in ("C3", "C4", "FC4", "CP4", "C6")]] = 0
    decisions = decode(profile, samples)
    times = decisions.times_s
    assert decisions.commands[times < 30][-1] == 0
    during = (times >= 30.5) & (times < 35)
    assert (decisions.commands[during] == -1).all() and (decisions.signals[during] != Signal.OK).all()
    assert np.isfinite(decisions.probabilities).all() and decisions.commands[-1] == 0


@pytest.mark.parametrize("noise_uv", [0, 800])
def test_control_carries_on_without_a_minor_electrode(profile, holding, noise_uv):
    samples = holding.copy()
    samples[6000:, profile.channels.index("Oz")] = np.random.default_rng(0).normal(0, noise_uv, 4000)
    clean, mended = decode(profile, holding), decode(profile, samples)
    late = clean.times_s > 29
    assert (mended.signals[late] == Signal.OK).all() and (mended.commands[late] == 0).mean() > 0.9
    assert np.abs(mended.probabilities - clean.probabilities)[late].mean() < 0.03


def test_holding_a_command_for_a_minute_does_not_drag_the_decoder(profile):
    raw = performed([Step("rest", 40), Step("right_hand", 60), Step("rest", 30)], 5, skill=1)
    decisions = decode(profile, microvolts(raw, profile.channels))
    times = decisions.times_s
    assert (decisions.commands[(times > 85) & (times < 100)] == 1).mean() > 0.9
    assert (decisions.commands[times > 104] >= 0).mean() < 0.15


def test_doing_nothing_gives_hardly_a_command_even_as_contacts_drift(profile):
    samples = microvolts(performed([Step("rest", 600)], 6), profile.channels)
    gains = np.exp(np.linspace(0, 1, len(samples))[:, None] * np.random.default_rng(0).normal(0, 0.2, 16))
    commands = decode(profile, samples * gains).commands
    assert np.sum((commands[1:] >= 0) & (commands[:-1] < 0)) / 10 <= 4
