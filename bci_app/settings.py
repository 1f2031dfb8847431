"""What the program remembers between runs."""

import json
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from bci_app.errors import BciError
from bci_app.home import home, write_atomically


@dataclass(frozen=True)
class Settings:
    """What the program remembers between runs."""

    local_network: bool = False
    channel_names: dict[str, list[str]] = field(default_factory=dict)
    keys: dict[str, str] = field(default_factory=dict)
    user: str = ""

    @classmethod
    def load(cls) -> "Settings":
        path = home() / "settings.json"
        if not path.is_file():
            return cls()
        try:
            stored, defaults = json.loads(path.read_bytes()), cls()
            known = {item.name: stored[item.name] for item in fields(cls) if item.name in stored}
            if any(type(value) is not type(getattr(defaults, name)) for name, value in known.items()):
                raise TypeError
        except (ValueError, TypeError) as error:
            raise BciError(f"{path} is damaged; delete it to go back to the default settings.") from error
        return cls(**known)

    @classmethod
    def change(cls, **changes: Any) -> None:
        write_atomically(
            home() / "settings.json", json.dumps(asdict(replace(cls.load(), **changes)), indent=2).encode()
        )
