"""The HN paper's three protocols on the real EEG at hand. Other options go to `bci-app evaluate`.

Usage: BCI_APP_TEST_DATA=DIR python -m benchmarks.paper_protocols {2b,physionet} [--seeds 3 --epochs 1600 …]
"""

import sys

from bci_app.acquisition.files.recording import Recording
from bci_app.cli import main

from .calibration.data import CACHE, GRAZ_PEOPLE, files, graz_day

# The last of PhysioNet's people in an unbroken row who have all three runs on 64 channels.
_LAST_PERSON = 23


def graz_files():
    """Yield 2b's days as files named as Graz names them, writing those that are missing."""
    CACHE.mkdir(parents=True, exist_ok=True)
    for person in GRAZ_PEOPLE:
        for day in range(1, 6):
            purpose = "T" if day <= 3 else "E"
            path = CACHE / f"B0{person}0{day}{purpose}_raw.fif"
            if not path.exists():
                Recording(graz_day(person, day)).raw.save(path, verbose="error")
            yield path


if __name__ == "__main__":
    name, *options = sys.argv[1:] or [""]
    if name == "2b":
        inputs = list(graz_files())
    elif name == "physionet":
        inputs = [path for (person, run), path in files().items() if person <= _LAST_PERSON and run in (4, 8, 12)]
        options += ["--montage", "graz-2a"]
    else:
        sys.exit(__doc__)
    sys.exit(main(["evaluate", *map(str, inputs), "--protocol", "paper", "--out", str(CACHE / name), *options]))
