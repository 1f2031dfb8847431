"""The user's choice of outputs."""

from dataclasses import dataclass, field

DEFAULT_OSC = "127.0.0.1:9000"
DEFAULT_KEYS = {"left_hand": "left", "right_hand": "right", "both_hands": "up", "feet": "down", "tongue": "space"}
STOPPED = "stopped"


@dataclass(frozen=True)
class OutputSettings:
    """`osc` is ``HOST:PORT``. `keys` maps classes to keys, which are tapped unless `hold_keys` is set."""

    lsl: bool = False
    osc: str | None = None
    keys: dict[str, str] = field(default_factory=dict)
    hold_keys: bool = False
