"""bci-app calibrate"""

from argparse import Namespace
from pathlib import Path

from bci_app.acquisition.files.recording import open_recordings
from bci_app.calibration.from_recordings import calibrate
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.thresholds import DEFAULT_FALSE_PER_MINUTE, check_false_rate
from bci_app.cli.options.shared import reading_options
from bci_app.cli.terminal import profile_lines, progress_bar, show
from bci_app.errors import BciError

_LIVE_ONLY = {"resume": "--continue", "search": "--search", "own_cues": "--own-cues", "publish_cues": "--publish-cues"}


def run(arguments: Namespace) -> None:
    """Calibrate on files or on a stream, save the profile, and show the result."""
    _check_options(arguments)
    store = UserStore(arguments.user)
    false_per_minute = DEFAULT_FALSE_PER_MINUTE if arguments.false_rate is None else arguments.false_rate
    check_false_rate(false_per_minute)
    if arguments.files:
        path = _calibrate_on_files(arguments, store, false_per_minute)
    else:
        from bci_app.cli.calibrate_live import calibrate_live

        path = calibrate_live(arguments, store, false_per_minute)
    profile = Profile.load(path)
    is_current = path == store.current_path()
    lines = [*profile_lines(profile), f"Saved as {path}"]
    if not is_current:
        lines.append(
            "Your earlier profile is the better one, so it stays in use. "
            f"To use this one or add to it, give --profile {path.stem}."
        )
    show(arguments, {"user": store.user, "path": str(path), "current": is_current} | profile.as_json(), lines)


def _check_options(arguments: Namespace) -> None:
    if not (arguments.files or arguments.stream):
        raise BciError("Give either recordings or --stream NAME to calibrate on.")
    if arguments.profile and not arguments.add:
        raise BciError("--profile chooses the profile to add trials to, so it needs --add.")
    if arguments.add and (arguments.base or arguments.search):
        raise BciError("--add starts from your profile, so it takes neither --base nor --search.")
    for name, option in _LIVE_ONLY.items():
        if arguments.files and getattr(arguments, name):
            raise BciError(f"{option} is for a live calibration; give --stream NAME in place of the files.")


def _calibrate_on_files(arguments: Namespace, store: UserStore, false_per_minute: float) -> Path:
    earlier = store.load(arguments.profile) if arguments.add else None
    options = reading_options(arguments)
    options["classes"] = (*(arguments.classes or ()), *(earlier.classes if earlier else ()))
    recordings = open_recordings(arguments.files, **options)
    store.check_accepts(any(recording.info.simulated for recording in recordings))
    with progress_bar("Calibrating") as progress:
        profile = calibrate(
            recordings,
            arguments.trials,
            seed=arguments.seed or 0,
            base=earlier or arguments.base,
            classes=arguments.classes,
            false_per_minute=false_per_minute,
            progress=progress,
        )
    return store.save_calibration(profile)
