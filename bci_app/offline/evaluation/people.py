"""Whose files are whose, how they split into earlier and later, and where public ones come from."""

import glob
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from bci_app.acquisition.files.recording import person_of
from bci_app.errors import BciError, RecordingError


@dataclass(frozen=True)
class Person:
    """One person's recordings.

    Attributes
    ----------
    name : str
    days : tuple of tuple of Path
        Each day's files, in the order of recording.
    """

    name: str
    days: tuple[tuple[Path, ...], ...]

    @property
    def files(self) -> tuple[Path, ...]:
        """Every day's files."""
        return tuple(file for day in self.days for file in day)

    @property
    def training_files(self) -> tuple[Path, ...]:
        """The files that are not kept for a test across days."""
        return self.across_days()[0] if len(self.days) > 1 else self.files

    def files_and_companions(self) -> list[Path]:
        """Return the recordings, and the files beside them that can hold their samples, markers or labels."""
        found = set()
        for file in self.files:
            pattern = glob.escape(file.stem.removesuffix("_eeg")) + "[._]*"
            found |= {file, *file.parent.glob(pattern), *file.parent.glob(f"true_labels/{pattern}")}
        return sorted(found)

    def within_a_day(self) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
        """The first day's last run is tested. A single file is given twice, and is split in time."""
        runs = self.days[0]
        return runs[:-1] or runs, runs[-1:]

    def across_days(self) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
        """Graz's E files are tested, or else the last day."""
        if len(self.days) < 2:
            raise BciError(f"{self.name} was recorded on one day only, so there is no score across days.")
        later = tuple(file for file in self.files if re.match(r"[AB]\d+E", file.name, re.IGNORECASE))
        later = later if 0 < len(later) < len(self.files) else self.days[-1]
        return tuple(file for file in self.files if file not in later), later


def _day_of(file: Path) -> tuple[bool, str]:
    """A key that sorts days: Graz's T files before its E files, then the day's or the BIDS session's number."""
    if graz := re.match(r"[AB]\d\d(\d*)([TE])", file.name, re.IGNORECASE):
        return graz[2].upper() == "E", graz[1]
    session = re.search(r"_ses-([^_]+)", file.name)
    return False, _numbers_padded(session[1]) if session else ""


def _numbers_padded(name: str) -> str:
    """Make run-10 sort after run-9."""
    return re.sub(r"\d+", lambda number: number[0].zfill(8), name.lower())


def group_by_person(files: Sequence[Path]) -> list[Person]:
    """Sort files into people and days by their names, such as ``S077R04``, ``A01T`` or ``sub-01_ses-2``."""
    for name, count in Counter(file.stem.lower() for file in files).items():
        if count > 1:
            raise BciError(f"Two files are named {name}, so one recording could be both trained and tested on.")
    ordered = sorted(
        (file.absolute() for file in files),
        key=lambda file: (person_of(file.name), _day_of(file), _numbers_padded(file.name)),
    )
    return [
        Person(name, tuple(tuple(day) for _, day in groupby(own, _day_of)))
        for name, own in groupby(ordered, lambda file: person_of(file.name))
    ]


def download(dataset: str, numbers: Sequence[int]) -> list[Path]:
    """Fetch PhysioNet's imagined left and right runs through MNE, or 2a through MOABB, unless cached."""
    try:
        if dataset == "physionet":
            from mne.datasets import eegbci

            paths = eegbci.load_data(numbers or range(1, 110), [4, 8, 12], update_path=False, verbose="error")
            return [Path(path) for path in paths]
        from moabb.datasets import BNCI2014_001

        return [Path(file) for number in numbers or range(1, 10) for file in BNCI2014_001().data_path(number)]
    except ImportError as error:
        raise BciError('Downloading 2a needs MOABB; in the project\'s folder, run pip install ".[moabb]".') from error
    except (OSError, ValueError) as error:
        raise RecordingError(f"Cannot download {dataset}: {str(error).splitlines()[0][:160]}.") from error
