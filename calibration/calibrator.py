"""A calibration in progress: it takes chunks and cues from any source, and has a profile ready at every moment."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from bci_app.acquisition.channels import have_positions
from bci_app.acquisition.chunks import Chunk, SourceInfo
from bci_app.acquisition.files.recording import Cue
from bci_app.acquisition.markers import MOVEMENTS, REST, class_in_words
from bci_app.calibration.evidence import intent, probabilities
from bci_app.calibration.intake import Cut, Intake
from bci_app.calibration.ledger import Ledger
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.continuing import memory_to_continue
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.rest_model import RestModel
from bci_app.calibration.spans import Span, pieces_of
from bci_app.calibration.thresholds import DEFAULT_FALSE_PER_MINUTE, Thresholds
from bci_app.calibration.training.base_model import BaseModel
from bci_app.calibration.training.learner import Learner
from bci_app.calibration.training.memory import Memory
from bci_app.calibration.training.recipe import Recipe
from bci_app.calibration.training.tuned import TunedPart
from bci_app.calibration.trial_map import TrialMap
from bci_app.calibration.verdict import Assessment
from bci_app.errors import CalibrationError
from bci_app.models.shallow.frozen import FrozenNetwork
from bci_app.models.stream.filtering import Samples

# Between trials the decoder is centred on a few stretches of each label, which is quick and follows drift.
_QUICK_CENTRING = 6
_FULL_CENTRING = 60
# One more trial changes little once there are many, so the decoder is assembled again when they have grown by this.
_REFIT_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class TrialOutcome:
    """What became of a cued trial.

    Attributes
    ----------
    label : str
    onset_s : float
    left_out : bool
        Whether it was neither scored nor trained on.
    signal : ndarray, shape (samples, channels)
        Its filtered EEG.
    """

    label: str
    onset_s: float
    left_out: bool
    signal: Samples


@dataclass(frozen=True, eq=False)
class _Decodable:
    network: FrozenNetwork
    rest: RestModel
    covariance: Samples | None


class Calibrator:
    """Scores each trial with the decoder as it stands, then learns from it. One calibrator is one sitting.

    For each recording or connection, call `begin`, then `add_cues` and `push` as they come, then `end`.

    Parameters
    ----------
    channels : sequence of str
    paradigm : Paradigm
    start : BaseModel, Profile or None
        A base model, an earlier profile to add trials to (whose channels are used), or None to train from scratch.
    more_classes : bool
        Whether any movement that is cued joins the paradigm.
    recipe : Recipe, optional
    on_trial : callable
        Called with a `TrialOutcome` after each cued trial.

    Attributes
    ----------
    channels : tuple of str
    paradigm : Paradigm
    ledger : Ledger
        The trials so far, and where they came from.
    """

    def __init__(
        self,
        channels: Sequence[str],
        paradigm: Paradigm,
        start: BaseModel | Profile | None,
        *,
        more_classes: bool = False,
        recipe: Recipe | None = None,
        on_trial: Callable[[TrialOutcome], None] = lambda outcome: None,
    ) -> None:
        recipe = recipe or Recipe()
        if isinstance(start, Profile):
            channels = start.channels
            paradigm = replace(start.paradigm, timing=paradigm.timing).with_classes(paradigm.classes)
            recipe = replace(recipe, norm=start.norm)
            memory = memory_to_continue(start, recipe.seed)
        elif start is not None and have_positions(channels):
            memory = Memory(start.on_channels(channels))
        else:
            start = None
            memory = Memory(TunedPart.untrained(channels, recipe.seed))
        self.channels = tuple(channels)
        self.paradigm = paradigm
        self.ledger = Ledger(self.channels, start, recipe.norm, memory.tuned.centres.shape[1])
        self._more_classes = more_classes
        self._on_trial = on_trial
        self._learner = Learner(self.channels, memory, recipe)
        self._covariance = start.covariance if isinstance(start, Profile) else None
        self._intake: Intake | None = None
        self._refit()

    def begin(self, info: SourceInfo, name: str | None = None) -> None:
        """Start on a recording or stream. `name` is that of the file which holds it, if one does."""
        self.ledger.add_source(info, name)
        self._intake = Intake(info, self.channels, self._decodable(), self.paradigm.timing)

    def add_cues(self, cues: Iterable[Cue]) -> None:
        """Take cues, which count their time from the first sample since `begin`."""
        self._current.add_cues(cues)

    def push(self, chunk: Chunk) -> None:
        """Take the next samples, and learn from the trials and rests that they complete."""
        for span in self._current.push(chunk):
            self._take(span)
        if self._current.decoder.aligner.block_count:
            self._covariance = self._current.decoder.aligner.covariance

    def end(self) -> None:
        """Use what there is of a trial or a rest that the end of the signal cut short."""
        for span in self._current.unfinished_spans():
            self._take(span)

    def assess(self, classes: Sequence[str] | None = None, candidates: int = 1) -> Assessment:
        """Judge this sitting's trials, of all classes or of these. See `Assessment.of` for `candidates`."""
        return self.ledger.assess(self._chosen(classes), candidates)

    def feedback(self) -> dict[str, float] | None:
        """Return each label's probability over the last two seconds, and under ``rest`` that of no imagery."""
        logits = self._current.recent_logits()
        if logits is None or not self.paradigm.classes:
            return None
        shares = dict(zip(self.paradigm.labels, probabilities(logits).tolist(), strict=True))
        return shares | {REST: 1 - float(intent(logits))}

    def missing(self, classes: Sequence[str] | None = None) -> str | None:
        """Say what still stands in the way of a profile, if anything."""
        paradigm = self._chosen(classes)
        if self._covariance is None:
            return "There is no usable signal to calibrate on: it is flat, missing, not from a scalp, or too short."
        if len(paradigm.classes) < (2 if self._more_classes else 1):
            return "Calibration needs cues for two or more classes."
        labels = self.ledger.log.labels
        if paradigm.is_switch and labels and REST not in labels:
            return "A switch is one class against rest, and there is no rest between these trials."
        if untaught := [name for name in paradigm.classes if name not in (*self._fit.tuned.pretrained, *labels)]:
            return f"There is no usable trial of {class_in_words(untaught[0])}, and no pretrained model for it."
        return None

    def profile(
        self,
        false_per_minute: float = DEFAULT_FALSE_PER_MINUTE,
        *,
        classes: Sequence[str] | None = None,
        candidates: int = 1,
    ) -> Profile:
        """Return the profile of the trials so far.

        Parameters
        ----------
        false_per_minute : float
            The commands to allow in a minute of rest.
        classes : sequence of str, optional
            Use only these. One makes a switch.
        candidates : int
            See `Assessment.of`.
        """
        problem = self.missing(classes)
        if problem or self._covariance is None:
            raise CalibrationError(problem)
        paradigm = self._chosen(classes)
        fit = self._learner.fit(paradigm, _FULL_CENTRING)
        record = self.ledger.record(paradigm, candidates)
        return Profile(
            channels=self.channels,
            paradigm=paradigm,
            network=fit.network,
            covariance=self._covariance,
            rest=fit.rest,
            thresholds=Thresholds.fit(fit.rest, false_per_minute),
            margin=fit.margin,
            swapped=fit.swapped,
            map=TrialMap.fit(record["log"].features, record["log"].logits),
            memory=self._learner.memory(fit),
            **record,
        )

    @property
    def _current(self) -> Intake:
        assert self._intake is not None, "call begin first"
        return self._intake

    def _chosen(self, classes: Sequence[str] | None) -> Paradigm:
        return self.paradigm if classes is None else self.paradigm.only(classes)

    def _decodable(self) -> _Decodable:
        return _Decodable(self._fit.network, self._fit.rest, self._covariance)

    def _refit(self) -> None:
        self._fit = self._learner.fit(self.paradigm, _QUICK_CENTRING)
        self._fitted_rounds = self._learner.rounds
        self.ledger.use_classes(self.paradigm.classes)

    def _take(self, span: Span) -> None:
        if span.label == REST:
            pieces = pieces_of(span, self.paradigm.timing)
            # A long rest, perhaps with closed eyes, is easy to tell from imagery, so it is no fair trial.
            for piece in pieces:
                self._learn(self._current.cut(piece), scored=len(pieces) == 1)
            return
        cut = self._current.cut(span)
        if self._more_classes and span.label in MOVEMENTS and span.label not in self.paradigm.classes:
            cut = self._add_class(cut)
        if span.label not in self.paradigm.classes:
            return
        learned = self._learn(cut, scored=True)
        if learned:
            self._learner.train(self.paradigm)
            if abs(self._learner.rounds - self._fitted_rounds) > _REFIT_SHARE * self._fitted_rounds:
                self._refit()
                self._current.use(self._decodable())
        self._on_trial(TrialOutcome(span.label, span.onset_s, not learned, cut.filtered))

    def _add_class(self, cut: Cut) -> Cut:
        """Give the decoder an output for a cut's class, and return the cut as that decoder sees it."""
        self.paradigm = self.paradigm.with_classes([cut.span.label])
        self._refit()
        self._current.use(self._decodable())
        if cut.frames is None or not cut.is_clean:
            return cut
        features = self._fit.network.log_power(cut.filtered @ cut.transform)
        return replace(cut, frames=replace(cut.frames, features=features, logits=self._fit.network.classify(features)))

    def _learn(self, cut: Cut, scored: bool) -> bool:
        """Enter a cut in the ledger and keep it for training, unless it is spoiled or was seen before."""
        if not self.ledger.enter(cut, self._fit.rest, scored):
            return False
        assert cut.frames is not None
        record = self._fit.record(cut.frames.features.mean(axis=0)) if scored else {}
        self._learner.add(self._current.stretch_of(cut, record))
        return True
