"""The choices in fine-tuning that comparisons vary."""

from dataclasses import dataclass

from bci_app.errors import CalibrationError


@dataclass(frozen=True)
class Recipe:
    norm: str = "hn"
    seed: int = 0
    batch_size: int = 2

    def __post_init__(self) -> None:
        if self.norm not in ("hn", "bn", "frozen_bn"):
            raise CalibrationError(f"The norm must be hn, bn or frozen_bn, not '{self.norm}'.")
        if self.batch_size < 2 or self.batch_size % 2:
            raise CalibrationError(
                f"Fine-tuning compares pairs, so the batch size must be even, not {self.batch_size}."
            )
