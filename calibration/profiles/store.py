"""Each person's folder: their profile, the ones before and beside it, and their recordings."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote

from filelock import FileLock

from bci_app.acquisition.chunks import SIMULATED
from bci_app.acquisition.files.recorder import read_notes
from bci_app.calibration.profiles.entries import Entry
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.standing import may_replace
from bci_app.calibration.profiles.unfinished import Unfinished, UnfinishedFiles
from bci_app.errors import ProfileError
from bci_app.home import home, make_private_folder, write_atomically

# File systems allow 255 bytes.
_LONGEST_FOLDER_NAME = 200
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)$", re.IGNORECASE)
_IN_USE = "profile"
_SET_ASIDE = "set-aside"
_LOCK_PATIENCE_S = 10


def users() -> list[str]:
    """Return everyone who has a profile or a recording."""
    folders = (home() / "users").glob("*/")
    return sorted((unquote(folder.name) for folder in folders), key=str.casefold)


def owner_of(path: Path) -> UserStore | None:
    """Return the store whose folder holds this path, if any."""
    root = (home() / "users").resolve()
    path = path.resolve()
    return UserStore(unquote(path.relative_to(root).parts[0])) if root in path.parents else None


class UserStore:
    """One person's files.

    Profiles are numbered files that are never rewritten, and the highest number is the current one. A profile that
    is *set aside* is numbered apart: it is kept, and can be chosen, but is not in line to be current.

    Parameters
    ----------
    user : str
        The person's name, in any letter case.

    Attributes
    ----------
    user : str
        The name as it was first written.
    folder, recordings : Path
    interrupted : UnfinishedFiles
    """

    def __init__(self, user: str) -> None:
        if not isinstance(user, str):
            raise ProfileError(f"Expected a user's name, got {user!r:.60}.")
        user = user.strip()
        if not user or not user.isprintable() or len(_folder_name(user).encode()) > _LONGEST_FOLDER_NAME:
            raise ProfileError("A user's name needs 1 to about 60 printable characters.")
        # Letter case means nothing on some file systems, so it means nothing on any.
        namesakes = [known for known in users() if known.casefold() == user.casefold()]
        self.user = namesakes[0] if namesakes and user not in namesakes else user
        self.folder = home() / "users" / _folder_name(self.user)
        self.recordings = self.folder / "recordings"
        self.interrupted = UnfinishedFiles(self.folder)

    def history(self) -> list[Path]:
        """Return the profiles that have been current, ending with the one that is."""
        return self._numbered(_IN_USE)

    def stored(self) -> list[Path]:
        """Return every profile: the current one, then those set aside and the earlier ones, newest first."""
        history = self.history()
        others = history[:-1] + self._numbered(_SET_ASIDE)
        return history[-1:] + sorted(others, key=lambda path: (path.stat().st_mtime_ns, _number(path)), reverse=True)

    def current_path(self) -> Path:
        """Return the current profile's file, or raise a `ProfileError` that lists who has one."""
        if history := self.history():
            return history[-1]
        others = [name for name in users() if name != self.user][:10]
        hint = f", or choose from {', '.join(others)}" if others else ""
        raise ProfileError(f"There is no profile for '{self.user}'; calibrate first{hint}.")

    def path_of(self, which: Path | str | None = None) -> Path:
        """Return the file of a stored profile, given its path or name. With None, it is the current one's."""
        current = self.current_path()
        if which is None:
            return current
        for path in self.stored():
            if str(which) in (path.stem, path.name, str(path)):
                return path
        raise ProfileError(f"'{self.user}' has no profile named '{which}'; 'bci-app profiles history' lists the names.")

    def load(self, which: Path | str | None = None) -> Profile:
        """Open the current profile, or another stored one by its path or name."""
        return Profile.load(self.path_of(which))

    def entry(self) -> Entry:
        """Describe the current profile. It never raises."""
        history = self.history()
        return Entry.of(self.user, history[-1], current=True) if history else Entry(self.user, "no profile yet")

    def entries(self) -> dict[Path, Entry]:
        """Describe each of the `stored` profiles. It never raises."""
        current = self.history()[-1:]
        return {path: Entry.of(self.user, path, path in current) for path in self.stored()}

    def recorded(self) -> list[Path]:
        """Return the recordings' header files, oldest first, without the hidden copies that macOS leaves."""
        return sorted(self.recordings.glob("[!.]*.vhdr"))

    def unfinished(self) -> Unfinished | None:
        """Return the newest calibration that was interrupted, if any."""
        return self.interrupted.newest()

    def check_writable(self) -> None:
        """Raise a `BciError` now, rather than after a calibration, if nothing can be saved here."""
        with self._locked():
            write_atomically(self.folder / ".probe", b" " * 4096)
            (self.folder / ".probe").unlink()

    def check_accepts(self, simulated: bool) -> None:
        """Raise a `ProfileError` if something simulated would enter a real person's folder."""
        if simulated and self._holds_real_eeg():
            raise ProfileError(f"'{self.user}' is a real person, so the simulated person needs another name.")

    def save(self, profile: Profile) -> Path:
        """Store a profile as the current one, and return its path."""
        self.check_accepts(profile.simulated)
        with self._locked():
            path = self._next_path(_IN_USE)
            profile.save(path)
        return path

    def save_calibration(self, profile: Profile) -> Path:
        """Store a new calibration, and return its path. It is set aside if the current profile is the better one."""
        self.check_accepts(profile.simulated)
        with self._locked():
            path = self._next_path(_IN_USE if self._may_become_current(profile) else _SET_ASIDE)
            profile.save(path)
        return path

    def use(self, which: Path | str) -> Profile:
        """Make any stored profile the current one, and return it. Its file gets the next number."""
        path = self.path_of(which)
        profile = Profile.load(path)
        with self._locked():
            if path != self.current_path():
                path.rename(self._next_path(_IN_USE))
        return profile

    def go_back(self) -> Profile:
        """Use the profile before the current one again, and return it. The current one is set aside."""
        self.current_path()
        with self._locked():
            if len(history := self.history()) < 2:
                raise ProfileError(f"'{self.user}' has no earlier profile to go back to.")
            earlier = Profile.load(history[-2])
            history[-1].rename(self._next_path(_SET_ASIDE))
        return earlier

    def delete(self) -> None:
        """Remove the person's folder with all that it holds."""
        if not self.folder.is_dir():
            self.current_path()
        try:
            # Windows can neither delete nor rename a file that is open, so this finds one before anything is lost.
            for path in self.folder.rglob("*"):
                if path.is_file():
                    path.replace(path)
        except OSError as error:
            raise ProfileError(
                f"Nothing was deleted, because {path} is in use or protected; close it first."
            ) from error
        try:
            shutil.rmtree(self.folder)
        except OSError as error:
            raise ProfileError(f"Cannot delete {self.folder}: {error.strerror}.") from error

    def _may_become_current(self, profile: Profile) -> bool:
        try:
            return may_replace(profile, self.load())
        except ProfileError:  # there is none, or it is damaged
            return True

    def _holds_real_eeg(self) -> bool:
        # A damaged profile tells nothing, and has no date.
        if any(entry.created and not entry.simulated for entry in self.entries().values()):
            return True
        marked = (path for path in self.recorded() if path.with_suffix(".vmrk").is_file())
        return any(SIMULATED not in (note.text for note in read_notes(path)) for path in marked)

    def _numbered(self, prefix: str) -> list[Path]:
        return sorted((path for path in self.folder.glob(f"{prefix}-*.safetensors") if _number(path)), key=_number)

    def _next_path(self, prefix: str) -> Path:
        return self.folder / f"{prefix}-{max(map(_number, self._numbered(prefix)), default=0) + 1:04}.safetensors"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            make_private_folder(self.folder)
            with FileLock(self.folder / ".lock", timeout=_LOCK_PATIENCE_S):
                yield
        except OSError as error:
            cause = error.strerror or "another program holds it"
            raise ProfileError(f"Cannot save in {self.folder}: {cause}.") from error


def _folder_name(user: str) -> str:
    """Any name is text, never a path: all but letters, digits, _ and - is percent-encoded."""
    name = "".join(c if c.isalnum() or c in "_-" else quote(c, safe="").replace(".", "%2E") for c in user)
    return f"%{ord(name[0]):02X}{name[1:]}" if _RESERVED_ON_WINDOWS.match(name) else name


def _number(path: Path) -> int:
    digits = path.stem.removeprefix(f"{_IN_USE}-").removeprefix(f"{_SET_ASIDE}-")
    return int(digits) if digits.isdecimal() else 0
