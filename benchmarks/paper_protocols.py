"""The HN paper's three protocols on the real EEG at hand. Other options go to `bci-app evaluate`.

Usage: BCI_APP_TEST_DATA=DIR python -m benchmarks.paper_protocols {2b,physionet} [--seeds 3 --epochs 1600 …]
"""

import sys

import pandas as pd

from bci_app.acquisition.files.recording import Recording
from bci_app.cli import main

from .calibration.data import CACHE, files, graz_day
from .calibration.tables import lead


def graz_files():
    CACHE.mkdir(parents=True, exist_ok=True)
    for person in range(1, 10):
        for day in range(1, 6):
            if not (path := CACHE / f"B0{person}0{day}{'TE'[day > 3]}_raw.fif").exists():
                Recording(graz_day(person, day)).raw.save(path, verbose="error")
            yield path


if __name__ == "__main__":
    name, *options = sys.argv[1:]
    if name == "2b":
        inputs = [*graz_files()]
    else:
        inputs = [path for (person, run), path in files().items() if person <= 23 and run in (4, 8, 12)] + [
            "--montage",
            "graz-2a",
        ]
    if main(["evaluate", *map(str, inputs), "--protocol", "paper", "--out", str(CACHE / name), *options]) == 0:
        results = pd.read_csv(CACHE / name / "results.csv").query("recipe == 'paper'")
        for key, arm in results.groupby(["protocol", "batch_size"], sort=False):
            scores = arm.groupby(["norm", "person"]).accuracy.mean()
            print(*key, "HN against BN:", lead(scores["hn"], scores["bn"]))
