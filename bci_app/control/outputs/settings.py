"""The user's choice of outputs."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bci_app.errors import OutputError

DEFAULT_OSC = "127.0.0.1:9000"


@dataclass(frozen=True)
class OutputSettings:
    """Where commands go. By default they go nowhere.

    Attributes
    ----------
    lsl : bool
        Publish them as two LSL streams.
    osc : str or None
        Send them as OSC to this ``HOST:PORT``.
    keys : dict of str to str
        The key that each class presses: one character, or a name such as ``left`` or ``space``.
    hold_keys : bool
        Hold a key for as long as its command lasts, instead of tapping it.
    typing : bool
        Allow text to be typed into other programs.

    Examples
    --------
    >>> OutputSettings(osc="127.0.0.1:9000", keys={"left_hand": "a"}).hold_keys
    False
    """

    lsl: bool = False
    osc: str | None = None
    keys: dict[str, str] = field(default_factory=dict)
    hold_keys: bool = False
    typing: bool = False

    def __post_init__(self) -> None:
        for name in ("lsl", "hold_keys", "typing"):
            if getattr(self, name) not in (True, False):
                raise OutputError(f"{name} must be True or False, not {getattr(self, name)!r}.")
        if not isinstance(self.osc, str | None):
            raise OutputError(f"osc must be an address such as '{DEFAULT_OSC}', not {self.osc!r}.")
        if not (isinstance(self.keys, Mapping) and all(isinstance(x, str) for x in (*self.keys, *self.keys.values()))):
            raise OutputError(f"keys must map classes to keys, as in {{'left_hand': 'a'}}, not {self.keys!r}.")
