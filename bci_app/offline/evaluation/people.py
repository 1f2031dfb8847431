"""Whose files are whose, how they split into earlier and later, and where public ones come from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from bci_app.acquisition.files.recording import person_of
from bci_app.errors import BciError, RecordingError


@dataclass(frozen=True)
class Person:
    name: str
    days: tuple[tuple[Path, ...], ...]

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(file for day in self.days for file in day)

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


def _day_of(file: Path) -> tuple[int, str]:
    if graz := re.match(r"[AB]\d\d(\d*)([TE])", file.name, re.IGNORECASE):
        return int(graz[2].upper() == "E"), graz[1]
    return 0, session[1].zfill(8) if (session := re.search(r"_ses-([^_]+)", file.name)) else ""


def group_by_person(files: Sequence[Path]) -> list[Person]:
    if twice := [name for name, same in groupby(sorted(file.stem for file in files)) if len(list(same)) > 1]:
        raise BciError(f"Two files are named {twice[0]}, so one recording could be both trained and tested on.")
    ordered = sorted(
        (file.resolve() for file in files), key=lambda file: (person_of(file.name), _day_of(file), file.name)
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

            return [
                *map(Path, eegbci.load_data(numbers or range(1, 110), [4, 8, 12], update_path=False, verbose="error"))
            ]
        from moabb.datasets import BNCI2014_001

        return [Path(file) for number in numbers or range(1, 10) for file in BNCI2014_001().data_path(number)]
    except ImportError as error:
        raise BciError('Downloading 2a needs MOABB; in the project\'s folder, run pip install ".[moabb]".') from error
    except (OSError, ValueError) as error:
        raise RecordingError(f"Cannot download {dataset}: {str(error).splitlines()[0][:160]}.") from error
