"""bci-app calibrate"""

from argparse import Namespace

from bci_app.acquisition.files.recording import open_recordings
from bci_app.calibration.from_recordings import calibrate
from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.thresholds import DEFAULT_FALSE_PER_MINUTE, check_false_rate
from bci_app.cli.terminal import profile_lines, progress_bar, show
from bci_app.errors import BciError


def run(arguments: Namespace) -> None:
    if bool(arguments.files) == bool(arguments.stream):
        raise BciError("Give either recordings or --stream NAME to calibrate on.")
    store = UserStore(arguments.user)
    false_per_minute = DEFAULT_FALSE_PER_MINUTE if arguments.false_rate is None else arguments.false_rate
    check_false_rate(false_per_minute)
    if arguments.stream:
        from bci_app.cli.calibrate_live import calibrate_live

        profile = calibrate_live(arguments, store, false_per_minute)
    else:
        recordings = open_recordings(
            arguments.files, arguments.labels, arguments.events, rate_hz=arguments.rate, channels=arguments.channels
        )
        with progress_bar("Calibrating") as progress:
            profile = calibrate(
                recordings,
                arguments.trials,
                seed=arguments.seed or 0,
                base=store.load() if arguments.add else arguments.base,
                classes=arguments.classes,
                false_per_minute=false_per_minute,
                progress=progress,
            )
        store.save(profile)
    path = store.current_path()
    data = {"user": store.user, "path": str(path)} | profile.as_json()
    show(arguments, data, [*profile_lines(profile), f"Saved as {path}"])
