"""Practice on a live connection: the game, fine-tuning beside it, and keeping the better profile."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from scipy.special import bdtrc

from bci_app.acquisition.chunks import Chunk
from bci_app.acquisition.markers import PAUSE, MarkerMeanings
from bci_app.calibration.calibrator import Calibrator, TrialOutcome
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.standing import standing_verdict
from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.verdict import Verdict
from bci_app.error_log import explain
from bci_app.errors import BciError, StreamError
from bci_app.live.guards import check_pairing
from bci_app.live.held_out import HeldOutTrials
from bci_app.live.messages import Link, Message, ModeEnded, SittingStarted, SwapProfile
from bci_app.live.practice import PracticeState
from bci_app.live.practice_levels import TOP_LEVEL, first_level
from bci_app.live.practising import PRACTISING, StartPractice
from bci_app.live.progress import PracticeRecord, Tally, add_record, records
from bci_app.live.session import Session
from bci_app.live.training_thread import TrainingThread

# A check passes if guessing does as well at most this often.
_CHECK_RISK = 0.05
# It fails if guessing does as well at least this often, which is 5 of 8 or fewer for two classes.
_CHECK_FAILS_FROM = 0.25


@dataclass(frozen=True)
class PracticeSummary:
    """How a practice or a check went.

    Attributes
    ----------
    hits, attempts : int
    accuracy, bits_per_minute : float
    level : int
        The level at which the next practice starts.
    replaced : bool
        Whether the fine-tuned profile has been saved.
    still_works : bool or None
        What a check found. It is None if the check could not tell, and after a practice.
    lines : tuple of str
        All of it in sentences.
    """

    hits: int
    attempts: int
    accuracy: float
    bits_per_minute: float
    level: int
    replaced: bool
    still_works: bool | None
    lines: tuple[str, ...]


class LivePractice:
    """A view calls `update` after each poll, and draws `state` until it is `done`.

    The decoder is fine-tuned on every round but the last, apart from the process that decodes. The last round is
    played with the result, and tests it: it replaces the profile only if it does no worse on those trials.

    Parameters
    ----------
    session : Session
        It must be connected.
    store : UserStore
    check : bool
        Whether to run the one-minute check, which changes no profile.
    profile_path : Path, optional
        One of the user's stored profiles, if not the current one.
    seed : int, optional

    Attributes
    ----------
    paradigm : Paradigm
    state : PracticeState or None
    summary : PracticeSummary or None
        There is one once it is done, unless it could not start.
    error : str
        Why it could not start.
    training : TrainingThread or None
    """

    def __init__(
        self,
        session: Session,
        store: UserStore,
        check: bool = False,
        profile_path: Path | None = None,
        seed: int | None = None,
    ) -> None:
        if (info := session.status.info) is None or session.status.link is not Link.LIVE:
            raise StreamError("There is no signal to practise with; connect first.")
        self._path = store.path_of(profile_path)
        self._profile = Profile.load(self._path)
        check_pairing(self._profile, info)
        store.check_accepts(info.simulated)
        self.paradigm = self._profile.paradigm
        self.state: PracticeState | None = None
        self.summary: PracticeSummary | None = None
        self.error = ""
        self.training = (
            None if check else TrainingThread(self._calibrator, MarkerMeanings(classes=self.paradigm.classes))
        )
        self._session = session
        self._store = store
        self._trials = HeldOutTrials()
        self._listening = False
        self._swapped = False
        self._concluding: Future[PracticeSummary] | None = None
        earlier = records(store)
        self._level = min(max(1, earlier[-1].level), TOP_LEVEL) if earlier else first_level(self._profile)
        session.listeners.append(self._take)
        session.send(StartPractice(self._profile, store.recordings, self._level, check, seed))

    @property
    def finishing(self) -> bool:
        """Whether the game is over."""
        return self._concluding is not None

    @property
    def done(self) -> bool:
        """Whether there is a `summary` or an `error`, and nothing left to wait for."""
        return self.summary is not None or bool(self.error)

    def update(self) -> None:
        """Hand the fine-tuned decoder to the game, or collect the summary, if it is time."""
        if self._concluding:
            if self._concluding.done() and not self.done:
                self._collect(self._concluding)
        elif self._session.status.link is Link.NONE:
            self.finish()
        elif self.training and self.training.ended and self.training.profile and not self._swapped:
            self._swapped = True
            self._session.send(SwapProfile(self.training.profile))

    def finish(self) -> None:
        """Stop now, and keep the score so far. Go on calling `update` until it is `done`."""
        if self._concluding:
            return
        self._session.mark(PAUSE)
        self._session.stop(PRACTISING)
        self._session.listeners.remove(self._take)
        if self.training:
            self.training.put(None)
        worker = ThreadPoolExecutor(1, "practice")
        self._concluding = worker.submit(self._conclude)
        worker.shutdown(wait=False)

    def _calibrator(self, on_trial: Callable[[TrialOutcome], None]) -> Calibrator:
        return Calibrator(self._profile.channels, self._profile.paradigm, self._profile, on_trial=on_trial)

    def _take(self, message: Message) -> None:
        self._listening = self._listening or isinstance(message, SittingStarted)
        if isinstance(message, ModeEnded) and message.mode == PRACTISING and (message.error or self._listening):
            self.error = message.error
            self.finish()
        elif isinstance(message, SittingStarted | Chunk) and self._listening:
            self._take_signal(message)
        elif isinstance(message, PracticeState) and self._listening:
            self.state = message
            if self.training and message.round == message.round_count and message.target:
                self._hold_out(self.training)

    def _take_signal(self, message: SittingStarted | Chunk) -> None:
        if self.training:
            self._trials.add(message)
            if not self._trials.holding_out:
                self.training.put(message)
        # The marker that ends the last trial comes with a later chunk than the news of the end.
        if self.state and self.state.done and (isinstance(message, SittingStarted) or message.markers):
            self.finish()

    def _hold_out(self, training: TrainingThread) -> None:
        """A target's state arrives before the chunk that holds its marker, so training never sees this one."""
        if not self._trials.holding_out:
            self._trials.holding_out = True
            training.put(None)

    def _collect(self, concluding: Future[PracticeSummary]) -> None:
        try:
            self.summary = concluding.result()
        except Exception as error:  # a thread's exception would otherwise reach nobody
            self.error = explain(error, "The practice is recorded, but scoring it failed")

    def _conclude(self) -> PracticeSummary:
        if self.training:
            self.training.wait()
        tally = self.state.tally if self.state else Tally(len(self.paradigm.labels))
        level = self.state.level if self.state else self._level
        completed = self.state is not None and self.state.done
        lines = ["No target was played."]
        if tally.attempts:
            score = f"{tally.hits} of {tally.attempts} targets ({tally.accuracy:.0%})"
            lines = [f"You reached {score}, at {tally.bits_per_minute:.1f} bits a minute."]
            with suppress(BciError):  # the recorder has reported a full disk
                add_record(
                    self._store, PracticeRecord(datetime.now().astimezone().isoformat("T", "seconds"), tally, level)
                )
        replaced = False
        still_works = None
        if self.training is None:
            still_works, sentence = _check_result(tally, completed)
            lines.append(sentence)
        elif completed:
            replaced, sentence = self._keep_the_better(self.training)
            lines += [sentence, f"Next time starts at level {level} of {TOP_LEVEL}."]
        else:
            lines.append("It ended before the last round could test what was learned, so your profile is unchanged.")
        figures = (tally.hits, tally.attempts, tally.accuracy, tally.bits_per_minute)
        return PracticeSummary(*figures, level, replaced, still_works, tuple(lines))

    def _keep_the_better(self, training: TrainingThread) -> tuple[bool, str]:
        if training.error or training.profile is None:
            return False, training.error or "No trial was clean enough to learn from, so your profile is unchanged."
        tuned = training.profile.with_false_rate(self._profile.thresholds.false_per_minute)
        new = self._trials.score(tuned)
        old = self._trials.score(self._profile)
        result = f"On the last round, the fine-tuned decoder read {new.right} of {new.count} and yours {old.right}."
        has_failed = tuned.verdict is Verdict.NOT_WORKING and standing_verdict(self._profile) is not Verdict.NOT_WORKING
        if has_failed or tuned.assessment.muscle or not new.is_no_worse_than(old):
            return False, f"{result} It has not proved itself, so your profile is unchanged."
        if self._path == self._store.current_path():
            self._store.save(tuned)
            return True, f"{result} It is no worse, so it is now your profile."
        return True, f"{result} It is no worse, so it is kept as {self._store.save_calibration(tuned).stem}."


def _check_result(tally: Tally, completed: bool) -> tuple[bool | None, str]:
    if not completed:
        return None, "The check was stopped before it could tell."
    by_guessing = bdtrc(tally.hits - 1, tally.attempts, 1 / tally.choice_count)
    if by_guessing <= _CHECK_RISK:
        return True, "Your profile still works."
    if by_guessing < _CHECK_FAILS_FROM:
        return None, "That is promising, but one minute cannot tell. Practice will, and it tunes the decoder to today."
    return False, "Guessing often does as well. Check the electrodes, then practise or calibrate again."
