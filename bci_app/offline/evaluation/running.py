"""Running jobs through joblib, here or on a Dask cluster, and keeping each result as it arrives."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed, parallel_config

from bci_app.errors import BciError
from bci_app.home import write_atomically
from bci_app.offline.evaluation.jobs import Job, base_path, fingerprint, run_job, train_base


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


def _keyed(job: Job, folder: Path, path: Path) -> tuple[Path, dict[str, object]]:
    return path, run_job(job, folder)


def run_all(
    jobs: Sequence[Job], folder: Path, workers: int, scheduler: str | None, progress: Callable[[float], None]
) -> pd.DataFrame:
    folder, version = folder.resolve() / "parts", metadata.version("bci-app")
    paths = [
        folder / f"{fingerprint((version, replace(job, teachers=())), (job.person, *job.teachers))}.json"
        for job in jobs
    ]
    pending = [(job, path) for job, path in zip(jobs, paths, strict=True) if not path.exists()]
    bases = {path: job for job, _ in pending if (path := base_path(job, folder)) and not path.exists()}
    with _backend(scheduler):
        Parallel(workers)(delayed(train_base)(job, path) for path, job in bases.items())
        results = Parallel(workers, return_as="generator_unordered", batch_size=1)(
            delayed(_keyed)(job, folder, path) for job, path in pending
        )
        for done, (path, row) in enumerate(results, 1):
            write_atomically(path, json.dumps(row).encode())
            progress(done / len(pending))
    return pd.DataFrame([json.loads(path.read_bytes()) for path in paths])
