"""Each person's folder: their profile, the ones before it, and their recordings."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from filelock import FileLock

from bci_app.calibration.profiles.profile import Profile
from bci_app.errors import ProfileError
from bci_app.home import home, make_private_folder, write_atomically

_LONGEST_FOLDER_NAME = 200
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)$", re.IGNORECASE)


def _folder_name(user: str) -> str:
    """Any name is text, never a path: all but letters, digits, _ and - is percent-encoded."""
    name = "".join(c if c.isalnum() or c in "_-" else quote(c, safe="").replace(".", "%2E") for c in user)
    return f"%{ord(name[0]):02X}{name[1:]}" if _RESERVED_ON_WINDOWS.match(name) else name


def users() -> list[str]:
    """Everyone who has a profile or a recording."""
    return sorted((unquote(folder.name) for folder in (home() / "users").glob("*/")), key=str.casefold)


@dataclass(frozen=True)
class Unfinished:
    """A live calibration that has not been saved as a profile. Its recordings hold all its trials."""

    classes: list[str]
    recordings: list[str]
    adding: bool


@dataclass(frozen=True)
class Entry:
    """One line in a list of profiles. `verdict` says what is wrong with one that cannot be opened."""

    user: str
    verdict: str
    created: str = ""
    classes: tuple[str, ...] = ()
    trial_count: int = 0
    accuracy: float | None = None
    simulated: bool = False

    def __str__(self) -> str:
        if not self.created:
            return f"{self.user}: {self.verdict}"
        score = "no trials" if self.accuracy is None else f"{self.accuracy:.0%} of {self.trial_count} trials"
        who = self.user + " (simulated)" * self.simulated
        return f"{who}: {self.created}, {', '.join(self.classes)}, {score}, {self.verdict}"


class UserStore:
    """Profiles are numbered files that are never rewritten; the highest number is in use."""

    def __init__(self, user: str) -> None:
        user = user.strip()
        if not user or not user.isprintable() or len(_folder_name(user).encode()) > _LONGEST_FOLDER_NAME:
            raise ProfileError("A user's name needs 1 to about 60 printable characters.")
        # Letter case means nothing on some file systems, so it means nothing on any.
        exact = (home() / "users" / _folder_name(user)).is_dir()
        self.user = user if exact else next((known for known in users() if known.casefold() == user.casefold()), user)
        self.folder = home() / "users" / _folder_name(self.user)
        self.recordings = self.folder / "recordings"

    def history(self) -> list[Path]:
        """Oldest first."""
        paths = [path for path in self.folder.glob("profile-*.safetensors") if _number(path)]
        return sorted(paths, key=_number)

    def current_path(self) -> Path:
        if history := self.history():
            return history[-1]
        others = [name for name in users() if name != self.user][:10]
        hint = f", or choose from {', '.join(others)}" if others else ""
        raise ProfileError(f"There is no profile for '{self.user}'; calibrate first{hint}.")

    def load(self) -> Profile:
        return Profile.load(self.current_path())

    def entry(self, path: Path | None = None) -> Entry:
        if not self.history():
            return Entry(self.user, "no profile yet")
        try:
            profile = Profile.load(path or self.current_path())
        except ProfileError as error:
            return Entry(self.user, str(error))
        count = len(profile.log.labels)
        return Entry(
            self.user, profile.verdict, profile.created, profile.classes, count, profile.accuracy, profile.simulated
        )

    @contextmanager
    def _next_path(self) -> Iterator[Path]:
        try:
            make_private_folder(self.folder)
            with FileLock(self.folder / ".lock", timeout=10):
                yield self.folder / f"profile-{max(map(_number, self.history()), default=0) + 1:04}.safetensors"
        except OSError as error:
            raise ProfileError(
                f"Cannot save in {self.folder}: {error.strerror or 'another program holds it'}."
            ) from error

    def check_writable(self) -> None:
        with self._next_path():
            write_atomically(self.folder / ".probe", b" " * 4096)
            (self.folder / ".probe").unlink()

    def save(self, profile: Profile) -> Path:
        with self._next_path() as path:
            profile.save(path)
        return path

    def go_back(self) -> Profile:
        """Use the profile before the current one again. The current one is kept, set aside."""
        current = self.current_path()
        with self._next_path():
            if len(history := self.history()) < 2:
                raise ProfileError(f"'{self.user}' has no earlier profile to go back to.")
            earlier = Profile.load(history[-2])
            count = len(list(self.folder.glob("set-aside-*")))
            current.rename(self.folder / f"set-aside-{count + 1:04}.safetensors")
        return earlier

    def delete(self) -> None:
        if not self.folder.is_dir():
            self.current_path()
        try:
            shutil.rmtree(self.folder)
        except OSError as error:
            raise ProfileError(f"Cannot delete {self.folder}: {error.strerror}.") from error

    def unfinished(self) -> Unfinished | None:
        try:
            return Unfinished(**json.loads((self.folder / "unfinished.json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def set_unfinished(self, unfinished: Unfinished | None) -> None:
        path = self.folder / "unfinished.json"
        if unfinished is None:
            path.unlink(missing_ok=True)
        else:
            write_atomically(path, json.dumps(vars(unfinished)).encode())


def _number(path: Path) -> int:
    digits = path.stem.removeprefix("profile-")
    return int(digits) if digits.isdecimal() else 0
