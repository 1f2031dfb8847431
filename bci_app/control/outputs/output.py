"""What every output can do."""

from collections.abc import Sequence
from typing import Protocol

STOPPED = "stopped"


class Output(Protocol):
    """A place that commands go to. A *state* is a class's name, ``rest`` or ``stopped``."""

    def state(self, state: str) -> None:
        """Pass on a state that has just begun."""

    def probabilities(self, values: Sequence[float], valid_s: float) -> None:
        """Pass on each label's probability, then the intent. The state holds for `valid_s` unless more comes."""

    def heartbeat(self, state: str) -> None:
        """Repeat the state, to show that the program is alive."""

    def close(self) -> None:
        """Let go of all that is held."""
