"""A calibration in progress: it takes chunks and cues from any source, and has a profile ready at every moment."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np

from bci_app.acquisition.channels import columns_of, have_positions
from bci_app.acquisition.chunks import Chunk, Samples, SourceInfo
from bci_app.acquisition.files.recording import Cue
from bci_app.acquisition.markers import CLASSES, REST, ordered_classes, spoken
from bci_app.acquisition.ring import Ring
from bci_app.calibration.conditioning import Conditioner
from bci_app.calibration.evidence import outputs_of, probabilities
from bci_app.calibration.faults import Signal, frame_faults, loudness
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.scoring import Assessment
from bci_app.calibration.spans import Span, spans_of
from bci_app.calibration.thresholds import DEFAULT_FALSE_PER_MINUTE, fit_thresholds, sustained_peaks
from bci_app.calibration.training.base_model import INTENT, BaseModel
from bci_app.calibration.training.learner import Learner, Stretch
from bci_app.calibration.training.recipe import Recipe
from bci_app.calibration.trial_map import TrialMap
from bci_app.calibration.trials import TrialLog
from bci_app.errors import CalibrationError
from bci_app.models.stream.alignment import BLOCK_LENGTH, MEMORY_BLOCKS, Aligner

_HISTORY_LENGTH = MEMORY_BLOCKS * BLOCK_LENGTH
_SHORTEST, _FREE_REST_LENGTH, _FEEDBACK_LENGTH = 100, 1500, 200
_ARTEFACT_SHARE = 0.1
_REST_FRAMES = 5000
_QUICK_CENTRING, _FULL_CENTRING = 6, 60
_NEVER_S = 1e9


@dataclass(frozen=True, eq=False)
class TrialOutcome:
    """`signal` is the trial's filtered EEG. A trial that was left out was neither scored nor trained on."""

    label: str
    onset_s: float
    left_out: bool
    signal: Samples


