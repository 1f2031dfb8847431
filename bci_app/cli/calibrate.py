"""bci-app calibrate: make a profile from files or from a stream."""

import shlex
from argparse import Namespace
from pathlib import Path

from bci_app.acquisition.files.recording import open_recordings
from bci_app.calibration.from_recordings import calibrate
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.paradigm_file import read_paradigm
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.thresholds import DEFAULT_FALSE_PER_MINUTE, check_false_rate
from bci_app.cli.options.shared import reading_options
from bci_app.cli.terminal import profile_lines, progress_bar, show
from bci_app.errors import BciError
from bci_app.live.calibration_plan import DEFAULT_CLASSES, Plan
from bci_app.live.guided_calibration import SET_ASIDE_NEWS, best_in_words
from bci_app.live.next_steps import Action, NextStep, next_steps

_COMMANDS = {
    Action.CONTROL: ["control"],
    Action.ADD_TRIALS: ["calibrate", "--add"],
    Action.FIX_AND_REPEAT: ["calibrate"],
    Action.SEARCH: ["calibrate"],
    Action.PRACTISE: ["practice"],
}
_LIVE_ONLY = {"resume": "--continue", "search": "--search", "own_cues": "--own-cues", "publish_cues": "--publish-cues"}


def run(arguments: Namespace) -> None:
    """Calibrate on files or on a stream, save the profile, and show the result."""
    _check_options(arguments)
    store = UserStore(arguments.user)
    false_per_minute = DEFAULT_FALSE_PER_MINUTE if arguments.false_rate is None else arguments.false_rate
    check_false_rate(false_per_minute)
    paradigm = read_paradigm(arguments.paradigm) if arguments.paradigm else None
    if arguments.files:
        plan = Plan(adding=arguments.add)
        path = _calibrate_on_files(arguments, store, false_per_minute, paradigm)
    else:
        from bci_app.cli.calibrate_live import calibrate_live

        plan, path = calibrate_live(arguments, store, false_per_minute, paradigm)
    profile = Profile.load(path)
    is_current = path == store.current_path()
    lines = [*profile_lines(profile), f"Saved as {path}"]
    if plan.search:
        lines.insert(0, best_in_words(profile))
    if not is_current:
        lines.append(f"{SET_ASIDE_NEWS} To use it or add to it, give --profile {path.stem}.")
    steps = next_steps(profile, plan, path)
    for lead_in, step in zip(("Next", "Or"), steps, strict=False):
        lines += [f"{lead_in}: {step.text}", f"  {_command(step, store, arguments, None if is_current else path)}"]
    data: dict[str, object] = {"user": store.user, "path": str(path), "current": is_current}
    data |= {"next_steps": [{"action": step.action.name.lower(), "text": step.text} for step in steps]}
    if arguments.json:  # a long record is slow to spell out
        data |= profile.as_json()
    show(arguments, data, lines)


def _command(step: NextStep, store: UserStore, arguments: Namespace, set_aside: Path | None) -> str:
    stream = "NAME" if arguments.files else arguments.stream
    command = ["bci-app", *_COMMANDS[step.action], "--user", store.user, "--stream", stream]
    if step.plan is None or step.plan.adding:
        command += ["--profile", set_aside.stem] if set_aside else []
    elif step.plan.search:
        command.append("--search")
    elif arguments.paradigm:
        command += ["--paradigm", arguments.paradigm]
    elif step.plan.classes != DEFAULT_CLASSES:
        command += ["--classes", ",".join(step.plan.classes)]
    return shlex.join(command)


def _check_options(arguments: Namespace) -> None:
    if not (arguments.files or arguments.stream):
        raise BciError("Give either recordings or --stream NAME to calibrate on.")
    if arguments.profile and not arguments.add:
        raise BciError("--profile chooses the profile to add trials to, so it needs --add.")
    if arguments.add and (arguments.base or arguments.search):
        raise BciError("--add starts from your profile, so it takes neither --base nor --search.")
    if arguments.paradigm and (arguments.add or arguments.resume or arguments.search):
        raise BciError("--paradigm starts a new profile, so it takes none of --add, --continue and --search.")
    for name, option in _LIVE_ONLY.items():
        if arguments.files and getattr(arguments, name):
            raise BciError(f"{option} is for a live calibration; give --stream NAME in place of the files.")


def _calibrate_on_files(
    arguments: Namespace, store: UserStore, false_per_minute: float, paradigm: Paradigm | None
) -> Path:
    earlier = store.load(arguments.profile) if arguments.add else None
    options = reading_options(arguments)
    options["classes"] = (*(arguments.classes or ()), *(earlier.classes if earlier else ()))
    if paradigm:
        options["classes"] += paradigm.classes
        options["imagery_s"] = paradigm.timing.imagery_s
    recordings = open_recordings(arguments.files, **options)
    store.check_accepts(any(recording.info.simulated for recording in recordings))
    with progress_bar("Calibrating") as progress:
        profile = calibrate(
            recordings,
            arguments.trials,
            seed=arguments.seed or 0,
            base=earlier or arguments.base,
            classes=arguments.classes,
            paradigm=paradigm,
            false_per_minute=false_per_minute,
            progress=progress,
        )
    return store.save_calibration(profile)
