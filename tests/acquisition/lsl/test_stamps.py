import numpy as np
import pytest
import pyxdf

from bci_app import BciError
from bci_app.acquisition.lsl.rate_check import RateCheck
from bci_app.acquisition.lsl.stamps import Bridge, GapFinder, mend, true_rate

COUNT = np.arange(12_000)
EXACT = 1000 + COUNT / 200


def mended(stamps, rate_hz=200):
    return mend("It", np.sin(2 * np.pi * stamps)[:, None], stamps, rate_hz)


def as_pushed(size, jitter_s, true_rate_hz=200):
    """liblsl stamps a push with the time of its sending, and counts back from there at the stated rate."""
    push = COUNT // size
    sent_s = (push + 1) * size / true_rate_hz + np.random.default_rng(0).uniform(0, jitter_s, len(COUNT))[push]
    return sent_s - (size - 1 - COUNT % size) / 200


SOUND = {
    "exact": EXACT,
    "rounded": EXACT.round(2),
    "shared by a burst": COUNT // 80 * 0.4,
    "jittery pushes": as_pushed(10, 0.2),
    "a push a second": as_pushed(200, 0.1),
    "a slightly wrong rate": COUNT / 194,
}


@pytest.mark.parametrize("kind", SOUND)
def test_bursts_and_jitter_are_not_losses(kind):
    result = mended(SOUND[kind])
    assert (result.gaps, result.bridged, len(result.samples)) == ([], 0, len(COUNT))
    assert true_rate(SOUND[kind]) == pytest.approx(194 if "wrong" in kind else 200, rel=0.01)


def test_a_dropout_is_a_gap_and_a_clock_set_back_is_not():
    assert mended(EXACT + 30 * (COUNT >= 700)).gaps == [700]
    assert true_rate(EXACT + 30 * (COUNT >= 700)) == pytest.approx(200)
    assert mended(EXACT - 50 * (COUNT >= 700)).gaps == []


def test_a_few_lost_samples_are_put_back_in_their_places():
    kept = ~np.isin(COUNT % 100, (50, 51, 52))
    result = mended(EXACT[kept])
    np.testing.assert_allclose(result.stamps, EXACT, atol=1e-9, rtol=0)
    np.testing.assert_allclose(result.samples[:, 0], np.sin(2 * np.pi * EXACT), atol=0.003)
    assert result.rows.tolist() == (np.cumsum(kept) - 1).tolist()
    assert (result.gaps, result.bridged, round(result.lost_share, 3)) == ([], 360, 0.03)
    assert true_rate(EXACT[kept]) == pytest.approx(200)


@pytest.mark.parametrize(
    ("stamps", "cause"),
    [
        (COUNT / 250, "states 200 Hz but has about 250 samples a second"),
        (as_pushed(20, 0.02, 250), "has about 250 samples a second"),
        (COUNT / 160, "only about 160 samples a second"),
        (EXACT[COUNT % 15 < 8], "47% of its samples are lost"),
        (EXACT[COUNT % 10 < 8], "20% of its samples are lost"),
    ],
)
def test_a_wrong_rate_or_many_small_losses_are_refused(stamps, cause):
    with pytest.raises(BciError, match=cause):
        mended(stamps)


def test_a_lossy_stretch_is_broken_up_and_the_rest_is_kept():
    lossy = (EXACT > 1020) & (EXACT < 1030) & (COUNT % 15 >= 8)
    result = mended(EXACT[~lossy])
    gaps_s = result.stamps[result.gaps] - 1000
    assert 20 < gaps_s[0] < 26 and 30 < gaps_s[-1] < 43
    assert np.diff(gaps_s).max() < 2


@pytest.mark.parametrize("seed", range(4))
def test_chunks_change_nothing(seed):
    rng = np.random.default_rng(seed)
    stamps = (EXACT + (COUNT > 900))[rng.random(len(COUNT)) > np.where(COUNT < 6000, 0.02, 0.3)]
    samples = rng.normal(size=(len(stamps), 2))
    starts = np.unique([0, *rng.integers(1, len(stamps), 300)])
    pieces = np.split(np.arange(len(stamps)), starts[1:])
    for kind in (GapFinder, RateCheck):
        find = kind(200)
        assert [piece[at] for piece in pieces for at in find(stamps[piece])] == kind(200)(stamps) != []
    bridge = Bridge(200)
    bridged = np.concatenate([bridge(samples[piece], stamps[piece])[0] for piece in pieces])
    np.testing.assert_array_equal(bridged, Bridge(200)(samples, stamps)[0])


@pytest.mark.parametrize(("name", "gaps"), [("B/run01", 0), ("A/day4-run1", 0), ("B/run14", 22)])
def test_a_real_wireless_amplifier_stays_usable(data, name, gaps):
    streams = pyxdf.load_xdf(data / "openbci-team" / f"{name}.xdf", dejitter_timestamps=False)[0]
    stamps = max((stream["time_stamps"] for stream in streams), key=len)
    assert len(mended(stamps, 125).gaps) == gaps
