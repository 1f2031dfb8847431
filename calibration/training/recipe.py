"""The choices in fine-tuning that comparisons vary."""

from dataclasses import dataclass
from numbers import Integral

from bci_app.errors import CalibrationError, check_type

_LARGEST_SEED = 2**63 - 1
_LARGEST_BATCH = 256


@dataclass(frozen=True)
class Recipe:
    """How the network is fine-tuned.

    Attributes
    ----------
    norm : {"hn", "bn", "frozen_bn"}
    seed : int
    batch_size : int
        An even number, as the loss compares pairs.
    """

    norm: str = "hn"
    seed: int = 0
    batch_size: int = 2

    def __post_init__(self) -> None:
        check_type("seed", self.seed, Integral, "a whole number")
        check_type("batch_size", self.batch_size, Integral, "a whole number")
        if not 0 <= self.seed <= _LARGEST_SEED:
            raise CalibrationError(f"The seed must be 0 to {_LARGEST_SEED}, not {self.seed}.")
        if self.norm not in ("hn", "bn", "frozen_bn"):
            raise CalibrationError(f"The norm must be hn, bn or frozen_bn, not '{self.norm}'.")
        if not 2 <= self.batch_size <= _LARGEST_BATCH or self.batch_size % 2:
            raise CalibrationError(
                f"The batch size must be an even number from 2 to {_LARGEST_BATCH}, not {self.batch_size}."
            )
