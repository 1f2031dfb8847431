"""The terminal's view of a live calibration."""

import time
from argparse import Namespace

from bci_app.acquisition.channels import parse_names, placement_advice
from bci_app.acquisition.markers import REST, events_advice, spoken
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore
from bci_app.cli.terminal import progress_bar, tell
from bci_app.errors import BciError, CalibrationError, StreamError
from bci_app.live.guided_calibration import LiveCalibration, Phase, Plan
from bci_app.live.loop import Event, Link, SourceSpec, Status
from bci_app.live.session import Session
from bci_app.palette import ARROWS

_POLL_S, _PLAYBACK_ENDED_S = 0.02, 5.0


def calibrate_live(arguments: Namespace, store: UserStore, false_per_minute: float) -> Profile:
    session = Session()
    session.connect(SourceSpec(arguments.stream, parse_names(arguments.channels or ()) or None, arguments.markers))
    try:
        while session.status.link is Link.CONNECTING:
            session.poll(_POLL_S)
        if (info := session.status.info) is None:
            raise StreamError(session.status.reason)
        plan = Plan(
            classes=arguments.classes or (),
            trial_count=arguments.trials,
            follow_markers=info.has_markers and not arguments.own_cues,
            events=arguments.events or {},
            adding=arguments.add,
            resuming=arguments.resume,
            publish_cues=arguments.publish_cues,
            base=arguments.base,
            seed=arguments.seed,
            false_per_minute=false_per_minute,
        )
        calibration = LiveCalibration(session, store, plan)
        if advice := placement_advice(info.channels):
            tell(advice)
        cues = (
            "Following the stream's cues (--own-cues gives them here)."
            if plan.follow_markers
            else "Follow the cues below."
        )
        tell(f"{cues} Ctrl+C stops and keeps the trials so far.")
        session.listeners.append(_report)
        _follow(session, calibration)
    finally:
        session.close()
    if calibration.profile is None or calibration.phase is Phase.FAILED:
        raise CalibrationError(calibration.error)
    return calibration.profile


def _report(event: Event) -> None:
    if isinstance(event, BciError) or (isinstance(event, Status) and event.reason):
        tell(event.reason if isinstance(event, Status) else str(event))


def _follow(session: Session, calibration: LiveCalibration) -> None:
    shown, unknown_count, live_s = None, 0, time.monotonic()
    with progress_bar("Trials") as progress:
        while calibration.phase not in (Phase.DONE, Phase.FAILED):
            try:
                session.poll(_POLL_S)
                calibration.update()
                if (step := calibration.step) and step is not shown:
                    tell("+ rest" if step.label == REST else f"{ARROWS[step.label] * 3} imagine: {spoken(step.label)}")
                    calibration.shown()
                    shown = step
                if len(unknown := calibration.training.unknown_markers) > unknown_count and not calibration.trials_done:
                    tell(f"Some markers mean nothing here{events_advice(unknown)}.")
                    unknown_count = len(unknown)
                if session.status.link is Link.LIVE:
                    live_s = time.monotonic()
                elif calibration.plan.follow_markers and time.monotonic() - live_s > _PLAYBACK_ENDED_S:
                    calibration.finish()
                progress(calibration.trials_done / calibration.most_trials)
            except KeyboardInterrupt:
                if calibration.phase is Phase.FINISHING:
                    raise
                calibration.finish()
