"""What an evaluation has to compute: who is scored, under which protocol, and on whom their base is pretrained."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.training.base_model import shipped_base
from bci_app.offline.evaluation.folds import fold_of, outside_fold
from bci_app.offline.evaluation.people import Person

PEER_RECIPES = ("tangent-space", "csp")
# The HN paper fine-tunes on a fifth of the target person's trials.
_TRANSFER_SHARE = 0.2


@dataclass(frozen=True)
class Settings:
    """What all of an evaluation's jobs share. None means the usual value.

    Attributes
    ----------
    reading : mapping
        Keywords for opening each recording, such as ``events``.
    channels : tuple of str
        The channels to use. Empty means all.
    trials : int or None
        The most calibration trials.
    epochs : int or None
        The most epochs of the paper's recipe, and of braindecode's models.
    steps : int or None
        The most steps of pretraining.
    device : str or None
        The torch device.
    """

    reading: Mapping[str, Any] = field(default_factory=dict)
    channels: tuple[str, ...] = ()
    trials: int | None = None
    epochs: int | None = None
    steps: int | None = None
    device: str | None = None

    def open(self, files: Sequence[Path]) -> list[Recording]:
        """Open these files with the reading options."""
        return [Recording(file, **self.reading) for file in files]


@dataclass(frozen=True)
class Arm:
    """One way of training and scoring, which every person goes through.

    Attributes
    ----------
    protocol : str
        ``within``, ``across``, ``leave-one-out``, ``transfer``, or ``later``: across days where there are several.
    recipe : str
        ``default``, ``paper``, one of `PEER_RECIPES`, or the name of a braindecode model.
    norm : str
        Empty for a peer.
    batch_size : int
        0 for a peer.
    """

    protocol: str
    recipe: str
    norm: str = ""
    batch_size: int = 0

    @property
    def is_peer(self) -> bool:
        """Whether it is another decoder than ours."""
        return self.recipe not in ("default", "paper")

    def __str__(self) -> str:
        network = f", {self.norm.upper()}, batch {self.batch_size}" if self.norm else ""
        return f"{self.recipe} ({self.protocol}{network})"


@dataclass(frozen=True, eq=False)
class Split:
    """A person's recordings, parted into calibration and test.

    Attributes
    ----------
    earlier, later : list of Recording
    classes : tuple of str
    trial_count : int
        How many of the earlier trials to calibrate on.
    skipped : int
        How many of the later trials not to score, because a single file is both.
    """

    earlier: list[Recording]
    later: list[Recording]
    classes: tuple[str, ...]
    trial_count: int
    skipped: int


@dataclass(frozen=True)
class Job:
    """One score. `teachers` are the people to pretrain on; with none, our recipe starts from the shipped base."""

    arm: Arm
    seed: int
    person: Person
    teachers: tuple[Person, ...]
    settings: Settings

    def split(self) -> Split:
        """Open the person's recordings, and part them as the protocol says."""
        protocol = self.arm.protocol
        across = protocol == "across" or (protocol != "within" and len(self.person.days) > 1)
        earlier_files, later_files = self.person.across_days() if across else self.person.within_a_day()
        earlier = self.settings.open(earlier_files)
        later = self.settings.open(later_files)
        for recording in (earlier[0], later[0]):
            recording.require_labels()

        cued = sorted({name for recording in earlier for name in recording.classes})
        classes = tuple(self.settings.reading.get("classes") or cued)
        cue_count = sum(cue.label in classes for recording in earlier for cue in recording.cues)
        skipped = cue_count // 2 if earlier_files == later_files else 0
        available = skipped or cue_count
        usual = {"transfer": round(_TRANSFER_SHARE * available), "leave-one-out": 0}.get(protocol, available)
        wanted = usual if self.settings.trials is None else self.settings.trials
        return Split(earlier, later, classes, min(available, wanted), skipped)


def plan(people: Sequence[Person], protocol: str, recipe: str) -> list[tuple[Person, tuple[Person, ...]]]:
    """Return each person to score, with their teachers. Nobody is scored by a model that was pretrained on them."""
    if protocol == "transfer":  # the paper's 2→1, 4→3, … 1→9
        return [(people[i], (people[(i + 1) % len(people)],)) for i in range(0, len(people), 2)]
    if protocol == "leave-one-out":
        return [(person, tuple(other for other in people if other != person)) for person in people]
    seen = shipped_base().people if recipe == "default" else ()
    return [
        (person, tuple(outside_fold(fold_of(person, people), people)) if person.name in seen else ())
        for person in people
    ]
