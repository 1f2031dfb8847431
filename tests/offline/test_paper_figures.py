import mne
import numpy as np
import pytest
from scipy import stats

import bci_app
from bci_app.offline.cued_signal import FREQUENCIES_HZ, signed_r_squared

CHANNELS = ["Fz", "C3", "Cz", "C4", "Pz"]


def known_raw(rate_hz=250):
    """A 10 Hz rhythm everywhere, whose amplitude each hand halves on the opposite side. Pz is dead."""
    times_s = np.arange(100 * rate_hz) / rate_hz
    labels = ["left_hand", "right_hand"] * 6
    onsets_s = 4 + 8 * np.arange(12)
    amplitudes = np.full((5, len(times_s)), 20.0)
    for label, onset_s in zip(labels, onsets_s, strict=True):
        amplitudes[3 if label == "left_hand" else 1, (times_s >= onset_s) & (times_s < onset_s + 4)] = 10
    signal = amplitudes * np.sin(20 * np.pi * times_s) + np.random.default_rng(0).normal(size=amplitudes.shape)
    signal[4] = 0
    raw = mne.io.RawArray(1e-6 * signal, mne.create_info(CHANNELS, rate_hz, "eeg"))
    return raw.set_annotations(mne.Annotations(onsets_s, 0, labels))


def test_half_the_amplitude_is_a_quarter_of_the_power_at_the_right_place_and_time():
    figure = bci_app.Figures(recordings=[known_raw(), known_raw(160)]).time_frequency()
    assert [axes.get_title() for axes in figure.axes[:3]] == ["C3", "Cz", "C4"]
    assert figure.axes[0].get_ylabel().startswith("Left hand (n = 12)")
    images = [axes.images[0] for axes in figure.axes[:6]]
    at_10_hz = np.array([image.get_array()[FREQUENCIES_HZ == 10][0] for image in images])
    times_s = np.linspace(*images[0].get_extent()[:2], at_10_hz.shape[1])
    during = at_10_hz[:, (times_s > 0.3) & (times_s < 3.7)]
    np.testing.assert_allclose(during.T - [0, 0, -0.75, -0.75, 0, 0], 0, atol=0.03)
    np.testing.assert_allclose(at_10_hz[:, (times_s < -0.3) | (times_s > 4.3)], 0, atol=0.03)


def test_r_squared_is_the_squared_correlation_with_the_group():
    values = np.random.default_rng(0).normal(size=12) - (np.arange(12) < 5)
    correlation = stats.pearsonr(values, np.arange(12) < 5).statistic
    assert signed_r_squared(values[:5], values[5:]) == pytest.approx(-(correlation**2))


def test_the_scalp_map_is_blue_on_the_opposite_side():
    left, right, _ = bci_app.Figures(recordings=known_raw()).r_squared().axes[:3]
    assert left.get_title() == "Left hand\nagainst rest"
    assert [text.get_text() for text in left.texts] == CHANNELS[:4]
    for axes, side in ((left, 1), (right, -1)):
        painted = np.ma.masked_invalid(axes.images[0].get_array())
        _, column = np.unravel_index(painted.argmin(), painted.shape)
        assert side * np.linspace(*axes.images[0].get_extent()[:2], painted.shape[1])[column] > 0.2
        assert painted.min() < -0.7


def test_saving_replaces_only_its_own_figures(later, profile, tmp_path):
    result = bci_app.replay(later, profile)
    figures = bci_app.Figures(result)
    cells = [int(text.get_text()) for text in figures.confusion().axes[0].texts]
    assert cells == result.all_trials.confusion.ravel().tolist()
    assert [path.name for path in figures.save(tmp_path)] == ["map.svg", "confusion.svg", "kappa.svg"]
    figures.save(tmp_path)
    (tmp_path / "kappa.pdf").write_bytes(b"%PDF-1.4 a thesis")
    with pytest.raises(bci_app.BciError, match="left as it is"):
        figures.save(tmp_path, "pdf")
    assert [path.name for path in tmp_path.glob("*.pdf")] == ["kappa.pdf"]


def test_what_a_figure_lacks_is_named():
    with pytest.raises(bci_app.BciError, match="recordings="):
        bci_app.Figures("S077R12.edf")
    figures = bci_app.Figures(recordings=known_raw().pick(["Fz", "Pz"]))
    for draw, cause in ((figures.map, "replay"), (figures.time_frequency, "C3"), (figures.r_squared, "3 or more")):
        with pytest.raises(bci_app.BciError, match=cause):
            draw()
