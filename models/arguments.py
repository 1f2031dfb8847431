"""Checks on the arguments of the public models."""

import math
from numbers import Integral, Real

from bci_app.errors import BciError


class ArgumentError(BciError, ValueError):
    """A model was given something that it cannot use. It is a ValueError too, as scikit-learn expects."""


def check_count(name: str, value: object, lowest: int) -> None:
    """Refuse a value that is not a whole number of at least `lowest`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < lowest:
        raise ArgumentError(f"Expected {name} as a whole number of {lowest} or more, got {value!r:.60}.")


def check_number(name: str, value: object, lowest: float, highest: float = math.inf) -> None:
    """Refuse a value that is not a finite number from `lowest` to `highest`."""
    if not isinstance(value, Real) or not math.isfinite(value) or not lowest <= float(value) <= highest:
        limits = f"of {lowest:g} or more" if highest == math.inf else f"from {lowest:g} to {highest:g}"
        raise ArgumentError(f"Expected {name} as a number {limits}, got {value!r:.60}.")
