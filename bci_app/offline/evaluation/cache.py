"""Running work in parallel, and keeping each result as it arrives, so that a long run can resume."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from bci_app.home import write_atomically

# What our decoder's scores depend on.
_DECODER_PACKAGES = ("acquisition", "assets", "calibration", "control", "models", "offline")


@dataclass(frozen=True)
class Work:
    """One piece of work whose result is kept.

    Attributes
    ----------
    name : str
        Says which piece it is, and names its file.
    stamp : str
        Says what the result depends on. A result kept under another stamp is computed again.
    compute : callable
        Takes no arguments, can be pickled, and returns something that JSON can hold.
    """

    name: str
    stamp: str
    compute: Callable[[], Any]


class ResultCache:
    """A folder with one JSON file for each finished piece of work.

    Parameters
    ----------
    folder : Path
        Made when the first result arrives.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def is_done(self, work: Work) -> bool:
        """Return whether this work's result is kept under its present stamp."""
        path = self._path(work.name)
        return path.exists() and json.loads(path.read_bytes()).get("stamp") == work.stamp

    def run(
        self, pieces: Sequence[Work], workers: int = 1, progress: Callable[[float], None] = lambda done: None
    ) -> list[Any]:
        """Compute what is missing, and return every piece's result in order.

        Parameters
        ----------
        pieces : sequence of Work
        workers : int
            Parallel processes, as joblib counts them: -1 is one for each core.
        progress : callable
            Gets the share of the missing work that is done.
        """
        pending = [work for work in pieces if not self.is_done(work)]
        parallel = Parallel(workers, return_as="generator_unordered", batch_size=1)
        finished = parallel(delayed(_computed)(work) for work in pending)
        for count, (name, content) in enumerate(finished, 1):
            write_atomically(self._path(name), content)
            progress(count / len(pending))
        return [json.loads(self._path(work.name).read_bytes())["result"] for work in pieces]

    def kept(self) -> list[tuple[str, Any]]:
        """Return the stamp and the result of everything in the folder."""
        entries = [json.loads(path.read_bytes()) for path in sorted(self._folder.glob("*.json"))]
        return [(entry["stamp"], entry["result"]) for entry in entries]

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.json"


def _computed(work: Work) -> tuple[str, bytes]:
    entry = {"stamp": work.stamp, "result": work.compute()}
    return work.name, json.dumps(entry, default=lambda array: array.tolist()).encode()


def fingerprint(description: object, files: Iterable[Path] = ()) -> str:
    """Return a short text that changes with `description`, and whenever one of the files is rewritten."""
    versions = [(file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr((description, versions)).encode()).hexdigest()[:20]


@cache
def decoder_stamp() -> str:
    """Return a short text that changes with our decoder's code and with the shipped base model."""
    digest = hashlib.sha256()
    for package in _DECODER_PACKAGES:
        folder = Path(str(resources.files(f"bci_app.{package}")))
        for file in sorted([*folder.rglob("*.py"), *folder.glob("*.safetensors")]):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:20]
