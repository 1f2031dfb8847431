"""What the decoder made of each trial."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bci_app.acquisition.chunks import Samples
from bci_app.calibration.evidence import outputs_of, probabilities
from bci_app.calibration.scoring import Assessment, Score, log_e_value
from bci_app.calibration.thresholds import DWELL_FRAMES
from bci_app.calibration.training.base_model import FILTERS, INTENT
from bci_app.calibration.trial_map import TrialMap


@dataclass(frozen=True)
class Trial:
    """`label` is None where the file does not say. `rejected` is the file's own artefact mark."""

    onset_s: float
    label: str | None
    predicted: str
    probabilities: dict[str, float]
    point: tuple[float, float]
    rejected: bool = False
    recording: str = ""

    @classmethod
    def of(
        cls, classes: Sequence[str], trial_map: TrialMap, features: Samples, logits: Samples, **fields: Any
    ) -> "Trial":
        outputs = outputs_of(classes)
        shares, (x, y) = probabilities(logits, outputs), trial_map.place(features, logits, outputs).tolist()
        named = dict(zip(classes, shares.tolist(), strict=True))
        return cls(predicted=classes[int(shares.argmax())], probabilities=named, point=(x, y), **fields)


def score_trials(classes: Sequence[str], trials: Sequence[Trial]) -> Score:
    known = [(trial.label, trial.predicted) for trial in trials if trial.label and trial.label in classes]
    return Score.of(classes, [label for label, _ in known], [predicted for _, predicted in known])


@dataclass(frozen=True, eq=False)
class TrialLog:
    """The network's output for each calibration trial, taken before it trained on that trial."""

    labels: tuple[str, ...]
    onsets_s: Samples
    features: Samples
    logits: Samples
    peaks: Samples  # see thresholds.sustained_peaks
    powers: Samples  # each electrode's log band power

    @classmethod
    def empty(cls, channel_count: int) -> "TrialLog":
        widths = FILTERS, INTENT + 1, len(DWELL_FRAMES), channel_count
        return cls((), np.empty(0), *(np.empty((0, width)) for width in widths))

    def plus(self, label: str, onset_s: float, *rows: Samples) -> "TrialLog":
        tables = zip((self.features, self.logits, self.peaks, self.powers), rows, strict=True)
        return TrialLog((*self.labels, label), np.append(self.onsets_s, onset_s), *map(np.vstack, tables))

    def first(self, count: int) -> "TrialLog":
        return TrialLog(*(column[:count] for column in vars(self).values()))

    def assess(self, classes: Sequence[str]) -> Assessment:
        shares = probabilities(self.logits, outputs_of(classes)) if self.labels else np.empty((0, len(classes)))
        score = Score.of(classes, self.labels, [classes[i] for i in shares.argmax(axis=1)])
        return Assessment(score, log_e_value([classes.index(label) for label in self.labels], shares))
