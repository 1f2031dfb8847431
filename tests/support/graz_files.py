"""Writing one recording in each of 2a's three layouts."""

import struct
from dataclasses import dataclass

import numpy as np
from scipy.io import savemat

from bci_app.acquisition.channels import PRESETS
from bci_app.acquisition.files.graz import LABELS
from bci_app.calibration.protocol import Step

from .signals import microvolts, performed

_STEP_UV = 200 / 65535
_GDF_LABELS = [f"EEG-{name}" if name in ("Fz", "C3", "Cz", "C4", "Pz") else "EEG" for name in PRESETS["graz-2a"]]


@dataclass
class Run:
    signal: np.ndarray
    starts: np.ndarray
    labels: np.ndarray
    rejected: np.ndarray


def make_runs(labels, cue_samples, seed, eye_runs=3):
    """`labels` are 1 to 4, one row a run. The signal is rounded as the GDF files round it."""
    rng, runs = np.random.default_rng(seed), []
    for number, row in enumerate([[]] * eye_runs + list(labels)):
        cues, steps, at = np.array(cue_samples[: len(row)], int), [], 0
        for cue, label in zip(cues, row, strict=True):
            steps += [Step("rest", (cue - at) / 250), Step(LABELS[label - 1], 4)]
            at = cue + 1000
        eeg = microvolts(
            performed([*steps, Step("rest", 2 if len(row) else 8)], 100 * seed + number, channels=PRESETS["graz-2a"])
        )
        signal = np.column_stack([0.4 * eeg, rng.normal(0, 20, (len(eeg), 3))]).clip(-99, 99)
        signal = np.round((signal + 100) / _STEP_UV) * _STEP_UV - 100
        runs.append(Run(signal, cues - 500, np.array(row, int), np.arange(len(row)) % 7 == 3))
    return runs


def _continuous(runs, labelled):
    parts, events = [], []
    for run in runs:
        events.append((sum(map(len, parts)), 32766))
        parts += [np.full((100, 25), np.nan)] * bool(parts)
        offset = sum(map(len, parts))
        events += [(offset, 276)] * (not len(run.labels))
        for start, label, rejected in zip(run.starts + offset, run.labels, run.rejected, strict=True):
            events += [(start, 768), *[(start, 1023)] * int(rejected), (start + 500, 768 + label if labelled else 783)]
        parts.append(run.signal)
    return np.concatenate(parts), np.array(events)


def write_gdf(path, runs, labelled):
    signal, events = _continuous(runs, labelled)
    signal = np.nan_to_num(signal, nan=-100)
    head = bytearray(256)
    head[:8] = b"GDF 1.99"
    struct.pack_into("<H", head, 184, 26)
    struct.pack_into("<qIIH", head, 236, len(signal), 1, 250, 25)
    labels = b"".join(name.encode().ljust(16) for name in [*_GDF_LABELS, "EOG-left", "EOG-central", "EOG-right"])

    def each(kind, *values):
        return b"".join(np.full(25, value, kind).tobytes() for value in values)

    channels = labels + bytes(86 * 25) + each("<u2", 4275) + each("<f8", -100, 100, -32768, 32767) + bytes(68 * 25)
    channels += each("<f4", 100, 0.5, 50) + each("<i4", 1, 3) + bytes(32 * 25)
    table = b"\x03" + len(events).to_bytes(3, "little") + struct.pack("<f", 250)
    table += (events[:, 0] + 1).astype("<u4").tobytes() + events[:, 1].astype("<u2").tobytes()
    table += bytes(2 * len(events)) + np.full(len(events), 313, "<u4").tobytes()
    path.write_bytes(head + channels + (np.round((signal + 100) / _STEP_UV) - 32768).astype("<i2").tobytes() + table)


def write_npz(path, runs, labelled):
    signal, events = _continuous(runs, labelled)
    rejected = np.concatenate([run.rejected for run in runs])[:, None]
    np.savez(path, s=signal, etyp=events[:, 1:], epos=events[:, :1] + 1, edur=0 * events[:, :1], artifacts=rejected)


def write_mat(path, runs, labelled=True):
    cells = np.empty((1, len(runs)), object)
    for i, run in enumerate(runs):
        columns = {"trial": run.starts + 1, "y": run.labels.astype("u1"), "artifacts": run.rejected.astype("u1")}
        cells[0, i] = {"X": run.signal, "fs": 250, "classes": list(LABELS)} | {
            k: v[:, None] for k, v in columns.items()
        }
    savemat(path, {"data": cells})


def write_labels(path, labels):
    path.parent.mkdir(exist_ok=True)
    savemat(path, {"classlabel": np.ravel(labels)[:, None].astype("u1")})
    return path
