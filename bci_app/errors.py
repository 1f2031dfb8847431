"""The errors that users see. Each is one sentence: what happened, and what to do."""

from types import UnionType
from typing import get_args


class BciError(Exception):
    """A problem that the user can fix."""


class RecordingError(BciError):
    """A file cannot be read or written as a recording."""


class StreamError(BciError):
    """An LSL stream cannot be found or used."""


class ChannelError(BciError):
    """The signal lacks the channels that the job needs."""


class CalibrationError(BciError):
    """The cues or settings do not allow a calibration."""


class ProfileError(BciError):
    """A profile or base model is missing, damaged or unsuitable."""


class OutputError(BciError):
    """Commands or results cannot be sent where they were asked for."""


def check_type(name: str, value: object, kinds: type | UnionType, expected: str) -> None:
    """Raise a `BciError` unless an argument is of one of these kinds. True and False are not numbers here.

    Parameters
    ----------
    name : str
        The argument's name.
    value : object
    kinds : type or union of types
    expected : str
        What is wanted, in words, such as ``"a number"``.
    """
    flag_for_number = isinstance(value, bool) and bool not in (kinds, *get_args(kinds))
    if flag_for_number or not isinstance(value, kinds):
        shown = " ".join(repr(value).split())
        raise BciError(f"Expected {name} to be {expected}, got {shown:.60}.")
