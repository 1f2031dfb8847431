"""What the program remembers between runs."""

import json
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from bci_app.errors import BciError
from bci_app.home import home, write_atomically


def _path() -> Path:
    return home() / "settings.json"


@dataclass(frozen=True)
class Settings:
    """What the program remembers between runs, in ``settings.json`` in the data folder.

    Attributes
    ----------
    local_network : bool
        Whether LSL reaches beyond this computer.
    channel_names : dict of str to list of str
        The names that the user gave to each stream's columns.
    keys : dict of str to str
        The key that the window offers for each class.
    user : str
        Who used the window last.
    """

    local_network: bool = False
    channel_names: dict[str, list[str]] = field(default_factory=dict)
    keys: dict[str, str] = field(default_factory=dict)
    user: str = ""

    @classmethod
    def load(cls) -> Settings:
        """Return the stored settings, or the defaults if there are none."""
        path = _path()
        if not path.is_file():
            return cls()
        try:
            stored = json.loads(path.read_bytes())
            settings = cls(**{item.name: stored[item.name] for item in fields(cls) if item.name in stored})
            settings._check_types()
        except (ValueError, TypeError) as error:
            raise BciError(f"{path} is damaged; delete it to go back to the default settings.") from error
        except OSError as error:
            raise BciError(f"Cannot read {path}: {error.strerror}.") from error
        return settings

    @classmethod
    def change(cls, **changes: Any) -> None:
        """Store new values for some of the settings."""
        settings = replace(cls.load(), **changes)
        write_atomically(_path(), json.dumps(asdict(settings), indent=2).encode())

    def _check_types(self) -> None:
        defaults = Settings()
        if any(type(getattr(self, item.name)) is not type(getattr(defaults, item.name)) for item in fields(self)):
            raise TypeError
        if not all(isinstance(names, list) for names in self.channel_names.values()):
            raise TypeError
        texts = [*self.keys.values(), *(name for names in self.channel_names.values() for name in names)]
        if not all(isinstance(text, str) for text in texts):
            raise TypeError
