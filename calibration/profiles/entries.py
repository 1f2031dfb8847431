"""How a stored profile appears in a list."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from bci_app.calibration.fingerprints import KnownSignal
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.profile_file import Outline, read_outline
from bci_app.errors import ProfileError
from bci_app.models.stream.filtering import Samples


@dataclass(frozen=True)
class Entry:
    """One line in a list of profiles.

    Attributes
    ----------
    user : str
    verdict : str
        The latest sitting's, or what is wrong with a file that cannot be opened.
    created : str
        In ISO 8601, or empty if there is no profile to describe.
    classes : tuple of str
    trial_count : int
        The trials that `accuracy` rests on.
    accuracy : float or None
    simulated : bool
    name : str
        What to call it in order to choose it, such as ``profile-0002``.
    current : bool
        Whether it is the one in use.
    """

    user: str
    verdict: str
    created: str = ""
    classes: tuple[str, ...] = ()
    trial_count: int = 0
    accuracy: float | None = None
    simulated: bool = False
    name: str = ""
    current: bool = False

    @classmethod
    def of(cls, user: str, path: Path, current: bool) -> Entry:
        """Describe a profile's file. There may be hundreds, so only the current one is checked all through."""
        try:
            profile = (None if current else _outline(path)) or Profile.load(path)
        except (ProfileError, OSError) as error:
            return cls(user, str(error), name=path.stem, current=current)
        return cls(
            user=user,
            verdict=profile.assessment.verdict,
            created=profile.created,
            classes=profile.classes,
            trial_count=profile.assessment.score.count,
            accuracy=profile.assessment.score.accuracy,
            simulated=profile.simulated,
            name=path.stem,
            current=current,
        )

    def __str__(self) -> str:
        if not self.created:
            return f"{self.user}: {self.verdict}"
        score = "no trials" if self.accuracy is None else f"{self.accuracy:.0%} of {self.trial_count} trials"
        who = f"{self.user} (simulated)" if self.simulated else self.user
        return f"{who}: {self.created}, {', '.join(self.classes)}, {score}, {self.verdict}"


def without_repeats(entries: Mapping[Path, Entry]) -> list[Entry]:
    """Return those that have trials. Of several that were scored on the same signal, only the first of the longest."""
    scored = [path for path, entry in entries.items() if entry.trial_count]
    scored.sort(key=lambda path: (-entries[path].trial_count, entries[path].created))
    kept: dict[tuple[str, int, float | None], Entry] = {}
    first_trials: list[Samples] = []
    for path in scored:
        if outline := _outline(path):
            if first_trials and KnownSignal(*first_trials).holds(outline.first_trial):
                continue
            first_trials.append(outline.first_trial)
        # Version 1 has no fingerprints, but a copy of a profile keeps its time and its score.
        entry = entries[path]
        kept.setdefault((entry.created, entry.trial_count, entry.accuracy), entry)
    return list(kept.values())


def _outline(path: Path) -> Outline | None:
    return _cached_outline(path, path.stat().st_mtime_ns)


@lru_cache(4096)
def _cached_outline(path: Path, modified_ns: int) -> Outline | None:
    """Read an outline once. A path can be given to another file, so the time tells them apart."""
    return read_outline(path)
