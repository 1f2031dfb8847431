"""What a profile keeps of its sittings, so that it can go on learning."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from bci_app.calibration.training.tuned import TunedPart
from bci_app.models.stream.filtering import Samples

# The kept signal takes at most this much of a profile's file, at two bytes a value,
MOST_BYTES = 8 << 20
# unless that would leave fewer stretches than this.
_FEWEST_STRETCHES = 120
# More would slow calibration and teach little.
_MOST_STRETCHES = 600


@dataclass(eq=False)
class Stretch:
    """A trial or a piece of rest to learn from.

    Attributes
    ----------
    label : str
    aligned : ndarray, shape (samples, channels)
    record : dict of str to float
        The tuned part's logit for each class, and under ``rest`` for intent, before it trained on this stretch.
        Empty if the stretch is not a fair test, as the opening rest is not.
    tangents : dict
        A cache for `own_filters`, which must be cleared when `aligned` changes.
    """

    label: str
    aligned: Samples
    record: dict[str, float]
    tangents: dict[tuple[int, ...], Samples] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """Where fine-tuning stood, so that a later sitting goes on as if there had been no break.

    Attributes
    ----------
    kernel, classifier : ndarray
        Each stacks the weights before averaging and Adam's two moments.
    random_state : dict
        Of the generator that draws the crops.
    """

    kernel: Samples
    classifier: Samples
    random_state: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Memory:
    """The state of learning at the end of a sitting.

    Attributes
    ----------
    tuned : TunedPart
    rounds : int
        How many trials it has been tuned on.
    stretches : tuple of Stretch
        The most recent, oldest first.
    checkpoint : Checkpoint or None
    """

    tuned: TunedPart
    rounds: int = 0
    stretches: tuple[Stretch, ...] = ()
    checkpoint: Checkpoint | None = None


def make_room(stretches: list[Stretch]) -> None:
    """Drop stretches until the rest fit. The oldest of the commonest label goes first, so rare labels last."""
    while len(stretches) > _FEWEST_STRETCHES:
        size = 2 * sum(stretch.aligned.size for stretch in stretches)
        if size <= MOST_BYTES and len(stretches) <= _MOST_STRETCHES:
            return
        labels = [stretch.label for stretch in stretches]
        commonest = Counter(labels).most_common(1)[0][0]
        del stretches[labels.index(commonest)]
