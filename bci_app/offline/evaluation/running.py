"""Running jobs through joblib, here or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed, parallel_config

from bci_app.errors import BciError
from bci_app.offline.evaluation.cache import ResultCache, Work, decoder_stamp, fingerprint
from bci_app.offline.evaluation.jobs import Job
from bci_app.offline.evaluation.recipes import base_path, score, train_base


@contextmanager
def _backend(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)
    except ImportError as error:
        raise BciError('A scheduler needs Dask; in the project\'s folder, run pip install ".[dask]".') from error
    except (OSError, ValueError) as error:
        raise BciError(f"No Dask scheduler answers at {scheduler}.") from error
    with client, parallel_config("dask"):
        yield


def run_all(
    jobs: Sequence[Job], folder: Path, workers: int, scheduler: str | None, progress: Callable[[float], None]
) -> pd.DataFrame:
    """Return a row for each job, computing only those that are missing or out of date.

    Parameters
    ----------
    jobs : sequence of Job
    folder : Path
        Results and base models are kept in its subfolder ``parts``.
    workers : int
        Parallel processes; -1 is one for each core.
    scheduler : str or None
        The address of a Dask scheduler to run on.
    progress : callable
        Gets the share that is done.
    """
    parts = folder.resolve() / "parts"
    cache = ResultCache(parts)
    pieces = [_work(job, parts) for job in jobs]
    pending = [job for job, work in zip(jobs, pieces, strict=True) if not cache.is_done(work)]
    bases = {path: job for job in pending if (path := base_path(job, parts)) and not path.exists()}
    with _backend(scheduler):
        Parallel(workers)(delayed(train_base)(job, path) for path, job in bases.items())
        return pd.DataFrame(cache.run(pieces, workers, progress))


def _work(job: Job, parts: Path) -> Work:
    files = [file for person in (job.person, *job.teachers) for file in person.files_and_companions()]
    return Work(fingerprint(job), fingerprint(decoder_stamp(), files), partial(score, job, parts))
