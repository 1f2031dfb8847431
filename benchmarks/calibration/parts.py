"""One part of the benchmark, and running it so that it can resume."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import mne
from tqdm import tqdm

from bci_app.offline.evaluation.cache import ResultCache, Work, decoder_stamp, fingerprint

from .data import CACHE

SCORES = CACHE / "scores"


@dataclass(frozen=True)
class Part:
    """Something to measure, in jobs whose rows are kept.

    Attributes
    ----------
    name : str
        What the command line calls it.
    work : callable
        A module's function that takes one job's arguments and returns a list of dictionaries.
    jobs : sequence of tuple
    report : callable, optional
        Turns all the rows into Markdown, for a page of its own. Without one, the rows are
        `splits.result_row`'s, and join the accuracy tables.
    version : int, optional
        For peers: their rows are kept until this changes. Other rows are kept until our decoder does.
    """

    name: str
    work: Callable
    jobs: Sequence[tuple]
    report: Callable | None = None
    version: int | None = None

    def run(self, workers):
        """Do the jobs that are missing or out of date, and return every job's rows."""
        stamp = our_stamp() if self.version is None else f"version {self.version}"
        pieces = [Work("-".join(map(str, job)), stamp, partial(_quietly, self.work, job)) for job in self.jobs]
        cache = ResultCache((CACHE if self.report else SCORES) / self.name)
        with tqdm(desc=self.name, total=1.0, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", mininterval=10) as bar:
            results = cache.run(pieces, workers, lambda done: bar.update(done - bar.n))
        return [row for rows in results for row in rows]


def our_stamp():
    """Return a text that changes with our decoder, the benchmark's code and its base models."""
    code = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    return fingerprint((decoder_stamp(), code), sorted(CACHE.glob("base-*.safetensors")))


def _quietly(work, job):
    with warnings.catch_warnings(action="ignore"), mne.use_log_level("error"):
        return work(*job)
