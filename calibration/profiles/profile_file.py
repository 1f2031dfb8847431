"""A profile's layout in its file."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bci_app.calibration.fingerprints import FINGERPRINT_LENGTH
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.migrations import profile_from_version_1
from bci_app.calibration.profiles.tensor_file import Contents, opened, save_contents
from bci_app.calibration.rest_model import RestModel
from bci_app.calibration.scoring import Score
from bci_app.calibration.thresholds import Thresholds
from bci_app.calibration.training.memory import Checkpoint, Memory, Stretch
from bci_app.calibration.training.tuned import TunedPart
from bci_app.calibration.trial_log import Sitting, TrialLog
from bci_app.calibration.trial_map import TrialMap
from bci_app.calibration.verdict import Assessment
from bci_app.home import Kind
from bci_app.models.shallow.frozen import FrozenNetwork
from bci_app.models.stream.filtering import Samples

if TYPE_CHECKING:
    from bci_app.calibration.profiles.profile import Profile

_SCALARS = "rate_hz created margin swapped left_out repeated rhythm_db from_scratch simulated norm"
_LISTS = "channels file_notes sources people"


@dataclass(frozen=True, eq=False)
class Outline:
    """What a list needs of a profile.

    Attributes
    ----------
    created, classes, assessment, simulated
        As in `Profile`.
    first_trial : ndarray, shape (1 or 0, `FINGERPRINT_LENGTH`)
        The fingerprint of the latest sitting's first trial, if it had one.
    """

    created: str
    classes: tuple[str, ...]
    assessment: Assessment
    simulated: bool
    first_trial: Samples


def write_profile(profile: Profile, path: Path) -> None:
    """Write a profile in the present version of the format."""
    memory = profile.memory
    tuned = memory.tuned
    signals = [np.empty((0, len(profile.channels))), *(stretch.aligned for stretch in memory.stretches)]
    arrays = {
        "covariance": profile.covariance,
        "rest_fingerprints": profile.rest_fingerprints,
        "memory.signal": np.concatenate(signals, dtype=np.float16),
        "memory.centres": tuned.centres,
    }
    arrays |= {f"layers.{i}": layer for i, layer in enumerate(profile.map.layers)}
    groups = {"network": profile.network, "tuned": tuned.network, "map": profile.map, "log": profile.log}
    for group, record in groups.items():
        arrays |= {f"{group}.{name}": part for name, part in vars(record).items() if isinstance(part, np.ndarray)}
    arrays |= {"rest.mean": profile.rest.mean, "rest.covariance": profile.rest.covariance}
    fields = {name: getattr(profile, name) for name in f"{_SCALARS} {_LISTS}".split()} | {
        "paradigm": profile.paradigm.as_json(),
        "pool": {"pool_length": profile.network.pool_length, "stride": profile.network.stride},
        "thresholds": asdict(profile.thresholds),
        "rest": {"separation": profile.rest.separation, "class_margin": profile.rest.class_margin},
        "labels": profile.log.labels,
        "sittings": [_sitting_as_json(sitting) for sitting in profile.sittings],
        "memory": {
            "classes": tuned.classes,
            "pretrained": tuned.pretrained,
            "intent_filter_count": tuned.intent_filter_count,
            "rounds": memory.rounds,
            "stretches": [(each.label, len(each.aligned), each.record) for each in memory.stretches],
        },
    }
    if memory.checkpoint:
        arrays |= {"checkpoint.kernel": memory.checkpoint.kernel, "checkpoint.classifier": memory.checkpoint.classifier}
        fields["random_state"] = memory.checkpoint.random_state
    save_contents(path, Kind.PROFILE, Contents(arrays, fields))


def read_profile(path: Path) -> dict[str, Any]:
    """Return the fields of a `Profile` from a file of any version."""
    with opened(path, Kind.PROFILE) as contents:
        return profile_from_version_1(contents) if contents.version == 1 else _profile_fields(contents)


def read_outline(path: Path) -> Outline | None:
    """Return a profile's outline without reading its arrays, or None if its version keeps its scores in them."""
    with opened(path, Kind.PROFILE, lazily=True) as contents:
        if contents.version == 1:
            return None
        fields = contents.fields
        classes = Paradigm.from_json(fields["paradigm"]).classes
        latest = _sitting_from_json(fields["sittings"][-1])
        first_trial: Samples = np.empty((0, FINGERPRINT_LENGTH), np.float16)
        if trial_count := latest.assessment.score.count:
            row = len(fields["labels"]) - trial_count
            first_trial = contents.arrays["log.fingerprints"][row : row + 1]
        return Outline(fields["created"], classes, latest.assessment, fields["simulated"], first_trial)


def _profile_fields(contents: Contents) -> dict[str, Any]:
    fields = contents.fields
    paradigm = Paradigm.from_json(fields["paradigm"])
    layers = tuple(layer for _, layer in sorted(contents.group("layers").items()))
    return {
        **{name: fields[name] for name in _SCALARS.split()},
        **{name: tuple(fields[name]) for name in _LISTS.split()},
        "paradigm": paradigm,
        "network": FrozenNetwork(**contents.group("network"), **fields["pool"]),
        "covariance": contents.arrays["covariance"],
        "rest": RestModel(**contents.group("rest"), **fields["rest"]),
        "thresholds": Thresholds(**fields["thresholds"]),
        "map": TrialMap(layers=layers, **contents.group("map")),
        "memory": _memory(contents),
        "log": TrialLog(paradigm.classes, tuple(fields["labels"]), **contents.group("log")),
        "sittings": tuple(map(_sitting_from_json, fields["sittings"])),
        "rest_fingerprints": contents.arrays["rest_fingerprints"],
    }


def _memory(contents: Contents) -> Memory:
    fields = contents.fields["memory"]
    tuned = TunedPart(
        FrozenNetwork(**contents.group("tuned"), **contents.fields["pool"]),
        tuple(fields["classes"]),
        tuple(fields["pretrained"]),
        fields["intent_filter_count"],
        contents.arrays["memory.centres"],
    )
    signal = contents.arrays["memory.signal"].astype(np.float32)
    stretches = []
    for label, length, record in fields["stretches"]:
        stretches.append(Stretch(label, signal[:length], record))
        signal = signal[length:]
    stored = contents.group("checkpoint")
    checkpoint = Checkpoint(**stored, random_state=contents.fields["random_state"]) if stored else None
    return Memory(tuned, fields["rounds"], tuple(stretches), checkpoint)


def _sitting_as_json(sitting: Sitting) -> dict[str, Any]:
    score = sitting.assessment.score
    stored_score = {"classes": score.classes, "confusion": score.confusion.tolist()}
    return vars(sitting.assessment) | {"created": sitting.created, "score": stored_score}


def _sitting_from_json(stored: dict[str, Any]) -> Sitting:
    score = Score(tuple(stored["score"]["classes"]), np.array(stored["score"]["confusion"], int))
    assessment = Assessment(score, stored["log_e_value"], stored["muscle"], stored["earlier_count"])
    return Sitting(stored["created"], assessment)
