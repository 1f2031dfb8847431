"""Scoring one job with its recipe: our calibration, the HN paper's training, or a peer."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.from_recordings import Base, calibrate
from bci_app.calibration.training.base_model import shipped_base
from bci_app.calibration.training.population import load_run
from bci_app.errors import CalibrationError
from bci_app.offline.evaluation.cache import decoder_stamp, fingerprint
from bci_app.offline.evaluation.jobs import PEER_RECIPES, Job, Split
from bci_app.offline.evaluation.trial_arrays import Trials, cut_trials, high_pass, motor_band
from bci_app.offline.replaying import replay

# A base of few people gets fewer steps, since it has less to learn.
_STEPS_PER_TEACHER = 300
# The HN paper trains on the source person at this batch size, before it fine-tunes.
_SOURCE_BATCH_SIZE = 8

Row = dict[str, object]


def base_path(job: Job, folder: Path) -> Path | None:
    """Return where the base of this job's teachers is kept, or None if the job needs no such base."""
    if job.arm.recipe != "default" or not job.teachers:
        return None
    files = [file for person in job.teachers for file in person.files_and_companions()]
    return folder / f"base-{fingerprint((decoder_stamp(), job.settings, job.teachers), files)}.safetensors"


def train_base(job: Job, path: Path) -> None:
    """Pretrain on the job's teachers, and save the base."""
    from bci_app.calibration.training.pretraining import STEPS, pretrain  # braindecode is slow to load

    settings = job.settings
    runs = [load_run(recording) for person in job.teachers for recording in settings.open(person.files)]
    steps = min(settings.steps or STEPS, _STEPS_PER_TEACHER * len(job.teachers))
    pretrain(runs, steps=steps, channels=settings.channels or None, device=settings.device).save(path)


def score(job: Job, folder: Path) -> Row:
    """Return the job's row of results. `folder` holds the bases that `train_base` saved."""
    split = job.split()
    if job.arm.recipe == "default":
        scores = _our_scores(job, split, folder)
    elif job.arm.recipe in PEER_RECIPES:
        scores = _peer_scores(job, split)
    elif job.arm.is_peer:
        scores = _deep_peer_scores(job, split)
    else:
        scores = _paper_scores(job, split)
    return asdict(job.arm) | {"seed": job.seed, "person": job.person.name, "trials": split.trial_count} | scores


def _our_scores(job: Job, split: Split, folder: Path) -> Row:
    base: Base = base_path(job, folder)
    if base is None and job.person.name in shipped_base().people:
        base = "scratch"
    profile = calibrate(
        split.earlier,
        split.trial_count,
        seed=job.seed,
        base=base,
        channels=job.settings.channels or None,
        classes=split.classes,
        norm=job.arm.norm,
        batch_size=job.arm.batch_size,
    )
    trials = [trial for trial in replay(split.later, profile).trials if trial.label in profile.paradigm.labels]
    if split.skipped:
        first_unseen = [trial for trial in trials if trial.label in split.classes][split.skipped]
        trials = [trial for trial in trials if trial.onset_s >= first_unseen.onset_s]
    trials = [trial for trial in trials if not trial.trained_on]
    if not any(trial.label in split.classes for trial in trials):
        name = split.later[0].info.name
        raise CalibrationError(f"{name} has no trials to score: they are of other classes, or copies of earlier ones.")
    start = "scratch" if profile.from_scratch else "other people" if job.teachers else "shipped base"
    return {"accuracy": np.mean([trial.label == trial.predicted for trial in trials]), "start": start}


def _trials(job: Job, split: Split, recordings: Sequence[Recording]) -> Trials:
    design = motor_band if job.arm.is_peer else high_pass
    channels = job.settings.channels or split.earlier[0].good_channels
    trials = Trials.joined(cut_trials(each, channels, split.classes, design(each.info.rate_hz)) for each in recordings)
    if len(set(trials.labels)) < 2:
        name = recordings[0].info.name
        raise CalibrationError(f"The {job.arm.recipe} recipe needs trials of two classes, which {name} lacks.")
    return trials


def _peer_scores(job: Job, split: Split) -> Row:
    from bci_app.offline.evaluation.peers import WINDOW_S, Recentred, csp_lda, tangent_space  # needs pyRiemann

    own = _trials(job, split, split.earlier)[: split.trial_count]
    test = _trials(job, split, split.later)[split.skipped :]
    trials = Recentred.of(own.covariances(*WINDOW_S), own.labels, test.covariances(*WINDOW_S))
    if not trials.can_train_alone:
        raise CalibrationError(f"The {job.arm.recipe} recipe needs more of the person's own trials; raise --trials.")
    predicted = csp_lda(trials) if job.arm.recipe == "csp" else tangent_space(trials)
    return {"accuracy": np.mean(predicted == test.labels), "start": "scratch"}


def _deep_peer_scores(job: Job, split: Split) -> Row:
    from bci_app.offline.evaluation.deep_peers import deep_predictions  # needs pyRiemann

    own = _trials(job, split, split.earlier)[: split.trial_count]
    test = _trials(job, split, split.later)[split.skipped :]
    predicted = deep_predictions(job.arm.recipe, own, test, job.seed, job.settings.epochs)
    return {"accuracy": np.mean(predicted == test.labels), "start": "scratch"}


def _paper_scores(job: Job, split: Split) -> Row:
    # braindecode is slow to load.
    from bci_app.calibration.training.torch_network import checked_device, seeded_torch
    from bci_app.offline.evaluation.paper_recipe import MAX_EPOCHS, PaperTraining

    own = _trials(job, split, split.earlier)[: split.trial_count]
    test = _trials(job, split, split.later)[split.skipped :]
    if len(own) == 1 or not (len(own) or job.teachers):
        raise CalibrationError("The paper recipe needs two or more of the person's own trials; raise --trials.")
    device = checked_device(job.settings.device)
    with seeded_torch(job.seed, device):
        training = PaperTraining(test, split.classes, job.arm.norm, job.settings.epochs or MAX_EPOCHS, device)
        if job.teachers:
            files = [file for person in job.teachers for file in person.training_files]
            source = _trials(job, split, job.settings.open(files))
            final, best = training.fit(source, _SOURCE_BATCH_SIZE if len(own) else job.arm.batch_size)
        if len(own):
            final, best = training.fit(own, job.arm.batch_size)
    return {"accuracy": final, "start": "other people" if job.teachers else "scratch", "best_of_last_10_on_test": best}
