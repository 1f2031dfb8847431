import numpy as np
import pytest
import scipy
from support.signals import HANDS, decode, during, microvolts, performed

import bci_app
from bci_app.acquisition.chunks import Chunk
from bci_app.calibration.decoder import Decoder
from bci_app.calibration.protocol import Step
from bci_app.control.controller import Controller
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


def off_scalp(kind, shape, rng):
    time_s = np.arange(shape[0])[:, None] / 250
    white = rng.normal(size=shape)
    return {
        "3 µV": 3 * white,
        "10 µV": 10 * white,
        "hum": 10 * white + 80 * np.sin(2 * np.pi * 50 * time_s) + 40 * np.sin(2 * np.pi * 60 * time_s),
        "pink": scipy.signal.lfilter([3], [1, -0.9], white, axis=0),
        "the same on every channel": 10 * white[:, :1] + 0.1 * white,
    }[kind]


@pytest.mark.parametrize("kind", ["3 µV", "10 µV", "hum", "pink", "the same on every channel"])
@pytest.mark.parametrize("scalp_s", [0, 19.5])
def test_with_the_cap_off_there_is_no_command_and_nothing_is_learned(profile, holding, kind, scalp_s):
    on = holding[: round(scalp_s * 250)]
    decoder, controller = Decoder(profile, 250), Controller(profile)
    controller.decide(decoder.push(Chunk(on)))
    before = decoder.aligner.covariance
    decisions = controller.decide(decoder.push(Chunk(off_scalp(kind, (15_000, 16), np.random.default_rng(0)))))
    late = decisions.times_s > scalp_s + 2
    assert (decisions.commands[late] == -1).all() and (decisions.signals[late] == Signal.OFF_SCALP).all()
    np.testing.assert_allclose(decoder.aligner.covariance, before, atol=0.02 * before.max())


def test_control_comes_back_with_the_cap(profile, holding):
    samples = np.concatenate([off_scalp("10 µV", (5000, 16), np.random.default_rng(0)), holding])
    decisions = decode(profile, samples)
    assert (decisions.signals[decisions.times_s > 25] == Signal.OK).all() and decisions.commands[-1] == 0


def test_rest_has_the_same_intent_however_much_is_imagined(profile):
    def intent_at_rest(steps):
        raw = performed([Step("rest", 12), *steps], 7)
        decisions = decode(profile, microvolts(raw, profile.channels))
        busy = np.convolve(during(raw, *HANDS), np.ones(750))[(decisions.times_s * 250).astype(int)] > 0
        return decisions.intents[~busy & (decisions.times_s > 90)].mean()

    busy = intent_at_rest([Step(label, 4) for name in HANDS * 10 for label in (name, "rest")])
    idle = intent_at_rest([Step("rest", 160)])
    assert idle < 0.15 and abs(idle - busy) < 0.1


def test_halving_the_gain_gives_no_run_of_commands(profile):
    samples = microvolts(performed([Step("rest", 150)], 8), profile.channels)
    samples[15_000:] /= 2
    decisions = decode(profile, samples)
    after = decisions.times_s > 60
    assert decisions.starts[after].sum() <= 5 and (decisions.commands[after] >= 0).mean() < 0.1


def test_intent_is_blind_to_the_back_of_the_head(profile):
    read = profile.network.kernel[:, :, profile.network.weights[0][:, -1] != 0]
    unread = {name for name, kernel in zip(profile.channels, read.transpose(1, 0, 2), strict=True) if not kernel.any()}
    assert unread == {"Pz", "Oz"}


@pytest.mark.parametrize("run", ["01", "02"])
def test_real_unbroken_rest_stays_near_the_chosen_rate(data, run):
    files = [data / "eegmmidb" / f"S042R{number}.edf" for number in ("04", "08", run)]
    commands = bci_app.replay(files[2], bci_app.calibrate(files[:2], channels="motor-8")).commands
    assert commands.rest_minutes > 0.8 and commands.false_per_minute <= 6
