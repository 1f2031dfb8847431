"""Calibrating on a live connection: giving or following cues, recording, and saving the profile."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TYPE_CHECKING

from bci_app.acquisition.channels import columns_of, have_positions
from bci_app.acquisition.chunks import Chunk
from bci_app.acquisition.files.recording import Recording
from bci_app.acquisition.markers import CLASSES, IMAGERY_S, PAUSE, REST, MarkerMeanings, events_advice
from bci_app.calibration.from_recordings import Base, feed, starting_point
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import Unfinished, UserStore
from bci_app.calibration.protocol import FREE_REST_S, TRIALS_PER_CLASS, Protocol, Step
from bci_app.calibration.thresholds import DEFAULT_FALSE_PER_MINUTE
from bci_app.calibration.training.recipe import Recipe
from bci_app.errors import BciError, CalibrationError, RecordingError, StreamError
from bci_app.live.loop import Event, Link, LiveLoop, SittingStarted
from bci_app.live.session import Session
from bci_app.live.training_thread import TrainingThread

if TYPE_CHECKING:
    from bci_app.calibration.calibrator import Calibrator, TrialOutcome

DEFAULT_CLASSES = ("left_hand", "right_hand")
_ADDED_TRIALS_PER_CLASS, _RESUME_REST_S = 3, 4.0


@dataclass(frozen=True)
class Plan:
    """With no `trial_count`, calibration stops by itself once accuracy is reliably good.

    `follow_markers` takes the cues from the stream's markers, and with no `classes` takes every class cued.
    `adding` starts from the user's profile, and `resuming` from their interrupted calibration.
    """

    classes: tuple[str, ...] = ()
    trial_count: int | None = None
    follow_markers: bool = False
    events: dict[str, str] = field(default_factory=dict)
    adding: bool = False
    resuming: bool = False
    publish_cues: bool = False
    base: Base = None
    seed: int | None = None
    false_per_minute: float = DEFAULT_FALSE_PER_MINUTE


class Phase(Enum):
    RUNNING = auto()
    PAUSED = auto()
    FINISHING = auto()
    DONE = auto()
    FAILED = auto()


class LiveCalibration:
    """A view calls `update` after each poll, shows `step`, and calls `shown` once it is on screen."""

    def __init__(self, session: Session, store: UserStore, plan: Plan) -> None:
        if (info := session.status.info) is None or session.status.link is not Link.LIVE:
            raise StreamError("There is no signal to calibrate on; connect first.")
        store.check_writable()
        earlier = store.unfinished() if plan.resuming else None
        if plan.resuming and earlier is None:
            raise CalibrationError(f"'{store.user}' has no interrupted calibration to continue.")
        if earlier:
            plan = replace(plan, classes=tuple(earlier.classes), adding=earlier.adding)
        start = store.load() if plan.adding else starting_point(plan.base)
        classes = plan.classes or (() if plan.follow_markers else DEFAULT_CLASSES)
        if isinstance(start, Profile):
            columns_of(start.channels, info.channels, f"The stream '{info.name}'")
            classes = plan.classes or start.classes
        self._session, self._store, self.plan, self.classes = session, store, plan, classes
        self._unfinished = earlier or Unfinished(list(classes), [], plan.adding)
        meaning = MarkerMeanings(plan.events, [info.name])
        count = plan.trial_count or (_ADDED_TRIALS_PER_CLASS * len(classes) if plan.adding else None)
        self.most_trials = count or TRIALS_PER_CLASS * max(2, len(classes))
        self._stops_early = count is None
        rest_s = _RESUME_REST_S if earlier else FREE_REST_S
        self._protocol = None if plan.follow_markers else Protocol(classes, self.most_trials, plan.seed, rest_s)
        self.phase, self.error = Phase.RUNNING, ""
        self.step: Step | None = None
        self.profile: Profile | None = None
        self._clock_s = 0.0
        self._step_started_s: float | None = None
        self._handled, self._listening = 0, False

        def build(on_trial: Callable[["TrialOutcome"], None]) -> "Calibrator":
            from bci_app.calibration.calibrator import Calibrator

            channels = sorted(info.channels) if have_positions(info.channels) else info.channels
            calibrator = Calibrator(
                channels,
                classes,
                start,
                more_classes=not classes,
                recipe=Recipe(seed=plan.seed or 0),
                on_trial=on_trial,
            )
            for name in earlier.recordings if earlier else ():
                with suppress(RecordingError):  # one that was cut off before its first sample holds nothing
                    feed(calibrator, [Recording(store.recordings / name)])
            return calibrator

        self.training = TrainingThread(build)
        session.listeners.append(self._take)
        session.call(LiveLoop.start_calibration, store.recordings, plan.publish_cues, meaning)

    @property
    def trials_done(self) -> int:
        return sum(not outcome.left_out for outcome in self.training.outcomes)

    @property
    def step_done(self) -> float:
        """How much of the current step has passed, 0 to 1."""
        if self.step is None or self._step_started_s is None:
            return 0.0
        return min(1.0, (self._clock_s - self._step_started_s) / self.step.duration_s)

    def _take(self, event: Event) -> None:
        if isinstance(event, SittingStarted):
            self._listening, self._rate_hz = True, event.info.rate_hz
            self.training.put(event)
            if event.path:
                self._unfinished = replace(self._unfinished, recordings=[*self._unfinished.recordings, event.path.name])
                with suppress(BciError):  # the recorder reports a full disk
                    self._store.set_unfinished(self._unfinished)
            if self._protocol and self.step:
                self._interrupt()
        elif isinstance(event, Chunk) and self._listening:
            # Cues follow the signal's clock, so they wait when it stalls.
            self._clock_s += len(event.samples) / self._rate_hz
            self.training.put(event)
            for marker in event.markers if self._protocol is None else ():
                if marker.text in (*CLASSES, REST):
                    self.step, self._step_started_s = Step(marker.text, IMAGERY_S), self._clock_s

    def shown(self) -> None:
        if self.step and self._step_started_s is None and self.phase is Phase.RUNNING:
            self._step_started_s = self._clock_s
            self._session.mark(self.step.label)

    def update(self) -> None:
        if self.phase in (Phase.DONE, Phase.FAILED):
            return
        if self.training.ended:
            self._conclude()
        elif self.phase is not Phase.FINISHING and self._session.status.link is Link.NONE:
            self.finish()
        elif self.phase is Phase.RUNNING and self._listening:
            self._advance()

    def _advance(self) -> None:
        outcomes, profile = self.training.outcomes, self.training.profile
        for outcome in outcomes[self._handled :]:
            if outcome.left_out and self._protocol:
                self._protocol.repeat(outcome.label)
        self._handled = len(outcomes)
        resting = self._protocol is None or self.step is None or self.step.label == REST
        good = self._stops_early and profile is not None and profile.assessment.reliably_good
        if resting and (good or self.trials_done >= self.most_trials):
            self.finish()
        elif self._protocol and (
            self.step is None or (self.step_done >= 1 and (not resting or self.training.caught_up))
        ):
            self.step, self._step_started_s = self._protocol.next_step(), None
            if self.step is None:
                self.finish()

    def _interrupt(self) -> None:
        self.step = self._step_started_s = None
        if self._protocol:
            self._protocol.rest_next(_RESUME_REST_S)

    def pause(self) -> None:
        if self.phase is Phase.RUNNING and self._protocol:
            self._session.mark(PAUSE)
            self._interrupt()
            self.phase = Phase.PAUSED

    def resume(self) -> None:
        if self.phase is Phase.PAUSED:
            self.phase = Phase.RUNNING

    def finish(self) -> None:
        """Stop now, and keep the trials so far."""
        if self.phase in (Phase.RUNNING, Phase.PAUSED):
            self._session.mark(PAUSE)
            self._session.call(LiveLoop.stop)
            self._session.listeners.remove(self._take)
            self.training.put(None)
            self.phase, self.step = Phase.FINISHING, None

    def _conclude(self) -> None:
        self.finish()
        try:
            if self.training.error:
                raise self.training.error
            if self.training.profile is None:
                self._store.set_unfinished(None)
                advice = events_advice(self.training.unknown_markers)
                raise CalibrationError(f"No usable trial was recorded, so nothing was changed{advice}.")
            self.profile = self.training.profile.with_false_rate(self.plan.false_per_minute)
            self._store.save(self.profile)
            self._store.set_unfinished(None)
            self.phase = Phase.DONE
        except BciError as error:
            self.phase, self.error = Phase.FAILED, str(error)
