"""EEG kept as arrays in a .mat or .npz file, as one stretch or as separate trials."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bci_app.acquisition.channels import PRESETS
from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.files import bnci, graz
from bci_app.acquisition.files.contents import ChoiceError, Contents, Mark
from bci_app.acquisition.files.marker_sources import column_markers
from bci_app.acquisition.files.options import ReadingOptions
from bci_app.acquisition.files.variable_roles import Roles
from bci_app.acquisition.files.variables import Variables, describe, flatten, load_nested
from bci_app.acquisition.lsl.stamps import true_rate
from bci_app.acquisition.markers import UNKNOWN, MarkerMeanings
from bci_app.errors import RecordingError

# The Berlin group's files, such as those of BCI Competitions III and IV, count in tenths of a microvolt.
_BERLIN_STEP_UV = 0.1
# No trial starts this many seconds before its cue, so an earlier time is in milliseconds, as EEGLAB's are.
_LONGEST_LEAD_S = 20


def read_arrays(path: Path, options: ReadingOptions) -> Contents:
    """Read a .mat or .npz file, in a known layout or by the user's `variables`."""
    nested = load_nested(path)
    if not options.variables:
        if bnci.holds_runs(nested):
            return bnci.read_runs(path.name, nested, options)
        if set(nested) >= graz.NPZ_ARRAYS:
            return graz.read_npz(path.name, nested)
        if set(nested) == {"classlabel"}:
            raise RecordingError(f"{path.name} holds labels and no signal; open the recording and give it as --labels.")
    variables = flatten(nested)
    roles = Roles(path.name, variables, options.variables or {})
    signal = variables[roles.name_of("signal")]
    if signal.dtype.kind not in "iuf" or signal.ndim not in (1, 2, 3):
        raise roles.ask(f"holds no EEG in {roles.name_of('signal')}")
    if signal.dtype.kind == "i" and roles.name_of("signal") == "cnt":
        signal = signal * _BERLIN_STEP_UV
    rate_hz = options.rate_hz or _rate(path.name, roles, variables)
    read = _read_trials if signal.ndim == 3 else _read_stretch
    contents = read(path, np.asarray(signal, float), rate_hz, roles, options)
    contents.variables = list(variables)
    return contents


def _rate(name: str, roles: Roles, variables: Variables) -> float:
    stated = roles["rate"]
    if stated is not None and stated.dtype.kind in "iuf" and np.ptp(stated) == 0:
        return float(stated.flat[0])
    times = roles["times"]
    if times is not None and times.ndim == 1 and (rate_hz := true_rate(times.astype(float))) and rate_hz > 1:
        return round(rate_hz, 1)
    raise ChoiceError(
        f"{name} does not state its sampling rate; give it with --rate, in Hz, or name it with --variables rate=NAME, "
        f"from {describe(variables)}.",
        "rate_hz",
    )


def _read_stretch(path: Path, signal: Samples, rate_hz: float, roles: Roles, options: ReadingOptions) -> Contents:
    samples = signal.reshape(len(signal), -1)
    if samples.shape[1] > samples.shape[0]:
        samples = samples.T
    labels = roles["labels"]
    onsets = roles["onsets"]
    if onsets is None and labels is not None and labels.shape == samples.shape[1:] and len(labels) > 3:
        raise roles.ask("has one label for each row of a flat signal, but trials need an array with three axes")
    contents = Contents.of_samples(path.name, samples, _channel_labels(path, roles, samples.shape[1]), rate_hz)
    meaning = options.meanings([path.name])
    if labels is None:
        if roles.has_unused_lists and not options.variables:
            contents.without_cues = roles.ask("does not say where its cues are", "labels=NAME,onsets=NAME")
        return contents

    if onsets is None and labels.shape == (len(samples),):
        markers = column_markers(labels, "", rate_hz, meaning)
        onsets_s: Samples = np.array([row / rate_hz for row, _ in markers])
        labels = np.array([text for _, text in markers])
    else:
        if onsets is None and labels.ndim == 2 and labels.shape[1] in (2, 3):
            onsets = labels[:, 0]
            # OpenViBE's rows are (time, code, duration), and MNE's are (sample, 0, code).
            labels = labels[:, 1 if labels[:, 1].any() else -1]
        if onsets is None or onsets.shape != labels.shape or onsets.ndim > 1 or onsets.dtype.kind not in "iuf":
            raise roles.ask(f"needs one onset for each label in {roles.name_of('labels')}", "labels=NAME,onsets=NAME")
        onsets_s = _in_seconds(np.atleast_1d(onsets), contents, counts_from=int(path.suffix.lower() == ".mat"))
    texts = _label_texts(path, np.atleast_1d(labels), roles, meaning)
    contents.marker_sources[roles.name_of("labels")] = [*map(Mark, onsets_s.tolist(), texts, strict=True)]
    return contents


