"""BCI Competition IV 2a: its .mat and .npz layouts, its label files, and the gaps between its runs."""

from pathlib import Path

import mne
import numpy as np
from numpy.typing import NDArray

from bci_app.acquisition.channels import PRESETS
from bci_app.acquisition.chunks import Samples
from bci_app.errors import RecordingError

LABELS = ("left_hand", "right_hand", "feet", "tongue")
GAP = "BAD_ACQ_SKIP"
_RATE_HZ, _GAP_SAMPLES, _CUE_DELAY_SAMPLES, _RAIL_VOLTS = 250.0, 100, 500, 99.9e-6
_CHANNELS = [*PRESETS["graz-2a"], "EOG-left", "EOG-central", "EOG-right"]
_NEW_RUN, _REJECTED, _FIRST_CUE = 32766, 1023, 769


def _variables(path: Path) -> dict[str, NDArray[np.generic]]:
    from scipy.io import loadmat

    return loadmat(path, simplify_cells=True)


def _raw(path: Path, microvolts: Samples, events: list[tuple[int, int]], rate_hz: float = _RATE_HZ) -> mne.io.BaseRaw:
    if microvolts.ndim != 2 or microvolts.shape[1] != len(_CHANNELS):
        raise RecordingError(f"{path.name} holds a signal of shape {microvolts.shape}, not 2a's 25 channels.")
    raw = mne.io.RawArray(microvolts.T * 1e-6, mne.create_info(_CHANNELS, rate_hz, "eeg"))
    return raw.set_annotations(mne.Annotations([at / rate_hz for at, _ in events], 0, [str(c) for _, c in events]))


def read_mat(path: Path) -> mne.io.BaseRaw:
    """Read BNCI's layout, putting back the gaps so that times agree with the official files."""
    variables = _variables(path)
    if "data" not in variables:
        if "classlabel" in variables:
            raise RecordingError(f"{path.name} holds labels and no signal; open the recording and give it as --labels.")
        raise RecordingError(f"{path.name} is not a BCI Competition IV 2a file: it has no variable named 'data'.")
    runs = np.atleast_1d(variables["data"])
    parts: list[Samples] = []
    events = []
    for run in runs:
        events.append((sum(map(len, parts)), _NEW_RUN))
        if parts:
            parts.append(np.full((_GAP_SAMPLES, run["X"].shape[1]), np.nan))
        starts = np.atleast_1d(run["trial"]).astype(int) - 1 + sum(map(len, parts))
        if len(starts):
            for start, label, bad in zip(starts, np.atleast_1d(run["y"]), np.atleast_1d(run["artifacts"]), strict=True):
                events += [(start, _REJECTED)] * bool(bad) + [(start + _CUE_DELAY_SAMPLES, _FIRST_CUE + int(label) - 1)]
        parts.append(run["X"])
    return _raw(path, np.concatenate(parts), events, float(runs[-1]["fs"]))


def read_npz(path: Path) -> mne.io.BaseRaw:
    with np.load(path) as arrays:
        if missing := {"s", "etyp", "epos"} - set(arrays):
            raise RecordingError(f"{path.name} is not a BCI Competition IV 2a file: it has no array '{min(missing)}'.")
        samples = arrays["epos"].ravel().astype(int) - 1  # GDF counts from 1
        return _raw(path, arrays["s"], list(zip(samples.clip(0), arrays["etyp"].ravel().astype(int), strict=True)))


def read_labels(path: Path) -> list[str]:
    """Read an official label file, or the labels inside a BNCI file."""
    variables = _variables(path)
    if "classlabel" in variables:
        numbers = np.ravel(variables["classlabel"])
    elif "data" in variables:
        numbers = np.concatenate([np.ravel(run["y"]) for run in np.atleast_1d(variables["data"])])
    else:
        raise RecordingError(f"{path.name} is not a label file: it has no variable named 'classlabel'.")
    if not np.isin(numbers, (1, 2, 3, 4)).all():
        raise RecordingError(f"{path.name} holds labels other than 1 to 4.")
    return [LABELS[int(number) - 1] for number in numbers]


def find_labels(recording: Path) -> Path | None:
    """Return the label file of the same name, in a true_labels folder or beside the recording."""
    name = recording.with_suffix(".mat").name
    places = [recording.parent / "true_labels", recording.parent.parent / "true_labels", recording.parent]
    return next((place / name for place in places if (place / name).is_file() and place / name != recording), None)


def run_gaps(raw: mne.io.BaseRaw) -> list[tuple[int, int]]:
    """Return the start and end of the missing samples at each new run. MNE shows them as the rail value."""
    gaps = []
    for onset in raw.annotations.onset[raw.annotations.description == str(_NEW_RUN)]:
        at = min(round((onset - raw.first_time) * raw.info["sfreq"]), raw.n_times - 1)
        start = max(0, at - _GAP_SAMPLES)
        nearby = raw.get_data("eeg", start, min(at + _GAP_SAMPLES + 1, raw.n_times))
        railed = (np.abs(nearby) > _RAIL_VOLTS) & (np.ptp(nearby, axis=0) < 1e-8)
        missing = np.flatnonzero((railed | np.isnan(nearby)).all(axis=0)) + start
        if len(missing):
            gaps.append((int(missing[0]), int(missing[-1]) + 1))
        elif at > 0:
            gaps.append((at, at))
    return gaps
