"""Opening any supported file as an MNE recording with standard names, volts and named cues."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mne
import numpy as np

from bci_app.acquisition.channels import eeg_channels
from bci_app.acquisition.chunks import check_limits
from bci_app.acquisition.files import graz
from bci_app.acquisition.files.cues import annotate_cues
from bci_app.acquisition.files.options import ReadingOptions
from bci_app.acquisition.markers import Events
from bci_app.acquisition.units import microvolts_per_unit
from bci_app.errors import BciError, RecordingError

FilePath = str | os.PathLike[str]
_MNE_SUFFIXES = (".gdf", ".edf", ".bdf", ".fif", ".gz", ".vhdr", ".set")
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
SUFFIXES = (*_MNE_SUFFIXES, ".xdf", ".mat", ".npz", *_TABLE_SUFFIXES)


def read_recording(
    source: FilePath | mne.io.BaseRaw,
    labels: FilePath | None = None,
    events: Events | None = None,
    **options: Any,
) -> mne.io.BaseRaw:
    """Return a recording in volts, with standard channel names and one annotation per cue, named for its class.

    `labels` is a 2a label file or an events table, and `events` maps markers to classes.
    `rate_hz` and `channels` supply what a file does not say. A `Raw` is copied, not changed.
    """
    chosen = ReadingOptions.of(events=events, **options)
    path = None if isinstance(source, mne.io.BaseRaw) else Path(source)
    name = name_of(source)
    with reading(name):
        raw = _open(path, chosen.rate_hz) if path else source.copy()  # type: ignore[union-attr]
        check_limits(name, len(raw.ch_names), raw.info["sfreq"], raw.n_times)
        if raw.n_times == 0:
            raise RecordingError(f"{name} has a header but no samples; the recording was probably aborted.")
        raw.get_data(start=raw.n_times - 1)
        _name_channels(raw, name, chosen)
        _convert_to_volts(raw)
    if labels is None and path and "783" in raw.annotations.description:
        labels = graz.find_labels(path)
    with reading(name if labels is None else Path(labels).name):
        annotate_cues(raw, name, chosen, None if labels is None else _existing(Path(labels)))
    return raw


def find_recordings(paths: Sequence[FilePath]) -> list[Path]:
    """Return the named files, and the recordings inside the named folders."""
    files = []
    for path in map(Path, paths):
        if not path.is_dir():
            files.append(_existing(path))
        elif found := [file for file in path.rglob("*") if _is_recording(file)]:
            files += found
        else:
            raise RecordingError(f"{path} holds no recordings.")
    return sorted(set(files), key=lambda file: (file.name, file))


def _is_recording(file: Path) -> bool:
    label_file = file.suffix == ".mat" and file.stat().st_size < 10_000
    return file.suffix.lower() in SUFFIXES and file.suffix.lower() not in (*_TABLE_SUFFIXES, ".gz") and not label_file


def name_of(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return Path(source).name
    file = next(iter(getattr(source, "filenames", ())), None)
    return Path(file).name if file else "The recording"


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Keep the libraries quiet, and turn whatever they raise on a bad file into one sentence."""
    with mne.use_log_level("error"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            yield
        except BciError:
            raise
        except Exception as error:  # the readers raise nearly every built-in type on damaged files
            detail = (str(error).strip().splitlines() or [type(error).__name__])[0].split(". ")[0].rstrip(".")[:160]
            raise RecordingError(f"{name} is damaged, cut short or not what its name says ({detail}).") from error


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise RecordingError(f"{path} is a folder; name a file in it." if path.is_dir() else f"{path} does not exist.")
    if not os.access(path, os.R_OK):
        raise RecordingError(f"You have no permission to read {path}.")
    if path.stat().st_size == 0:
        raise RecordingError(f"{path.name} is empty.")
    return path


def _open(path: Path, rate_hz: float | None) -> mne.io.BaseRaw:
    suffix = _existing(path).suffix.lower()
    if suffix in (".eeg", ".vmrk"):
        return _open(path.with_suffix(".vhdr"), rate_hz)
    if suffix in _TABLE_SUFFIXES:
        from bci_app.acquisition.files.table_signals import read_signal

        return read_signal(path, rate_hz)
    if suffix == ".xdf":
        from bci_app.acquisition.files.xdf import read_xdf

        return read_xdf(path)
    if suffix in (".mat", ".npz"):
        return graz.read_mat(path) if suffix == ".mat" else graz.read_npz(path)
    if suffix not in _MNE_SUFFIXES:
        raise RecordingError(f"{path.name} is not a recording that can be opened; use {', '.join(SUFFIXES)}.")
    if path.name.startswith("sub-") and path.stem.endswith("_eeg") and _in_bids_dataset(path):
        import mne_bids

        return mne_bids.read_raw_bids(mne_bids.get_bids_path_from_fname(path.absolute()))
    if suffix in (".edf", ".bdf"):
        _refuse_if_truncated(path)
    return mne.io.read_raw(path)


def _in_bids_dataset(path: Path) -> bool:
    return any((folder / "dataset_description.json").is_file() for folder in path.absolute().parents[2:4])


def _refuse_if_truncated(path: Path) -> None:
    # MNE only warns, and the missing trials would go unnoticed.
    with mne.use_log_level("warning"), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with mne.utils.catch_logging():
            raw = mne.io.read_raw(path)
    if any("does not match the file size" in str(warning.message) for warning in caught):
        with path.open("rb") as file:
            header = file.read(256)
        promised_s = int(header[236:244]) * float(header[244:252])
        if promised_s > raw.duration:
            raise RecordingError(f"{path.name} is cut short: it holds {raw.duration:.0f} of its {promised_s:.0f} s.")


def _name_channels(raw: mne.io.BaseRaw, name: str, options: ReadingOptions) -> None:
    kinds = raw.get_channel_types()
    stated = ["eeg" if kind == "eeg" else "misc" for kind in kinds]
    eeg = eeg_channels(raw.ch_names, stated, options.channels, rename=options.rename_channels, source=name)
    if not eeg:
        raise RecordingError(f"{name} has no EEG channels, only {', '.join(raw.ch_names[:8])}.")
    types, names = {}, {}
    for i, label in enumerate(raw.ch_names):
        names[label] = eeg.get(i) or (f"{label} (unused)" if label in eeg.values() else label)
        if i in eeg or kinds[i] == "eeg":
            types[label] = "eeg" if i in eeg else "eog" if "eog" in label.lower() else "misc"
    raw.set_channel_types(types, on_unit_change="ignore")
    raw.rename_channels(names)


def _convert_to_volts(raw: mne.io.BaseRaw) -> None:
    rate_hz = raw.info["sfreq"]
    step = round(10 * rate_hz)
    stretches = (raw.get_data("eeg", at, min(at + step, raw.n_times)).T * 1e6 for at in range(0, raw.n_times, step))
    factor = next((factor for samples in stretches if (factor := microvolts_per_unit(samples, rate_hz))), 1.0)
    if factor != 1:
        picks = mne.pick_types(raw.info, eeg=True, eog=True, exclude=())
        raw.load_data().apply_function(lambda samples: np.multiply(samples, factor), picks, channel_wise=False)
