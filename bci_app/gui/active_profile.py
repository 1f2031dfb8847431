"""Whose profile the screens use. This holds no widget."""

from pathlib import Path

from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore, users
from bci_app.errors import BciError
from bci_app.live.session import Session
from bci_app.settings import Settings

SIMULATED_USER = "simulated"


def calibrated_users() -> list[str]:
    """Return everyone who has a profile."""
    return [user for user in users() if UserStore(user).history()]


class ActiveProfile:
    """The one profile that practice, talk and control share.

    The simulated person and real signals each have their own chosen user, and `profile` only ever holds one that suits
    the connected source.

    Parameters
    ----------
    session : Session

    Attributes
    ----------
    profile : Profile or None
        The same object for as long as its file is the one in use, so a change shows by identity.
    store : UserStore or None
        The folder of the profile's owner, or None when there is no profile.
    problem : str
        Why there is no profile.
    simulated : bool
        Whether the latest signal came from the simulated person.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._real_user = Settings.load().user
        self._simulated_user = SIMULATED_USER
        self._file: tuple[Path, int] | None = None
        self.simulated = True
        self.profile: Profile | None = None
        self.store: UserStore | None = None
        self.problem = ""

    @property
    def user(self) -> str:
        """The name that was chosen for this kind of signal, or an empty one. It may have no profile yet."""
        if self.simulated:
            return self._simulated_user
        return "" if self._real_user == SIMULATED_USER else self._real_user

    @property
    def locked(self) -> bool:
        """Whether something is running, so that the choice must stay."""
        return self._session.in_use

    def choose(self, user: str) -> None:
        """Use this person's current profile. A real person is remembered for the next run."""
        if self.simulated:
            self._simulated_user = user
        else:
            self._real_user = user
            Settings.change(user=user)
        self.reload()

    def follow_source(self) -> None:
        """Change over when the source changes between the simulated person and a real signal. Call it often."""
        info = self._session.status.info
        if info and info.simulated != self.simulated:
            self.simulated = info.simulated
            self.reload()

    def reload(self) -> None:
        """Read the chosen person's folder again, after a calibration or any other change to it."""
        try:
            self._load()
            self.problem = ""
        except BciError as error:
            self.profile = None
            self.store = None
            self.problem = str(error)

    def _load(self) -> None:
        if not self.user or not UserStore(self.user).history():
            who = "The simulated person has" if self.simulated else "You have"
            raise BciError(f"{who} no profile yet, so calibrate first.")
        store = UserStore(self.user)
        path = store.current_path()
        # A deleted person's name can be taken again, so the path alone does not tell files apart.
        file = (path, path.stat().st_mtime_ns)
        profile = self.profile if self.profile and file == self._file else store.load()
        if profile.simulated and not self.simulated:
            raise BciError(f"'{store.user}' was made with the simulated person, so it cannot read a real signal.")
        if self.simulated and not profile.simulated:
            raise BciError(f"'{store.user}' is a real person's profile, so connect their headset to use it.")
        self.profile = profile
        self.store = store
        self._file = file
