"""The terminal's view of a live calibration."""

import time
from argparse import Namespace
from pathlib import Path

from bci_app.acquisition.channels import placement_advice
from bci_app.acquisition.live_markers import ANY_MARKERS
from bci_app.acquisition.markers import events_advice
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.protocol import Step, StepKind
from bci_app.cli.connecting import POLL_S, connected, source_spec
from bci_app.cli.terminal import beep, cue_line, feedback_line, live_line, tell
from bci_app.errors import CalibrationError
from bci_app.live.calibration_plan import Plan
from bci_app.live.guided_calibration import LiveCalibration, Phase
from bci_app.live.messages import Link
from bci_app.live.session import Session

# A stream that brings its own cues and falls silent for this long is a recording that has been played to its end.
_PLAYBACK_ENDED_S = 5.0
_LESSON = (
    "At each cue, imagine how the movement feels, not how it looks, and keep still. "
    "If you cannot move that limb, really try to move it."
)


def calibrate_live(
    arguments: Namespace, store: UserStore, false_per_minute: float, paradigm: Paradigm | None
) -> tuple[Plan, Path]:
    """Run a calibration on a stream, and return its plan and where its profile was saved."""
    add_to = store.path_of(arguments.profile) if arguments.profile else None
    # Saying what markers mean is asking to follow them, wherever they are.
    markers = arguments.markers or (ANY_MARKERS if arguments.events else None)
    with connected(source_spec(arguments, markers)) as session:
        info = session.status.info
        assert info
        plan = Plan(
            classes=arguments.classes or (),
            trial_count=arguments.trials,
            follow_markers=info.has_markers and not (arguments.own_cues or arguments.search),
            events=arguments.events or {},
            adding=arguments.add,
            add_to=add_to,
            resuming=arguments.resume,
            search=arguments.search,
            publish_cues=arguments.publish_cues,
            base=arguments.base,
            seed=arguments.seed,
            false_per_minute=false_per_minute,
            own_paradigm=paradigm,
        )
        calibration = LiveCalibration(session, store, plan)
        plan = calibration.plan
        if advice := placement_advice(info.channels):
            tell(advice)
        if plan.follow_markers:
            tell("Following the stream's cues (--own-cues gives them here).")
        elif any(task.picture for task in calibration.paradigm.tasks):
            tell("The terminal shows each cue's text. Calibrate in the window to show its picture too.")
        elif not plan.own_paradigm:
            tell(_LESSON)
        if info.marker_choices and not (plan.follow_markers or arguments.own_cues or plan.search):
            tell(f"To follow other cues, give --markers with one of: {', '.join(info.marker_choices)}.")
        tell("Ctrl+C stops and keeps the trials so far.")
        _View(session, calibration).follow()
    if calibration.path is None:
        raise CalibrationError(calibration.error)
    return plan, calibration.path


class _View:
    def __init__(self, session: Session, calibration: LiveCalibration) -> None:
        self._session = session
        self._calibration = calibration
        self._shown: Step | None = None
        self._unknown_count = 0
        self._news_count = 0
        self._live_s = time.monotonic()

    def follow(self) -> None:
        calibration = self._calibration
        with live_line() as rewrite:
            while calibration.phase not in (Phase.DONE, Phase.FAILED):
                try:
                    self._session.poll(POLL_S)
                    calibration.update()
                    self._show_step()
                    self._tell_news()
                    self._finish_with_the_playback()
                    rewrite(self._progress())
                except KeyboardInterrupt:
                    if calibration.phase is Phase.FINISHING:
                        raise
                    calibration.finish()

    def _show_step(self) -> None:
        step = self._calibration.step
        if step is None or step is self._shown:
            return
        if step.sound:
            beep()
        if step.is_trial:
            tell(cue_line(self._calibration.paradigm, step.label))
        elif step.kind is StepKind.CLOSE_EYES:
            tell(f"+ {step.text} If your terminal is silent, count slowly to {step.duration_s:.0f}.")
        else:
            tell(f"+ {step.text}{self._last_reading()}")
        self._calibration.shown()
        self._shown = step

    def _last_reading(self) -> str:
        feedback = self._calibration.feedback
        if not (self._shown and feedback and self._shown.is_trial and self._shown.label in feedback):
            return ""
        name = self._calibration.paradigm.task(self._shown.label).title.lower()
        return f" That looked {feedback[self._shown.label]:.0%} like {name}."

    def _progress(self) -> str:
        calibration = self._calibration
        text = f"{calibration.trials_done} of at most {calibration.most_trials} trials"
        if calibration.step and calibration.step.is_trial and calibration.feedback:
            return f"{text}   {feedback_line(calibration.paradigm, calibration.feedback)}"
        return text

    def _tell_news(self) -> None:
        calibration = self._calibration
        if calibration.phase is not Phase.DONE:  # the result has its own words
            for sentence in calibration.news[self._news_count :]:
                tell(sentence)
            self._news_count = len(calibration.news)
        unknown = calibration.training.unknown_markers
        if len(unknown) > self._unknown_count and not calibration.trials_done:
            tell(f"Some markers mean nothing here{events_advice(unknown)}.")
            self._unknown_count = len(unknown)

    def _finish_with_the_playback(self) -> None:
        if self._session.status.link is Link.LIVE:
            self._live_s = time.monotonic()
        elif self._calibration.plan.follow_markers and time.monotonic() - self._live_s > _PLAYBACK_ENDED_S:
            self._calibration.finish()
