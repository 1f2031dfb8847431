"""One score: a person, a protocol and a recipe. Nobody is scored by a model that was pretrained on them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bci_app.acquisition.files.recording import Recording
from bci_app.acquisition.markers import CLASSES
from bci_app.calibration.from_recordings import Base, calibrate
from bci_app.calibration.training.base_model import BaseModel, shipped_base
from bci_app.calibration.training.fine_tuning import checked_device, seeded_torch
from bci_app.calibration.training.pretraining import STEPS, load_run, pretrain
from bci_app.offline.evaluation.paper_recipe import MAX_EPOCHS, PaperTraining, trials_of
from bci_app.offline.evaluation.people import Person
from bci_app.offline.replaying import replay

_TRANSFER_SHARE, _SOURCE_BATCH_SIZE, _FOLDS, _ONE_PERSON_STEPS = 0.2, 8, 4, 300


@dataclass(frozen=True)
class Settings:
    events: tuple[tuple[str, str], ...] = ()
    channels: tuple[str, ...] = ()
    trials: int | None = None
    epochs: int = MAX_EPOCHS
    steps: int = STEPS
    device: str | None = None


@dataclass(frozen=True)
class Job:
    """`teachers` are the people to pretrain on; with none, our recipe starts from the shipped base."""

    protocol: str
    recipe: str
    norm: str
    batch_size: int
    seed: int
    person: Person
    teachers: tuple[Person, ...]
    settings: Settings


def fingerprint(description: object, people: Sequence[Person]) -> str:
    """Changes with the settings and the files, so that a resumed run never reuses a stale result."""
    files = [(file.stat().st_size, file.stat().st_mtime_ns) for person in people for file in person.files]
    return hashlib.sha256(repr((description, people, files)).encode()).hexdigest()[:20]


def plan(people: Sequence[Person], protocol: str, recipe: str) -> list[tuple[Person, tuple[Person, ...]]]:
    """Return each person to score, with their teachers."""
    if protocol == "transfer":  # the paper's 2→1, 4→3, … 1→9
        return [(people[i], (people[(i + 1) % len(people)],)) for i in range(0, len(people), 2)]
    if protocol == "leave-one-out":
        return [(person, tuple(other for other in people if other != person)) for person in people]
    seen = set(shipped_base().people if recipe == "default" else ())
    return [
        (person, tuple(other for j, other in enumerate(people) if (i - j) % _FOLDS and person.name in seen))
        for i, person in enumerate(people)
    ]


def _opened(files: Sequence[Path], settings: Settings) -> list[Recording]:
    return [Recording(file, events=dict(settings.events)) for file in files]


def base_path(job: Job, folder: Path) -> Path | None:
    wanted = job.recipe == "default" and job.teachers
    return folder / f"base-{fingerprint(job.settings, job.teachers)}.safetensors" if wanted else None


def train_base(job: Job, path: Path) -> None:
    settings = job.settings
    runs = [load_run(recording) for person in job.teachers for recording in _opened(person.files, settings)]
    steps = min(settings.steps, _ONE_PERSON_STEPS * len(job.teachers))
    pretrain(runs, steps=steps, channels=settings.channels or None, device=settings.device).save(path)


def run_job(job: Job, folder: Path) -> dict[str, object]:
    person, settings = job.person, job.settings
    across = job.protocol == "across" or (job.protocol != "within" and len(person.days) > 1)
    earlier_files, later_files = person.across_days() if across else person.within_a_day()
    earlier, later = _opened(earlier_files, settings), _opened(later_files, settings)
    labels = [cue.label for recording in earlier for cue in recording.cues if cue.label in CLASSES]
    skipped = len(labels) // 2 if earlier_files == later_files else 0
    available = skipped or len(labels)
    usual = {"transfer": round(_TRANSFER_SHARE * available), "leave-one-out": 0}.get(job.protocol, available)
    count = min(available, usual if settings.trials is None else settings.trials)
    later[0].require_labels()
    row = {name: getattr(job, name) for name in ("protocol", "recipe", "norm", "batch_size", "seed")}
    row |= {"person": person.name, "trials": count}

    if job.recipe == "default":
        path = base_path(job, folder)
        base: Base = BaseModel.load(path) if path else "scratch" if person.name in shipped_base().people else None
        channels = settings.channels or None
        profile = calibrate(
            earlier, count, seed=job.seed, base=base, channels=channels, norm=job.norm, batch_size=job.batch_size
        )
        trials = [trial for trial in replay(later, profile).trials if trial.label in profile.classes][skipped:]
        return row | {"accuracy": float(np.mean([trial.label == trial.predicted for trial in trials]))}

    shared = settings.channels or earlier[0].good_channels, sorted(set(labels)), checked_device(settings.device)
    own, test = trials_of(earlier, *shared), trials_of(later, *shared)
    test = test[0][skipped:], test[1][skipped:]
    with seeded_torch(job.seed):
        training = PaperTraining(own, len(shared[1]), earlier[0].info.rate_hz, job.norm, settings.epochs)
        if job.teachers:
            files = [
                file for each in job.teachers for file in (each.across_days()[0] if len(each.days) > 1 else each.files)
            ]
            scores = training.fit(
                trials_of(_opened(files, settings), *shared), _SOURCE_BATCH_SIZE if count else job.batch_size, test
            )
        if count or not job.teachers:
            scores = training.fit((own[0][:count], own[1][:count]), job.batch_size, test)
    return row | {"accuracy": scores[0], "best_of_last_10_on_test": scores[1]}
