"""What a user can say about a file, checked in one place for every interface."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any

from bci_app.acquisition.channels import Names, parse_names
from bci_app.acquisition.markers import Events, MarkerMeanings, parse_classes
from bci_app.errors import RecordingError

# Taken where no paradigm says otherwise: a trial lasts this long in BCI Competition IV and in PhysioNet.
USUAL_IMAGERY_S = 4.0
# What the variables of a .mat or .npz file can stand for.
ROLES = ("signal", "labels", "onsets", "rate", "channels")


@dataclass(frozen=True)
class ReadingOptions:
    """The keyword options of every function that reads recordings. None leaves a matter to the file.

    Attributes
    ----------
    events : mapping
        What markers mean, such as ``{"1": "left_hand", "2": "right_hand", "3": "rest"}``.
    classes : sequence of str
        Declares classes of the user's own, so that markers and `events` may name them.
    imagery_s : float
        How long imagery lasts from its cue, unless another cue comes first.
    rate_hz : float
        The sampling rate of a file that does not state it.
    channels : str or sequence of str
        Selects among labelled channels, and names unlabelled ones in order.
    rename_channels : str or sequence of str
        Names the channels in order, overriding the file's own labels.
    markers : str
        The column, channel or XDF stream that holds the cues.
    stream : str
        The XDF stream that holds the EEG.
    variables : mapping
        Which variable of a .mat or .npz file has which of the `ROLES`, such as ``{"signal": "X", "labels": "y"}``.
    """

    events: Events | None = None
    classes: tuple[str, ...] | None = None
    imagery_s: float | None = None
    rate_hz: float | None = None
    channels: Names | None = None
    rename_channels: Names | None = None
    markers: str | None = None
    stream: str | None = None
    variables: Mapping[str, str] | None = None

    @classmethod
    def of(cls, **options: Any) -> ReadingOptions:
        """Check keyword options as a user gave them.

        Raises
        ------
        BciError
            If an option is unknown, or has a wrong type or value.
        """
        known = [field.name for field in fields(cls)]
        if unknown := [name for name in options if name not in known]:
            raise RecordingError(f"There is no option '{unknown[0]}'; those for reading files are {', '.join(known)}.")
        given = cls(**options)
        classes = None if given.classes is None else parse_classes(given.classes)
        # Building the meanings checks the events against the classes.
        MarkerMeanings(given.events, classes=classes or ())
        return replace(
            given,
            classes=classes,
            imagery_s=_positive("imagery_s", given.imagery_s),
            rate_hz=_positive("rate_hz", given.rate_hz),
            channels=None if given.channels is None else parse_names(given.channels),
            rename_channels=None if given.rename_channels is None else parse_names(given.rename_channels),
            markers=_name("markers", given.markers),
            stream=_name("stream", given.stream),
            variables=_variables(given.variables),
        )

    def under(self, paradigm: Mapping[str, Any]) -> ReadingOptions:
        """Add what a recording's stored paradigm says: its classes, and how long its imagery really lasted."""
        stored = [task["name"] for task in paradigm["tasks"]]
        classes = parse_classes([*stored, *(self.classes or ())])
        return replace(self, classes=classes, imagery_s=paradigm["timing"]["imagery_s"])

    def meanings(self, file_names: list[str] | None = None) -> MarkerMeanings:
        """Return what markers mean under these options, in the files of these names."""
        return MarkerMeanings(self.events, file_names or (), self.classes or ())


def _positive(option: str, value: object) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise RecordingError(f"Expected {option} as a number above 0, got {value!r:.60}.")
    return float(value)


def _name(option: str, value: object) -> str | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise RecordingError(f"Expected {option} as a name or a number, got {value!r:.60}.")
    return str(value).strip()


def _variables(value: object) -> dict[str, str] | None:
    if value is None:
        return None
    if not isinstance(value, Mapping) or not all(isinstance(name, str) for name in value.values()):
        raise RecordingError(f"Expected variables as a dictionary such as {{'signal': 'X'}}, got {value!r:.60}.")
    roles = {str(role).strip().lower(): name.strip() for role, name in value.items()}
    if wrong := [role for role in roles if role not in ROLES]:
        raise RecordingError(f"A variable cannot stand for '{wrong[0]}'; choose from {', '.join(ROLES)}.")
    return roles