class Calibrator:
    """`start` is a base model, an earlier profile to add trials to, or None to train from scratch.

    With `more_classes`, any class that is cued joins those given.
    """

    def __init__(
        self,
        channels: Sequence[str],
        classes: Iterable[str],
        start: BaseModel | Profile | None,
        *,
        more_classes: bool = False,
        recipe: Recipe | None = None,
        on_trial: Callable[[TrialOutcome], None] = lambda outcome: None,
    ) -> None:
        earlier = start if isinstance(start, Profile) else None
        self.channels = earlier.channels if earlier else tuple(channels)
        self.classes = ordered_classes([*classes, *(earlier.classes if earlier else ())])
        if not earlier and not have_positions(channels):
            start = None
        self._from_scratch = earlier.from_scratch if earlier else start is None
        self._known_classes = start.classes if start else ()
        recipe = replace(recipe or Recipe(), norm=earlier.norm) if earlier else recipe or Recipe()
        self._more_classes, self._norm, self.on_trial = more_classes, recipe.norm, on_trial
        self._people = start.people if start else ()
        untrained = self._from_scratch or not set(self.classes) <= set(self._known_classes)
        self._learner = Learner(self.channels, start, untrained=untrained, recipe=recipe)
        self._network = self._learner.network(self.classes or CLASSES, 1)[0]
        self.log = earlier.log if earlier else TrialLog.empty(len(self.channels))
        self.left_out = earlier.left_out if earlier else 0
        self.sources = list(earlier.sources if earlier else ())
        self._rest_logits = [earlier.rest_logits if earlier else np.empty((0, INTENT + 1))]
        self._free_rest: list[Stretch] = []
        self._covariance = earlier.covariance if earlier else None
        self._simulated = bool(earlier and earlier.simulated)

    def begin(self, info: SourceInfo) -> None:
        """Start on a recording or stream. Cues count their time from its first sample."""
        count = len(self.channels)
        self._columns = columns_of(self.channels, info.channels, info.name)
        self._rate_hz, self._simulated = info.rate_hz, self._simulated or info.simulated
        self._condition, self._aligner = Conditioner(count, info.rate_hz), Aligner(count, self._covariance)
        self._filtered, self._dead = Ring(_HISTORY_LENGTH, count), Ring(_HISTORY_LENGTH, count, bool)
        self._cues: list[Cue] = []
        self._spans: list[Span] = []
        self._next_span = 0
        self._young: list[Stretch] = []

    def add_cues(self, cues: Iterable[Cue]) -> None:
        self._cues = sorted([*self._cues, *cues], key=lambda cue: cue.onset_s)
        self._spans = spans_of(self._cues, _NEVER_S)

    def push(self, chunk: Chunk) -> None:
        for filtered, dead in self._condition(Chunk(chunk.samples[:, self._columns], after_gap=chunk.after_gap)):
            self._filtered.extend(filtered)
            self._dead.extend(dead)
            # Before the alignment moves on, so that a trial never depends on what came after it.
            self._take_spans(self._filtered.count)
            if self._filtered.count % BLOCK_LENGTH == 0:
                self._aligner.follow(self._filtered.last(BLOCK_LENGTH).astype(float), self._dead.last(BLOCK_LENGTH))
                if self._aligner.block_count:
                    self._covariance = self._aligner.covariance

    def end(self) -> None:
        """Use what there is of a trial or a rest that the end of the signal cut short."""
        self._take_spans(np.inf)

    @property
    def assessment(self) -> Assessment:
        return self.log.assess(self.classes)

    def feedback(self) -> dict[str, float] | None:
        """The class probabilities for the last two seconds."""
        if self._filtered.count < _FEEDBACK_LENGTH:
            return None
        logits = self._outputs(self._filtered.last(_FEEDBACK_LENGTH) @ self._aligner.transform)[1].mean(axis=0)
        return dict(zip(self.classes, probabilities(logits, outputs_of(self.classes)).tolist(), strict=True))

    def _outputs(self, aligned: Samples) -> tuple[Samples, Samples]:
        features = self._network.log_power(aligned)
        return features, self._network.classify(features)

    def _take_spans(self, until: float) -> None:
        while self._next_span < len(self._spans) and self._spans[self._next_span].stop <= until:
            span = self._spans[self._next_span]
            self._next_span += 1
            if self._more_classes and span.label in CLASSES:
                self.classes = ordered_classes([*self.classes, span.label])
            if span.label == REST or span.label in self.classes:
                self._take(span)

    def _take(self, span: Span) -> None:
        filtered, dead = self._filtered.between(span.start, span.stop), self._dead.between(span.start, span.stop)
        transform = self._aligner.transform.astype(np.float32)
        stretch = Stretch(filtered, filtered @ transform, span.stop)
        faults = frame_faults(loudness(stretch.aligned, dead, self._aligner))
        usable = len(filtered) >= _SHORTEST and self._covariance is not None and self._aligner.lost.mean() <= 0.25
        clean = usable and not span.rejected and Signal.FLAT not in faults and np.mean(faults > 0) <= _ARTEFACT_SHARE
        if span.label == REST:
            if usable and len(filtered) >= _FREE_REST_LENGTH:
                # Never trained on, so that it can set the thresholds.
                self._free_rest.append(Stretch(filtered, stretch.aligned, span.stop))
                self._young.append(self._free_rest[-1])
                self._free_rest = self._free_rest[-3:]
            elif clean:
                self._rest_logits.append(self._outputs(stretch.aligned)[1])
                self._keep(REST, stretch)
            return
        if clean:
            features, logits = self._outputs(stretch.aligned)
            peaks = sustained_peaks(logits, outputs_of(self.classes), self.classes.index(span.label))
            powers = np.log(np.square(filtered).mean(axis=0) + 1e-6)
            self.log = self.log.plus(
                span.label, span.onset_s, features.mean(axis=0), logits.mean(axis=0), np.array(peaks), powers
            )
            self._keep(span.label, stretch)
            self._young = [young for young in self._young if young.end > span.stop - _HISTORY_LENGTH // 2]
            for young in self._young:
                young.aligned = young.filtered @ transform
            self._learner.train()
            self._network = self._learner.network(self.classes, _QUICK_CENTRING)[0]
        else:
            self.left_out += 1
        self.on_trial(TrialOutcome(span.label, span.onset_s, not clean, filtered))

    def _keep(self, label: str, stretch: Stretch) -> None:
        self._learner.add(label, stretch)
        self._young.append(stretch)

    def missing(self) -> str | None:
        """Say what still stands in the way of a profile, if anything."""
        if self._covariance is None:
            return "There is no usable signal to calibrate on: it is flat, missing or shorter than a second."
        if len(self.classes) < 2:
            return "Calibration needs cues for two or more classes."
        if untaught := [name for name in self.classes if name not in (*self._known_classes, *self.log.labels)]:
            return f"There is no usable trial of {spoken(untaught[0])}, and no pretrained model for it."
        return None

    def profile(self, false_per_minute: float = DEFAULT_FALSE_PER_MINUTE) -> Profile:
        if (problem := self.missing()) or self._covariance is None:
            raise CalibrationError(problem)
        network, centres = self._learner.network(self.classes, _FULL_CENTRING)
        rest = list(self._rest_logits)
        for stretch in self._free_rest:
            powers = np.square(stretch.aligned).sum(axis=1) / self._aligner.usual_power
            rest.append(network.classify(network.log_power(stretch.aligned))[frame_faults(powers) == Signal.OK])
        rest_logits, outputs = np.concatenate(rest)[-_REST_FRAMES:].astype(np.float32), outputs_of(self.classes)
        return Profile(
            channels=self.channels,
            classes=self.classes,
            rate_hz=self._rate_hz,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            from_scratch=self._from_scratch,
            simulated=self._simulated,
            norm=self._norm,
            left_out=self.left_out,
            people=self._people,
            sources=tuple(self.sources),
            network=network,
            state=self._learner.state(network),
            covariance=self._covariance,
            centres=centres,
            rest_logits=rest_logits,
            thresholds=fit_thresholds(rest_logits, self.log.peaks, outputs, false_per_minute),
            map=TrialMap.fit(self.log.features, self.log.logits, outputs),
            log=self.log,
        )
