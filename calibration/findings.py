"""What a calibration saw that the person should know, and what to do about it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

import numpy as np

from bci_app.acquisition.channels import have_positions, over_motor_cortex, placement_advice, positions
from bci_app.calibration.verdict import Verdict

if TYPE_CHECKING:
    from bci_app.calibration.profiles.profile import Profile

# A swap is reported once it is this likely.
_SURELY_SWAPPED = 0.8
# A lower peak over the 1/f background is within what a spectrum shows by chance.
_FAINT_RHYTHM_DB = 2.0
# With fewer electrodes over motor cortex, spatial filters have little to work with.
_ENOUGH_MOTOR_ELECTRODES = 5
_BEST_PLACES = ("C3", "C4", "Cz", "FC3", "FC4", "CP3", "CP4")
# Electrodes lower than this, on the unit sphere, lie next to the eyes, jaw and neck.
_EDGE_HEIGHT = 0.35
# Against the strongest electrode's, a pattern this weak over motor cortex plays little part.
_WEAK_PATTERN = 0.6


class FindingKind(StrEnum):
    """The things that a calibration can notice."""

    MUSCLE = "muscle"
    SWAPPED = "swapped sides"
    EDGE = "eyes or jaw"
    FEW_ELECTRODES = "few electrodes"
    NO_RHYTHM = "no rhythm"


@dataclass(frozen=True)
class Finding:
    """One thing that was seen.

    Attributes
    ----------
    kind : FindingKind
    text : str
        What was seen.
    advice : str
        The next step.
    """

    kind: FindingKind
    text: str
    advice: str

    def __str__(self) -> str:
        return f"{self.text} {self.advice}"


_MUSCLE = Finding(
    FindingKind.MUSCLE,
    "The trials differ in muscle activity, probably of the jaw, face or neck, and the decoder would read that.",
    "Keep your jaw loose and your face still, and calibrate again.",
)
_SWAPPED = Finding(
    FindingKind.SWAPPED,
    "Left and right look swapped.",
    "Check the wiring and the channels' names; if you change them, calibrate again.",
)
_NO_RHYTHM = Finding(
    FindingKind.NO_RHYTHM,
    "There is no mu or beta rhythm over motor cortex at rest, and imagery works by weakening that rhythm.",
    "Check the contact near C3 and C4, let your hands go limp during rest, or try attempting the movement.",
)


def findings_of(profile: Profile) -> list[Finding]:
    """Return what the latest sitting saw, the most telling first."""
    if profile.assessment.muscle:
        return [_MUSCLE]
    findings = [_SWAPPED if profile.swapped > _SURELY_SWAPPED else None]
    if have_positions(profile.channels):
        none_over_motor = not any(over_motor_cortex(profile.channels))
        findings.append(_edge(profile) if profile.above_chance else None)
        findings.append(_few_electrodes(profile) if profile.verdict is not Verdict.WORKS or none_over_motor else None)
    if profile.verdict is not Verdict.WORKS and profile.rhythm_db is not None and profile.rhythm_db < _FAINT_RHYTHM_DB:
        findings.append(_NO_RHYTHM)
    return [finding for finding in findings if finding]


def _edge(profile: Profile) -> Finding | None:
    sizes = np.abs(profile.patterns).max(axis=0)
    strongest = profile.channels[int(sizes.argmax())]
    motor = sizes[over_motor_cortex(profile.channels)].max(initial=0)
    if positions([strongest])[0, 2] >= _EDGE_HEIGHT or motor >= _WEAK_PATTERN:
        return None
    text = f"The decoder leans most on {strongest}, so it may be reading eyes or jaw."
    return Finding(FindingKind.EDGE, text, "Keep your eyes on the centre and your jaw loose.")


def _few_electrodes(profile: Profile) -> Finding | None:
    motor = over_motor_cortex(profile.channels)
    if sum(motor) >= _ENOUGH_MOTOR_ELECTRODES:
        return None
    free_places = [name for name in _BEST_PLACES if name not in profile.channels][: len(_BEST_PLACES) - sum(motor)]
    # Those furthest from the top of the head help least.
    spare = sorted((name for name, near in zip(profile.channels, motor, strict=True) if not near), key=_height)
    count = min(len(spare), len(free_places))
    advice = f"Add electrodes at {', '.join(free_places)} if you can."
    if count:
        advice = f"If you can, move {', '.join(spare[:count])} to {', '.join(free_places[:count])}, and name them anew."
    text = placement_advice(profile.channels) or f"Electrodes over motor cortex: only {sum(motor)}."
    return Finding(FindingKind.FEW_ELECTRODES, text, advice)


def _height(name: str) -> float:
    return float(positions([name])[0, 2])
