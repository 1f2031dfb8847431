"""Live calibrations that were interrupted before they became a profile."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from bci_app.home import write_atomically


@dataclass(frozen=True)
class Unfinished:
    """A live calibration that has not been saved as a profile. Its recordings hold all its trials.

    Attributes
    ----------
    classes : list of str
    recordings : list of str
        The names of its recordings, oldest first. The first identifies it.
    adding : bool
        Whether it adds trials to a profile.
    add_to : str or None
        That profile's name, if it is not the current one.
    search : bool
        Whether it searches for the classes that work.
    paradigm : dict or None
        The user's own paradigm, as `Paradigm.as_json` gives it.
    """

    classes: list[str]
    recordings: list[str]
    adding: bool
    add_to: str | None = None
    search: bool = False
    paradigm: dict[str, Any] | None = None


class UnfinishedFiles:
    """The interrupted calibrations in one person's folder. Each has a file, so that none displaces another."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def newest(self) -> Unfinished | None:
        """Return the one that was last worked on, if any."""
        return max(self._stored().values(), key=lambda each: each.recordings[-1], default=None)

    def remember(self, unfinished: Unfinished) -> None:
        """Store one, in place of its earlier state."""
        write_atomically(self._path_of(unfinished), json.dumps(asdict(unfinished)).encode())

    def forget(self, unfinished: Unfinished) -> None:
        """Remove one. Its recordings stay."""
        if unfinished.recordings:
            self._path_of(unfinished).unlink(missing_ok=True)

    def _stored(self) -> dict[Path, Unfinished]:
        stored = {}
        for path in self._folder.glob("unfinished*.json"):
            with suppress(OSError, ValueError, TypeError):  # its recordings can still be calibrated on as files
                stored[path] = Unfinished(**json.loads(path.read_bytes()))
        return {path: each for path, each in stored.items() if each.recordings}

    def _path_of(self, unfinished: Unfinished) -> Path:
        first = unfinished.recordings[0]
        known = (path for path, each in self._stored().items() if each.recordings[0] == first)
        return next(known, self._folder / f"unfinished-{Path(first).stem}.json")
