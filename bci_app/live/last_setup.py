"""How the program was last used, so that one option can start it that way again."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bci_app.acquisition.sources import SourceSpec
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore
from bci_app.control.outputs.settings import OutputSettings
from bci_app.errors import BciError
from bci_app.home import home, write_atomically


@dataclass(frozen=True)
class LastSetup:
    """All that is needed to carry on.

    Attributes
    ----------
    source : SourceSpec
        The headset.
    user : str
        Whose profile.
    false_per_minute : float
        The sensitivity.
    outputs : OutputSettings
    screen : str
        The window's screen.
    profile : str or None
        The name of the stored profile, if it is not the current one.
    created : str or None
        When that profile was made. Its file can be renamed, and its name given to another.
    """

    source: SourceSpec
    user: str
    false_per_minute: float
    outputs: OutputSettings = field(default_factory=OutputSettings)
    screen: str = "Control"
    profile: str | None = None
    created: str | None = None

    def load_profile(self) -> Profile:
        """Open the profile, whatever it is called now."""
        store = UserStore(self.user)
        if self.created is None:
            return store.load(self.profile)
        names = [entry.name for entry in store.entries().values() if entry.created == self.created]
        if not names:
            raise BciError(f"'{self.user}' no longer has the profile of {self.created}; start control with another.")
        return store.load(self.profile if self.profile in names else names[0])

    def save(self) -> None:
        """Remember it, in place of the one before."""
        write_atomically(_path(), json.dumps(asdict(self), indent=2).encode())

    @classmethod
    def load(cls) -> LastSetup:
        """Return the one that was saved last, or raise a `BciError` if there is none."""
        if not _path().is_file():
            raise BciError("There is nothing to resume yet; start control once with your headset and profile.")
        try:
            stored = json.loads(_path().read_bytes())
            source = SourceSpec(**stored["source"])
            outputs = OutputSettings(**stored["outputs"])
            return cls(**stored | {"source": source, "outputs": outputs})
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise BciError(f"{_path()} is damaged; start control once with your headset and profile.") from error


def _path() -> Path:
    return home() / "last-setup.json"
