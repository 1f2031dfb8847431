"""Changes to control that do not come from the signal. Recordings keep them as text, so replay can repeat them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LateUntil:
    """The samples up to this time arrived too late to give a command."""

    time_s: float

    def __str__(self) -> str:
        return f"late-until {self.time_s!r}"


@dataclass(frozen=True)
class FalseRate:
    """The sensitivity was changed to allow this many commands in a minute of rest."""

    false_per_minute: float

    def __str__(self) -> str:
        return f"false-rate {self.false_per_minute!r}"


Note = LateUntil | FalseRate
_KINDS: dict[str, type[Note]] = {"late-until": LateUntil, "false-rate": FalseRate}


def note_from_text(text: str) -> Note | None:
    """Read a note from a recording. Return None for text that is something else."""
    kind, _, value = text.partition(" ")
    try:
        return _KINDS[kind](float(value))
    except KeyError, ValueError:
        return None
