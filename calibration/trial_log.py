"""The record of a profile's trials and sittings."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from bci_app.acquisition.markers import REST
from bci_app.calibration.evidence import probabilities
from bci_app.calibration.fingerprints import FINGERPRINT_LENGTH
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.spectra import muscle_tells_apart
from bci_app.calibration.training.tuned import INTENT
from bci_app.calibration.verdict import Assessment
from bci_app.models.stream.filtering import Samples

# The logit of a class that the decoder did not have yet.
_IMPOSSIBLE = -10.0
# Very short trials, and those of version 1, have no fingerprint. They are known by their time and by each channel's
# log power, to within this.
_SAME_POWER = 0.002


@dataclass(frozen=True, eq=False)
class Sitting:
    """One calibration, or one addition of trials.

    Attributes
    ----------
    created : str
        When it ended, in ISO 8601.
    assessment : Assessment
        Of its own trials alone.
    """

    created: str
    assessment: Assessment


@dataclass(frozen=True, eq=False)
class TrialLog:
    """What the decoder made of each trial, before it trained on that trial.

    Attributes
    ----------
    classes : tuple of str
        The class of each column of `logits`, before intent.
    labels : tuple of str
    onsets_s : ndarray, shape (trials,)
    features : ndarray, shape (trials, tuned filters)
    logits : ndarray, shape (trials, classes + 1)
    rarities : ndarray, shape (trials,)
        The share of its time that rest spends above the evidence which the trial sustained for its class.
    powers : ndarray, shape (trials, channels)
        Each electrode's log power in the decoder's band.
    bands : ndarray, shape (trials, 2, channels)
        See `band_powers`.
    fingerprints : ndarray, shape (trials, `FINGERPRINT_LENGTH`)
    """

    classes: tuple[str, ...]
    labels: tuple[str, ...]
    onsets_s: Samples
    features: Samples
    logits: Samples
    rarities: Samples
    powers: Samples
    bands: Samples
    fingerprints: Samples

    @classmethod
    def empty(cls, channel_count: int, filter_count: int) -> TrialLog:
        """Return a log with no trials and no classes."""
        shapes = ((), (filter_count,), (1,), (), (channel_count,), (2, channel_count))
        tables: list[Samples] = [np.empty((0, *shape), np.float32) for shape in shapes]
        tables.append(np.empty((0, FINGERPRINT_LENGTH), np.float16))
        return cls((), (), *tables)

    @property
    def tables(self) -> dict[str, Samples]:
        """The arrays, by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)[2:]}

    def plus(self, label: str, **row: Samples | float) -> TrialLog:
        """Return a copy with one more trial, given a value for each of `tables`."""
        tables = {name: np.concatenate([table, np.asarray(row[name])[None]]) for name, table in self.tables.items()}
        return TrialLog(self.classes, (*self.labels, label), **tables)

    def rows(self, chosen: slice | NDArray[np.bool_]) -> TrialLog:
        """Return a copy with only these trials."""
        labels = tuple(np.array(self.labels, object)[chosen])
        return TrialLog(self.classes, labels, **{name: table[chosen] for name, table in self.tables.items()})

    def for_classes(self, classes: Sequence[str]) -> TrialLog:
        """Return a copy whose logits have these classes' columns."""
        logits = np.full((len(self.labels), len(classes) + 1), _IMPOSSIBLE, np.float32)
        logits[:, INTENT] = self.logits[:, INTENT]
        for column, name in enumerate(classes):
            if name in self.classes:
                logits[:, column] = self.logits[:, self.classes.index(name)]
        return replace(self, classes=tuple(classes), logits=logits)

    def for_paradigm(self, paradigm: Paradigm) -> TrialLog:
        """Return a copy with only this paradigm's trials and columns.

        A switch is scored on the rest just before each of its trials, so that its two labels are equally common.
        """
        chosen = np.array([label in paradigm.classes for label in self.labels], bool)
        if paradigm.is_switch:
            chosen[:-1] |= chosen[1:] & np.array([label == REST for label in self.labels[:-1]], bool)
        return self.rows(chosen).for_classes(paradigm.classes)

    def assess(self, paradigm: Paradigm, candidates: int = 1) -> Assessment:
        """Judge the trials of this paradigm's labels. See `Assessment.of` for `candidates`."""
        log = self.for_paradigm(paradigm)
        targets = [paradigm.labels.index(label) for label in log.labels]
        shares = probabilities(log.logits) if targets else np.empty((0, max(1, len(paradigm.labels))))
        muscle = muscle_tells_apart(np.array(targets), log.bands)
        return Assessment.of(paradigm.labels, targets, shares, muscle=muscle, candidates=candidates)

    def holds(self, onset_s: float, powers: Samples) -> bool:
        """Return whether a stretch with this onset and these powers is already among the trials."""
        same_time = np.abs(self.onsets_s - onset_s) < 0.05
        same_power = (np.abs(self.powers[same_time] - powers) < _SAME_POWER).all(axis=1)
        return bool(same_power.any())