def _in_seconds(onsets: Samples, contents: Contents, counts_from: int) -> Samples:
    """Onsets that would fit as seconds are seconds: as sample numbers, all would fall in the first hundredth."""
    if onsets.max() < contents.raw.duration:
        return onsets.astype(float)
    if onsets.max() > contents.raw.n_times:
        raise RecordingError(f"The onset {onsets.max():g} lies beyond the signal's {contents.raw.n_times} samples.")
    return (onsets.astype(float) - counts_from).clip(0) / contents.raw.info["sfreq"]


def _read_trials(path: Path, signal: Samples, rate_hz: float, roles: Roles, options: ReadingOptions) -> Contents:
    labels = roles["labels"]
    if labels is None:
        raise roles.ask("holds separate trials, but does not say their labels")
    if labels.ndim == 2 and labels.dtype.kind != "U" and (labels.sum(axis=1) == 1).all():
        # One column for each class.
        labels = labels.argmax(axis=1)
    # The longest axis, apart from the trials', is time.
    trial_axes = [axis for axis in range(3) if (signal.shape[axis],) == labels.shape]
    if not trial_axes:
        raise roles.ask(f"has not one label in {roles.name_of('labels')} for each trial in {roles.name_of('signal')}")
    if len(trial_axes) > 1 and signal.shape[2] == len(labels):
        raise RecordingError(
            f"{path.name} has as many trials as channels, so their axes cannot be told apart; "
            "save the signal as trials x channels x samples."
        )
    trials = np.moveaxis(signal, trial_axes[0], 0)
    if trials.shape[2] > trials.shape[1]:
        trials = trials.transpose(0, 2, 1)
    samples = trials.reshape(-1, trials.shape[2])
    contents = Contents.of_samples(path.name, samples, _channel_labels(path, roles, samples.shape[1]), rate_hz)
    times = roles["times"]
    first_s = 0.0 if times is None else float(times.flat[0])
    if first_s < -_LONGEST_LEAD_S:
        first_s /= 1000
    texts = _label_texts(path, labels, roles, options.meanings([path.name]))
    contents.add_trials(roles.name_of("labels"), texts, first_s)
    return contents


def _is_from_2a(path: Path) -> bool:
    return bool(re.search(r"(?<![a-z])A0[1-9][TE](?![a-z])", path.stem, re.IGNORECASE))


def _channel_labels(path: Path, roles: Roles, count: int) -> list[str]:
    names = roles["channels"]
    if names is not None and names.dtype.kind == "U":
        if names.size != count:
            raise roles.ask(f"has {names.size} names in {roles.name_of('channels')} for {count} channels")
        return [str(name).strip() for name in np.atleast_1d(names)]
    if _is_from_2a(path) and count in (len(PRESETS["graz-2a"]), len(graz.CHANNELS)):
        return list(graz.CHANNELS[:count])
    return [""] * count


def _label_texts(path: Path, labels: NDArray[Any], roles: Roles, meaning: MarkerMeanings) -> list[str]:
    """Return labels as markers. Numbers become the file's own class names, unless the user maps them."""
    if labels.dtype.kind == "U":
        return [str(label).strip() for label in labels]
    codes = np.unique(labels[np.isfinite(labels)]).tolist()
    stated = roles["class names"]
    names = [] if stated is None or stated.dtype.kind != "U" else [str(name).strip() for name in np.atleast_1d(stated)]
    if not names and _is_from_2a(path) and 0 not in codes:
        names = list(graz.LABELS)
    if len(codes) == len(names):
        named = dict(zip(codes, names, strict=True))
    elif set(codes) <= set(range(1, len(names) + 1)):
        named = dict(enumerate(names, 1))
    else:
        named = {}
    texts = {code: f"{code:g}" if meaning.maps(f"{code:g}") else named.get(code, f"{code:g}") for code in codes}
    # A competition's test trials have NaN for a label.
    return [texts.get(label, UNKNOWN) for label in labels.tolist()]
