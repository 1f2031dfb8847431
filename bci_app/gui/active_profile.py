"""Whose profile the screens use. This holds no widget."""

from pathlib import Path

from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore, users
from bci_app.errors import BciError
from bci_app.live.messages import Link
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
    user : str
        The chosen name, which may be empty or have no profile yet.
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
        last_user = Settings.load().user
        # Keyed by whether the signal is simulated.
        self._usual_user = {True: SIMULATED_USER, False: "" if last_user == SIMULATED_USER else last_user}
        self._file: tuple[Path, int] | None = None
        self.simulated = True
        self.user = SIMULATED_USER
        self.profile: Profile | None = None
        self.store: UserStore | None = None
        self.problem = ""

    @property
    def locked(self) -> bool:
        """Whether something is running, so that the choice must stay."""
        return self._session.in_use

    @property
    def ready(self) -> bool:
        """Whether there are a profile and a signal, and nothing is running."""
        return self.profile is not None and self._session.status.link is Link.LIVE and not self.locked

    @property
    def usual_user(self) -> str:
        """The last person whose profile suited this kind of signal, or an empty name."""
        return self._usual_user[self.simulated]

    def choose(self, user: str) -> None:
        """Use this person's current profile. A real person is remembered for the next run."""
        entry = UserStore(user).entry()
        if entry.created:
            self._usual_user[entry.simulated] = entry.user
            if not entry.simulated:
                Settings.change(user=entry.user)
        self.user = entry.user
        self.reload()

    def follow_source(self) -> None:
        """Change over when the source changes between the simulated person and a real signal. Call it often."""
        info = self._session.status.info
        if info and info.simulated != self.simulated:
            self.simulated = info.simulated
            self.user = self.usual_user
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
            if self.simulated:
                raise BciError("The simulated person has no profile yet, so calibrate first.")
            raise BciError("Choose your profile, or calibrate if you have none.")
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
