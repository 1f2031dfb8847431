"""Recordings as a BIDS data set."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from bci_app.acquisition.files.formats import is_macos_twin, reading
from bci_app.acquisition.files.opening import read_recording
from bci_app.errors import OutputError, RecordingError


def export_bids(
    recordings: Sequence[Path], root: Path, subject: str, progress: Callable[[float], None] = lambda done: None
) -> int:
    """Write each recording that holds samples as a run, and return how many there were.

    Parameters
    ----------
    recordings : sequence of Path
        The program's own recordings.
    root : Path
        The data set's folder, which may hold other subjects.
    subject : str
        Letters and digits.
    progress : callable
        Called with the share done, 0 to 1.
    """
    import mne_bids

    if not (subject.isascii() and subject.isalnum()):
        raise OutputError(f"A BIDS subject is named with letters and digits only, not '{subject}'.")
    if root.is_file():
        raise OutputError(f"{root} is a file; give a folder for the BIDS data set.")
    if (root / f"sub-{subject}").exists():
        raise OutputError(f"{root} already holds sub-{subject}; choose another subject or folder.")
    recordings = [path for path in recordings if not is_macos_twin(path) and path.with_suffix(".eeg").stat().st_size]
    if not recordings:
        raise RecordingError("There are no recordings to export.")
    for run, path in enumerate(recordings, 1):
        progress((run - 1) / len(recordings))
        raw = read_recording(path)
        # A recording is named DATE_TIME_PURPOSE_TOKEN.
        purpose = re.search(r"_([a-z]+)_[0-9a-f]+$", path.stem)
        task = purpose[1] if purpose else "calibration"
        target = mne_bids.BIDSPath(subject=subject, task=task, run=run, datatype="eeg", root=root)
        with reading(path.name):
            try:
                mne_bids.write_raw_bids(raw, target, format="BrainVision", allow_preload=True)
            except OSError as error:
                raise OutputError(f"Cannot write in {root}: {error.strerror}.") from error
    return len(recordings)
