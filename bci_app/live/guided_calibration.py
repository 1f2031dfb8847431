"""Calibrating on a live connection: giving or following cues, recording, and saving the profile."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from pathlib import Path

from bci_app.acquisition.channels import have_positions
from bci_app.acquisition.chunks import Chunk
from bci_app.acquisition.files.recording import Recording
from bci_app.acquisition.markers import PAUSE, REST, MarkerMeanings, class_in_words, events_advice
from bci_app.calibration.calibrator import Calibrator, TrialOutcome
from bci_app.calibration.from_recordings import feed, starting_point
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.protocol import TRIALS_PER_CLASS, Protocol, Step, StepKind
from bci_app.calibration.training.recipe import Recipe
from bci_app.errors import BciError, CalibrationError, RecordingError, StreamError
from bci_app.live.calibrating import StartCalibration
from bci_app.live.calibration_plan import Plan
from bci_app.live.class_search import ClassSearch
from bci_app.live.guards import check_pairing
from bci_app.live.messages import CALIBRATING, Link, Message, ModeEnded, SittingStarted
from bci_app.live.session import Session
from bci_app.live.training_thread import TrainingThread

SET_ASIDE_NEWS = "Your earlier profile has shown more, so it stays in use. This one is kept beside it."


def best_in_words(profile: Profile) -> str:
    """Say what a search ended with."""
    return f"The best was {' against '.join(map(class_in_words, profile.paradigm.labels))}."


class Phase(Enum):
    """Where a live calibration stands."""

    RUNNING = auto()
    PAUSED = auto()
    FINISHING = auto()
    DONE = auto()
    FAILED = auto()


class LiveCalibration:
    """A view calls `update` after each poll, shows `step`, and calls `shown` once it is on screen.

    Parameters
    ----------
    session : Session
        It must be connected.
    store : UserStore
        Where to record and save.
    plan : Plan

    Attributes
    ----------
    phase : Phase
    step : Step or None
        What to show now.
    paradigm : Paradigm
        How to show it.
    news : list of str
        What to tell the person, in the order in which it happened.
    profile : Profile or None
        The result, saved at `path`. `is_current` says whether it has become the current one.
    error : str
        Why it failed.
    """

    def __init__(self, session: Session, store: UserStore, plan: Plan) -> None:
        if (info := session.status.info) is None or session.status.link is not Link.LIVE:
            raise StreamError("There is no signal to calibrate on; connect first.")
        store.check_accepts(info.simulated)
        earlier = store.unfinished() if plan.resuming else None
        if plan.resuming:
            plan = plan.resumed(store)
        self._start = store.load(plan.add_to) if plan.adding else starting_point(plan.base)
        if isinstance(self._start, Profile):
            check_pairing(self._start, info)
        self.plan = plan
        self.paradigm = plan.paradigm(self._start if isinstance(self._start, Profile) else None)
        self._first_paradigm = self.paradigm
        self._fixed_count = plan.trial_count or self.paradigm.trial_count
        self.phase = Phase.RUNNING
        self.step: Step | None = None
        self.news: list[str] = []
        self.profile: Profile | None = None
        self.path: Path | None = None
        self.is_current = False
        self.error = ""
        self._session = session
        self._store = store
        self._info = info
        self._meanings = MarkerMeanings(classes=self.paradigm.classes)
        stream_cues = MarkerMeanings(plan.events, [info.name], self.paradigm.classes) if plan.follow_markers else None
        self._protocol = None if plan.follow_markers else Protocol(self.paradigm, plan.trial_count, plan.seed)
        if self._protocol and earlier:
            self._protocol.skip_opening()
        self._unfinished = earlier or plan.as_unfinished(self.paradigm)
        self._earlier_recordings = self._unfinished.recordings
        self._remembered = earlier
        self._listening = False
        self._signal_s = 0.0
        self._step_started_s: float | None = None
        self._outcomes_seen = 0
        self._search = ClassSearch(self.paradigm.classes) if plan.search else None
        store.check_writable()
        self.training = TrainingThread(self._build_calibrator, self._meanings, self._make_profile)
        session.listeners.append(self._take)
        session.send(StartCalibration(store.recordings, self.paradigm, stream_cues, plan.publish_cues))

    @property
    def trials_done(self) -> int:
        """The usable imagery trials so far."""
        return sum(not outcome.left_out and outcome.label != REST for outcome in self.training.outcomes)

    @property
    def most_trials(self) -> int:
        """The number of usable imagery trials at which it ends at the latest."""
        if self._protocol:
            return self._protocol.trial_count
        cued = {outcome.label for outcome in self.training.outcomes} - {REST}
        return self._fixed_count or TRIALS_PER_CLASS * (len(self._first_paradigm.classes) or max(2, len(cued)))

    @property
    def step_done(self) -> float:
        """How much of the current step has passed, 0 to 1."""
        if self.step is None or self._step_started_s is None:
            return 0.0
        return min(1.0, (self._signal_s - self._step_started_s) / self.step.duration_s)

    @property
    def feedback(self) -> dict[str, float] | None:
        """Each label's probability for the last two seconds, and under ``rest`` that of no imagery."""
        return self.training.feedback if self.paradigm.feedback and not self._awaits_classes else None

    @property
    def _awaits_classes(self) -> bool:
        """One class from a stream is no switch yet: the next cue may bring another."""
        return not self._first_paradigm.classes and len(self.paradigm.classes) < 2

    def shown(self) -> None:
        """Mark the step in the signal, and start its time."""
        if self.step and self._step_started_s is None and self.phase is Phase.RUNNING:
            self._step_started_s = self._signal_s
            self._session.mark(self.step.label)

    def update(self) -> None:
        """Move on to the next step, or to the end, if it is time."""
        if self.phase in (Phase.DONE, Phase.FAILED):
            return
        if self.training.ended:
            self._conclude()
        elif self.phase is not Phase.FINISHING and self._session.status.link is Link.NONE:
            self.finish()
        elif self.phase is Phase.RUNNING and self._listening:
            self._advance()

    def pause(self) -> None:
        """Stop giving cues for now. A trial that this cuts short is repeated."""
        if self.phase is Phase.RUNNING and self._protocol:
            self._session.mark(PAUSE)
            self._interrupt()
            self.phase = Phase.PAUSED

    def resume(self) -> None:
        """Give cues again."""
        if self.phase is Phase.PAUSED:
            self.phase = Phase.RUNNING

    def finish(self) -> None:
        """Stop now, and keep the trials so far. Go on calling `update` until the phase is `DONE` or `FAILED`."""
        if self.phase in (Phase.RUNNING, Phase.PAUSED):
            self._session.mark(PAUSE)
            self._session.stop(CALIBRATING)
            self._session.listeners.remove(self._take)
            self.training.put(None)
            self.phase = Phase.FINISHING
            self.step = None

    def _build_calibrator(self, on_trial: Callable[[TrialOutcome], None]) -> Calibrator:
        channels = self._info.channels
        calibrator = Calibrator(
            sorted(channels) if have_positions(channels) else channels,
            self._first_paradigm,
            self._start,
            more_classes=not self._first_paradigm.classes,
            recipe=Recipe(seed=self.plan.seed or 0),
            on_trial=on_trial,
        )
        for name in self._earlier_recordings:
            with suppress(RecordingError):  # one that was cut off before its first sample holds nothing
                feed(calibrator, [Recording(self._store.recordings / name)])
        return calibrator

    def _make_profile(self, calibrator: Calibrator) -> Profile:
        if (search := self._search) is None:
            return calibrator.profile()
        search.update(partial(calibrator.assess, candidates=search.candidate_count), calibrator.ledger.log.labels)
        return calibrator.profile(classes=search.best, candidates=search.candidate_count)

    def _take(self, message: Message) -> None:
        if isinstance(message, SittingStarted):
            self._begin_sitting(message)
        elif isinstance(message, Chunk) and self._listening:
            # Cues follow the signal's clock, so they wait when it stalls.
            self._signal_s += len(message.samples) / self._info.rate_hz
            self.training.put(message)
            for marker in message.markers:
                self._take_cue(self._meanings.cue(marker.text))
        elif isinstance(message, ModeEnded) and message.mode == CALIBRATING and (message.error or self._listening):
            self.error = message.error
            self.finish()

    def _begin_sitting(self, sitting: SittingStarted) -> None:
        self._listening = True
        self._info = sitting.info
        self.training.put(sitting)
        if sitting.path:
            self._unfinished = replace(self._unfinished, recordings=[*self._unfinished.recordings, sitting.path.name])
        if self._protocol and self.step:
            self._interrupt()

    def _take_cue(self, label: str | None) -> None:
        if label is None or label == PAUSE:
            return
        if self._protocol is None:
            if label != REST and not self._first_paradigm.classes:
                self.paradigm = self.paradigm.with_classes([label])
            kind = StepKind.BREAK if label == REST else StepKind.TRIAL
            self.step = Step(label, self.paradigm.timing.imagery_s, kind)
            self._step_started_s = self._signal_s
        # Only from its first trial on is it worth offering to continue.
        if label != REST and self._unfinished.recordings and self._unfinished != self._remembered:
            self._remembered = self._unfinished
            with suppress(BciError):  # the recorder reports a full disk
                self._store.interrupted.remember(self._unfinished)

    def _advance(self) -> None:
        outcomes = self.training.outcomes
        for outcome in outcomes[self._outcomes_seen :]:
            if outcome.left_out and self._protocol:
                self._protocol.repeat(outcome.label)
        self._outcomes_seen = len(outcomes)
        if self._search and self._protocol:
            self._keep_only(self._search.remaining, self._protocol)
        resting = self._protocol is None or self.step is None or self.step.kind is StepKind.BREAK
        if resting and self._has_enough():
            self.finish()
        elif self._protocol and (self.step is None or self.step_done >= 1):
            # A break goes on until training has caught up, so that it never falls far behind.
            if self.step and self.step.kind is StepKind.BREAK and not self.training.caught_up:
                return
            self.step = self._protocol.next_step()
            self._step_started_s = None
            if self.step is None:
                self.finish()

    def _has_enough(self) -> bool:
        profile = self.training.profile
        good = self._search.settled if self._search else profile is not None and profile.assessment.reliably_good
        stops_early = good and self._fixed_count is None and not self._awaits_classes
        return stops_early or self.trials_done >= self.most_trials

    def _keep_only(self, classes: tuple[str, ...], protocol: Protocol) -> None:
        if dropped := [task for task in protocol.paradigm.tasks if task.name not in classes]:
            self.news += [f"{task.title} has shown the least so far, so it is no longer cued." for task in dropped]
            protocol.keep_only(classes)

    def _interrupt(self) -> None:
        if self._protocol:
            self._protocol.interrupt(self.step)
        self.step = None
        self._step_started_s = None

    def _conclude(self) -> None:
        self.finish()
        try:
            if problem := self.error or self.training.error:
                raise CalibrationError(problem)
            if self.training.profile is None:
                self._store.interrupted.forget(self._unfinished)
                advice = events_advice(self.training.unknown_markers)
                raise CalibrationError(f"No usable trial was recorded, so nothing was changed{advice}.")
            self.profile = self.training.profile.with_false_rate(self.plan.false_per_minute)
            self.path = self._store.save_calibration(self.profile)
            self._store.interrupted.forget(self._unfinished)
        except BciError as error:
            self.error = str(error)
            self.phase = Phase.FAILED
            return
        if self._search:
            self.news.append(best_in_words(self.profile))
        self.is_current = self.path == self._store.current_path()
        if not self.is_current:
            self.news.append(SET_ASIDE_NEWS)
        self.phase = Phase.DONE
