import numpy as np
import pytest

from bci_app.models.stream.filtering import SignalChain

RATES = [100, 125, 160, 250, 256, 499.7, 1000, 2048]


def tone(hz, rate_hz):
    return np.sin(2 * np.pi * hz * np.arange(4 * rate_hz) / rate_hz)[:, None]


@pytest.mark.parametrize("rate_hz", RATES)
def test_chunk_size_changes_nothing_and_the_future_is_unseen(rate_hz):
    rng, chain = np.random.default_rng(0), SignalChain(rate_hz)
    signal = rng.normal(size=(3000, 3))
    pieces = [chain(piece)[1] for piece in np.split(signal, np.unique(rng.integers(1, 3000, size=200)))]
    np.testing.assert_allclose(np.concatenate(pieces), SignalChain(rate_hz)(signal)[1], atol=1e-10)


@pytest.mark.parametrize("rate_hz", RATES)
def test_every_rate_gives_the_same_band_and_drops_mains_and_offset(rate_hz):
    for hz in (10, 22):
        output = SignalChain(rate_hz)(tone(hz, rate_hz) + 187_500)[1][100:390]
        np.testing.assert_allclose(output, SignalChain(100)(tone(hz, 100))[1][100:390], atol=0.02)
        assert output.std() > 0.6
    for hz in (hz for hz in (1, 50, 60, 90) if hz < rate_hz / 2):
        assert SignalChain(rate_hz)(tone(hz, rate_hz))[1][200:].std() < 0.02
