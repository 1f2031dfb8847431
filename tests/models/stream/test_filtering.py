import numpy as np
import pytest

from bci_app.models.stream.alignment import BLOCK_LENGTH, Aligner
from bci_app.models.stream.filtering import SignalChain

RATES = [100, 125, 160, 250, 256, 499.7, 1000, 2048]


def tone(hz, rate_hz):
    return np.sin(2 * np.pi * hz * np.arange(4 * rate_hz) / rate_hz)[:, None]


@pytest.mark.parametrize("rate_hz", RATES)
def test_chunk_size_changes_nothing_and_the_future_is_unseen(rate_hz):
    rng, chain = np.random.default_rng(0), SignalChain(rate_hz)
    signal = rng.normal(size=(3000, 3))
    pieces = [chain(piece) for piece in np.split(signal, np.sort(rng.integers(3000, size=200)))]
    np.testing.assert_allclose(np.concatenate(pieces), SignalChain(rate_hz)(signal), atol=1e-10)


@pytest.mark.parametrize("rate_hz", RATES)
def test_every_rate_gives_the_same_band_and_drops_mains_and_offset(rate_hz):
    for hz in (10, 22):
        output = SignalChain(rate_hz)(tone(hz, rate_hz) + 187_500)[100:390]
        np.testing.assert_allclose(output, SignalChain(100)(tone(hz, 100))[100:390], atol=0.02)
        assert output.std() > 0.6
    for hz in (hz for hz in (1, 50, 60, 90) if hz < rate_hz / 2):
        assert SignalChain(rate_hz)(tone(hz, rate_hz))[200:].std() < 0.02


def follow(aligner, signal):
    for block in signal.reshape(-1, BLOCK_LENGTH, signal.shape[1]):
        aligner.follow(block, np.zeros(block.shape, bool))
    return aligner


@pytest.mark.parametrize("gain", [1, 1e-6, 1e3])
def test_alignment_leaves_another_days_prior_within_30_seconds(gain):
    rng = np.random.default_rng(0)
    today, earlier = (np.eye(6) + 0.15 * rng.normal(size=(6, 6)) for _ in range(2))
    aligner = follow(Aligner(6, earlier.T @ earlier), gain * rng.normal(size=(30 * BLOCK_LENGTH, 6)) @ today)
    aligned = gain * today @ aligner.transform
    np.testing.assert_allclose(aligned.T @ aligned, np.eye(6), atol=0.25)


def test_a_burst_does_not_move_the_alignment():
    rng = np.random.default_rng(0)
    aligner = follow(Aligner(4), rng.normal(size=(40 * BLOCK_LENGTH, 4)))
    before = aligner.covariance
    np.testing.assert_allclose(
        follow(aligner, 50 * rng.normal(size=(15 * BLOCK_LENGTH, 4))).covariance, before, atol=0.03
    )
