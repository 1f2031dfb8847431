"""Figures of the EEG itself: power over time and frequency, and r² over the scalp."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from mne.viz import plot_topomap

from bci_app.acquisition.channels import scalp_positions
from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.markers import REST, class_in_words
from bci_app.calibration.paradigm import Paradigm
from bci_app.offline.cued_signal import BANDS_HZ, FREQUENCIES_HZ, PowerOverTime, signed_r_squared
from bci_app.offline.report_plots import literal

# Blue is less power and red is more, as is usual for desynchronisation.
_COLOURS = "RdBu_r"
# A scale that followed weaker values would paint noise in full colour.
_SMALLEST_R_SQUARED_SCALE = 0.2
# Above this many electrodes, their names would hide the map.
_MOST_NAMED = 8


def time_frequency_plot(power: PowerOverTime, channels: Sequence[str], paradigm: Paradigm) -> Figure:
    """Draw a row for each class, and a column for each channel."""
    figure = Figure((1.5 + 2.2 * len(channels), 0.7 + 1.9 * len(power.changes)), layout="constrained")
    grid = figure.subplots(len(power.changes), len(channels), sharex=True, sharey=True, squeeze=False)
    extent = (power.times_s[0], power.times_s[-1], FREQUENCIES_HZ[0] - 0.5, FREQUENCIES_HZ[-1] + 0.5)
    for row, (name, changes) in zip(grid, power.changes.items(), strict=True):
        row[0].set_ylabel(f"{literal(paradigm.task(name).title)} (n = {power.counts[name]})\nFrequency (Hz)")
        for axes, change in zip(row, changes, strict=True):
            image = axes.imshow(change, _COLOURS, vmin=-1, vmax=1, origin="lower", aspect="auto", extent=extent)
            for time_s in (0, paradigm.timing.imagery_s):
                axes.axvline(time_s, color="black", linewidth=0.8, linestyle="--")
    for top, bottom, channel in zip(grid[0], grid[-1], channels, strict=True):
        top.set_title(channel)
        bottom.set_xlabel("Seconds after the cue")
    figure.colorbar(image, ax=grid, label="Change in power", format=PercentFormatter(1), extend="max", aspect=30)
    return figure


def contrasts(powers: dict[str, Samples]) -> dict[tuple[str, str], Samples]:
    """Return (bands, channels) of signed r² for each class against rest, and for the classes against each other."""
    classes = [label for label in powers if label != REST]
    pairs = [(name, REST) for name in classes if REST in powers]
    if len(classes) == 2:
        pairs.append((classes[0], classes[1]))
    found = {(first, second): signed_r_squared(powers[first], powers[second]) for first, second in pairs}
    if len(classes) > 2 and REST not in powers:
        for name in classes:
            others = np.concatenate([powers[other] for other in classes if other != name])
            found[name, "the others"] = signed_r_squared(powers[name], others)
    return found


def r_squared_plot(r_squared: dict[tuple[str, str], Samples], channels: Sequence[str], paradigm: Paradigm) -> Figure:
    """Draw a row of heads for each band, and a column for each of the `contrasts`."""
    figure = Figure((1.4 + 2.1 * len(r_squared), 4.6), layout="constrained")
    grid = figure.subplots(len(BANDS_HZ), len(r_squared), squeeze=False)
    is_sparse = len(channels) <= _MOST_NAMED
    places = scalp_positions(channels)
    limit = max(_SMALLEST_R_SQUARED_SCALE, np.abs(list(r_squared.values())).max())
    for column, ((first, second), bands) in zip(grid.T, r_squared.items(), strict=True):
        for axes, values in zip(column, bands, strict=True):
            image, _ = plot_topomap(
                values,
                places,
                sphere=1.0,
                extrapolate="head",
                border=0,  # the colour fades where there is no electrode
                image_interp="linear" if is_sparse else "cubic",  # cubic overshoots between distant electrodes
                contours=0,
                cmap=_COLOURS,
                vlim=(-limit, limit),
                axes=axes,
                show=False,
            )
            if is_sparse:
                for name, place in zip(channels, places, strict=True):
                    axes.annotate(name, place, (0, 3), textcoords="offset points", ha="center", size="x-small")
        column[0].set_title(literal(f"{paradigm.task(first).title}\nagainst {class_in_words(second)}"), size="medium")
    for row, (band, (low, high)) in zip(grid, BANDS_HZ.items(), strict=True):
        row[0].set_ylabel(f"{band}, {low} to {high} Hz")
    figure.colorbar(image, ax=grid, label="Signed r²", shrink=0.8)
    return figure
