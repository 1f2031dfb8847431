"""One person's decoder."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bci_app.acquisition.channels import have_positions
from bci_app.acquisition.files.opening import FilePath
from bci_app.acquisition.files.recording import person_of
from bci_app.acquisition.markers import REST
from bci_app.calibration.evidence import probabilities
from bci_app.calibration.expectation import Expectation
from bci_app.calibration.findings import Finding, findings_of
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.profile_file import read_profile, write_profile
from bci_app.calibration.rest_model import RestModel
from bci_app.calibration.thresholds import Thresholds
from bci_app.calibration.training.memory import Memory
from bci_app.calibration.trial_log import Sitting, TrialLog
from bci_app.calibration.trial_map import TrialMap
from bci_app.calibration.trials import Trial
from bci_app.calibration.verdict import Assessment, Verdict
from bci_app.errors import check_type
from bci_app.models.shallow.frozen import FrozenNetwork
from bci_app.models.stream.filtering import Samples

if TYPE_CHECKING:
    from bci_app.models.shallow.network import HNShallowFBCSPNet

_IN_JSON = "channels classes rate_hz created from_scratch simulated norm left_out sources above_chance verdict notes"


@dataclass(frozen=True, eq=False)
class Profile:
    """One person's decoder, with the record of how it did. `calibrate` makes it.

    Its scores come from trials that were each predicted before being trained on, and describe the latest sitting.

    Attributes
    ----------
    channels : tuple of str
    paradigm : Paradigm
    rate_hz : float
        The amplifier's rate in the latest sitting.
    created : str
        In ISO 8601.
    network : FrozenNetwork
        With an output for each class, then one for intent.
    covariance : ndarray, shape (channels, channels)
        Where the alignment starts, in squared microvolts.
    rest : RestModel
    thresholds : Thresholds
    margin : float or None
        The mean lead, in log-odds, of the right label on trials that it had not seen. Version 1 has none.
    swapped : float
        The probability that left and right are the other way round from the base's, or from the earlier sittings'.
    map : TrialMap
    memory : Memory
        What it needs to go on learning.
    log : TrialLog
    sittings : tuple of Sitting
        Oldest first.
    rest_fingerprints : ndarray
        By which it knows rest that it has trained on.
    left_out, repeated : int
        How many trials of the latest sitting were spoiled, and how many had been trained on before.
    rhythm_db : float or None
        How far the motor rhythm stood out at rest in the latest sitting.
    file_notes : tuple of str
        What was amiss with the latest sitting's files.
    sources, people : tuple of str
        The files that it was calibrated on, and whom its base model was pretrained on.
    from_scratch, simulated : bool
    norm : str

    Examples
    --------
    >>> profile = bci_app.Profile.load("me.safetensors")  # doctest: +SKIP
    >>> print(profile.verdict, profile.assessment, profile.expectation)  # doctest: +SKIP
    """

    channels: tuple[str, ...]
    paradigm: Paradigm
    rate_hz: float
    created: str
    network: FrozenNetwork
    covariance: Samples
    rest: RestModel
    thresholds: Thresholds
    margin: float | None
    swapped: float
    map: TrialMap
    memory: Memory
    log: TrialLog
    sittings: tuple[Sitting, ...]
    rest_fingerprints: Samples
    left_out: int
    repeated: int
    rhythm_db: float | None
    file_notes: tuple[str, ...]
    sources: tuple[str, ...]
    people: tuple[str, ...]
    from_scratch: bool
    simulated: bool
    norm: str

    @property
    def classes(self) -> tuple[str, ...]:
        """What it can command."""
        return self.paradigm.classes

    @property
    def assessment(self) -> Assessment:
        """What the latest sitting showed."""
        return self.sittings[-1].assessment

    @property
    def accuracy(self) -> float | None:
        """The latest sitting's share of right trials, or None if it had none."""
        return self.assessment.score.accuracy

    @property
    def above_chance(self) -> bool:
        """Whether the latest sitting proved control."""
        return self.assessment.above_chance

    @property
    def verdict(self) -> Verdict:
        """The latest sitting's verdict."""
        return self.assessment.verdict

    @cached_property
    def expectation(self) -> Expectation:
        """What to expect of steering and answering."""
        return Expectation.of(self.log, self.paradigm.labels, self.thresholds.false_per_minute)

    @cached_property
    def findings(self) -> list[Finding]:
        """What the calibration saw, such as muscle or swapped sides, each with its next step."""
        return findings_of(self)

    @cached_property
    def trials(self) -> list[Trial]:
        """Every sitting's trials, as they were predicted before being trained on."""
        return self.latest_trials(len(self.log.labels))

    def latest_trials(self, count: int) -> list[Trial]:
        """Return the last `count` of `trials`, without the time that a long record's others would take."""
        log = self.log.rows(slice(max(0, len(self.log.labels) - count), None))
        rows = zip(log.labels, log.onsets_s.tolist(), log.features, log.logits, strict=True)
        return [
            Trial.of(self.paradigm.labels, self.map, features, logits, onset_s=onset_s, label=label)
            for label, onset_s, features, logits in rows
        ]

    @cached_property
    def patterns(self) -> Samples:
        """(labels, channels): how each electrode's power moves when the decoder favours a label, from -1 to 1."""
        if len(self.log.labels) < 2:
            return np.zeros((len(self.paradigm.labels), len(self.channels)))
        shares = probabilities(self.log.logits)
        # Overall power has no place on the scalp.
        powers = self.log.powers - np.median(self.log.powers, axis=1, keepdims=True)
        powers -= powers.mean(axis=0)
        # Nearly a correlation, so that a restless electrode does not stand out for its size alone.
        spreads = powers.std(axis=0) + 0.5 * powers.std()
        patterns = (shares - shares.mean(axis=0)).T @ powers / np.maximum(spreads, 1e-9)
        return patterns / max(np.abs(patterns).max(), 1e-12)

    @property
    def notes(self) -> list[str]:
        """What the user should know beside the verdict, a sentence or two each."""
        notes = []
        if self.simulated:
            notes.append("This is the simulated person, so it says nothing about real EEG.")
        if self.from_scratch:
            cause = "" if have_positions(self.channels) else "The channels have no known positions. "
            notes.append(f"{cause}The decoder was trained from scratch, which needs more trials.")
        if seen := self.pretrained_on(self.sources):
            notes.append(f"The base model was pretrained on {seen}, so scores on that person's files are too high.")
        if self.memory.stretches and all(stretch.label != REST for stretch in self.memory.stretches):
            notes.append("There was no rest between the trials, so it can score cues but may give hardly a command.")
        if self.left_out:
            notes.append(f"Trials left out for artefacts or a bad signal: {self.left_out}.")
        if self.repeated:
            notes.append(f"Trials left out because it was already calibrated on the same signal: {self.repeated}.")
        return [*notes, *self.file_notes, *map(str, self.findings)]

    def pretrained_on(self, file_names: tuple[str, ...]) -> str | None:
        """Return the first person, among those whose files have these names, whom the base model has seen."""
        people = {person.casefold(): person for person in self.people}
        owners = (person_of(name).casefold() for name in file_names)
        return next((people[owner] for owner in owners if owner in people), None)

    def with_false_rate(self, false_per_minute: float) -> Profile:
        """Return a copy whose thresholds allow about this many commands in a minute of rest."""
        return replace(self, thresholds=Thresholds.fit(self.rest, false_per_minute))

    def as_module(self) -> "HNShallowFBCSPNet":  # noqa: UP037 (unquoted, it fails inspect.signature)
        """Return the network as a torch module, which reads aligned (batch, channels, samples) at 100 Hz."""
        from bci_app.calibration.training.torch_network import thaw  # decoding needs no torch

        return thaw(self.network, self.norm)

    def as_json(self) -> dict[str, Any]:
        """Return the results in a form that JSON can hold."""
        sittings = [
            {"created": each.created, "verdict": each.assessment.verdict} | each.assessment.score.as_json()
            for each in self.sittings
        ]
        return (
            {name: getattr(self, name) for name in _IN_JSON.split()}
            | self.assessment.score.as_json()
            | {
                "thresholds": asdict(self.thresholds),
                "expectation": asdict(self.expectation),
                "findings": [asdict(finding) for finding in self.findings],
                "sittings": sittings,
                "trials": [asdict(trial) for trial in self.trials],
            }
        )

    def save(self, path: FilePath) -> None:
        """Write it as one safetensors file that only its owner can read. It replaces no file but a profile."""
        check_type("path", path, str | PathLike, "a path")
        write_profile(self, Path(path))

    @classmethod
    def load(cls, path: FilePath) -> Profile:
        """Read a profile of any version."""
        check_type("path", path, str | PathLike, "a path")
        return cls(**read_profile(Path(path)))
