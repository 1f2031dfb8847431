"""One person's decoder, and its file."""

from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from bci_app.acquisition.channels import have_positions, over_motor_cortex, positions
from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.files.opening import FilePath
from bci_app.acquisition.files.recording import person_of
from bci_app.calibration.evidence import outputs_of, probabilities
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.tensor_file import opened, save_tensors
from bci_app.calibration.scoring import Assessment, Verdict
from bci_app.calibration.thresholds import Thresholds, fit_thresholds
from bci_app.calibration.trial_map import TrialMap
from bci_app.calibration.trials import Trial, TrialLog
from bci_app.models.shallow.frozen import FrozenNetwork

_KIND = "profile"
_PLAIN = (
    "channels",
    "classes",
    "rate_hz",
    "created",
    "from_scratch",
    "simulated",
    "norm",
    "left_out",
    "sources",
    "people",
)
_WEAK_PATTERN = 0.6
_EDGE_HEIGHT = 0.35  # electrodes below this, on the unit sphere, lie next to the eyes, jaw and neck


@dataclass(frozen=True, eq=False)
class Profile:
    """Made by `calibrate`. Its scores come from trials that were each predicted before being trained on."""

    channels: tuple[str, ...]
    classes: tuple[str, ...]
    rate_hz: float
    created: str
    from_scratch: bool
    simulated: bool
    norm: str
    left_out: int
    sources: tuple[str, ...]  # the names of the files that it was calibrated on
    people: tuple[str, ...]  # whom its base model was pretrained on
    network: FrozenNetwork
    state: dict[str, Samples]
    covariance: Samples
    centres: Samples  # the mean features of imagery, and of rest
    rest_logits: Samples
    thresholds: Thresholds
    map: TrialMap
    log: TrialLog

    @cached_property
    def paradigm(self) -> Paradigm:
        return Paradigm.of(self.classes)

    @cached_property
    def assessment(self) -> Assessment:
        return self.log.assess(self.classes)

    @property
    def accuracy(self) -> float | None:
        return self.assessment.score.accuracy

    @property
    def above_chance(self) -> bool:
        return self.assessment.above_chance

    @property
    def verdict(self) -> Verdict:
        return self.assessment.verdict

    @cached_property
    def trials(self) -> list[Trial]:
        log = self.log
        rows = zip(log.labels, log.onsets_s.tolist(), log.features, log.logits, strict=True)
        return [Trial.of(self.classes, self.map, f, z, onset_s=onset, label=label) for label, onset, f, z in rows]

    @cached_property
    def patterns(self) -> Samples:
        """(classes, channels): how each electrode's power moves when the decoder favours a class, from −1 to 1."""
        if len(self.log.labels) < 2:
            return np.zeros((len(self.classes), len(self.channels)))
        shares = probabilities(self.log.logits, outputs_of(self.classes))
        powers = self.log.powers - np.median(self.log.powers, axis=1, keepdims=True)  # overall power has no place
        shares, powers = (table - table.mean(axis=0) for table in (shares, powers))
        # Nearly a correlation, so that a restless electrode does not stand out for its size alone.
        spreads = powers.std(axis=0) + 0.5 * powers.std()
        patterns = shares.T @ powers / np.maximum(spreads, 1e-9)
        return patterns / max(np.abs(patterns).max(), 1e-12)

    @property
    def notes(self) -> list[str]:
        """What the user should know beside the verdict."""
        notes = []
        if self.simulated:
            notes.append("This is the simulated person, so it says nothing about real EEG.")
        if self.from_scratch:
            cause = "" if have_positions(self.channels) else "The channels have no known positions. "
            notes.append(f"{cause}The decoder was trained from scratch, which needs more trials.")
        if seen := [person for person in map(person_of, self.sources) if person in self.people]:
            notes.append(f"The base model was pretrained on {seen[0]}, so scores on that person's files are too high.")
        if self.left_out:
            notes.append(f"Trials left out for artefacts or a bad signal: {self.left_out}.")
        sizes = np.abs(self.patterns).max(axis=0)
        strongest, motor = int(sizes.argmax()), sizes[over_motor_cortex(self.channels)].max(initial=0)
        if self.above_chance and positions(self.channels)[strongest, 2] < _EDGE_HEIGHT and motor < _WEAK_PATTERN:
            notes.append(f"The decoder leans most on {self.channels[strongest]}, so it may be reading eyes or jaw.")
        return notes

    def with_false_rate(self, false_per_minute: float) -> "Profile":
        """Return a copy whose thresholds allow about this many commands in a minute of rest."""
        fitted = fit_thresholds(self.rest_logits, self.log.peaks, outputs_of(self.classes), false_per_minute)
        return replace(self, thresholds=fitted)

    def as_json(self) -> dict[str, Any]:
        return (
            {name: getattr(self, name) for name in (*_PLAIN, "above_chance", "verdict", "notes") if name != "people"}
            | self.assessment.score.as_json()
            | {"thresholds": asdict(self.thresholds), "trials": [asdict(trial) for trial in self.trials]}
        )

    def save(self, path: FilePath) -> None:
        arrays = {"covariance": self.covariance, "centres": self.centres, "rest_logits": self.rest_logits}
        arrays |= {f"state.{name}": array for name, array in self.state.items()}
        arrays |= {f"map.layers.{i}": layer for i, layer in enumerate(self.map.layers)}
        for group in ("network", "map", "log"):
            parts = vars(getattr(self, group)).items()
            arrays |= {f"{group}.{name}": part for name, part in parts if isinstance(part, np.ndarray)}
        described = {name: getattr(self, name) for name in _PLAIN} | {
            "thresholds": asdict(self.thresholds),
            "labels": self.log.labels,
            "pool_length": self.network.pool_length,
            "stride": self.network.stride,
        }
        save_tensors(Path(path), _KIND, arrays, described)

    @classmethod
    def load(cls, path: FilePath) -> "Profile":
        with opened(Path(path), _KIND) as (arrays, described):
            plain: dict[str, Any] = {
                name: tuple(value) if isinstance(value, list) else value for name, value in described.items()
            }
            plain["layers"] = tuple(arrays[name] for name in sorted(arrays) if name.startswith("map.layers."))

            def rebuilt(record: type[Any], group: str) -> Any:
                names = [item.name for item in fields(record)]
                return record(*(plain[name] if name in plain else arrays[f"{group}.{name}"] for name in names))

            return cls(
                **{name: plain[name] for name in _PLAIN},
                **{name: arrays[name] for name in ("covariance", "centres", "rest_logits")},
                network=rebuilt(FrozenNetwork, "network"),
                state={
                    name.removeprefix("state."): array for name, array in arrays.items() if name.startswith("state.")
                },
                thresholds=Thresholds(**plain["thresholds"]),
                map=rebuilt(TrialMap, "map"),
                log=rebuilt(TrialLog, "log"),
            )
