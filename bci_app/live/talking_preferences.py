"""How one person likes Talk to run. It is remembered, so that nobody has to set it for them each day."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from bci_app.control.choosing_settings import DEFAULT_CONFIDENCE
from bci_app.errors import BciError
from bci_app.home import write_atomically
from bci_app.live.choosing import ChoiceSettings
from bci_app.live.choosing_rounds import DEFAULT_LOOK_S

_FILE_NAME = "preferences.json"


@dataclass(frozen=True)
class Preferences:
    """One person's settings for Talk.

    Attributes
    ----------
    look_s, confidence : float
        As in `ChoiceSettings`.
    typing : bool
        Whether the message is typed into other programs.
    """

    look_s: float = DEFAULT_LOOK_S
    confidence: float = DEFAULT_CONFIDENCE
    typing: bool = False

    def save(self, folder: Path) -> None:
        """Keep them in a person's `talk_folder`."""
        write_atomically(folder / _FILE_NAME, json.dumps(asdict(self)).encode())

    @classmethod
    def load(cls, folder: Path) -> Preferences:
        """Return those in a person's `talk_folder`, or the defaults if there are none that make sense."""
        try:
            stored = cls(**json.loads((folder / _FILE_NAME).read_bytes()))
            ChoiceSettings(stored.confidence, stored.look_s)
        except OSError, ValueError, TypeError, BciError:
            return cls()
        return stored
