"""bci-app replay"""

from argparse import Namespace
from pathlib import Path

from bci_app.acquisition.files.recording import open_recordings
from bci_app.acquisition.markers import spoken
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore
from bci_app.cli.terminal import progress_bar, show
from bci_app.errors import BciError
from bci_app.offline.replaying import replay
from bci_app.offline.report import write_report, write_trials
from bci_app.offline.self_scoring import calibrate_and_replay, graz_days


def run(arguments: Namespace) -> None:
    inputs = {Path(path).resolve() for path in (*arguments.files, *(arguments.labels or ()), arguments.profile) if path}
    if clash := [path for path in (arguments.report, arguments.csv) if path and Path(path).resolve() in inputs]:
        raise BciError(f"{clash[0]} is an input, and writing the results there would destroy it.")
    profile = UserStore(arguments.user).load() if arguments.user is not None else None
    recordings = open_recordings(
        arguments.files, arguments.labels, arguments.events, rate_hz=arguments.rate, channels=arguments.channels
    )
    own = Path(arguments.files[0]).with_suffix(".safetensors")  # a control recording keeps its profile beside it
    if arguments.profile or (profile is None and len(recordings) == 1 and own.is_file() and not arguments.split):
        profile = Profile.load(arguments.profile or own)
    if profile is None and not (arguments.split or graz_days(recordings)):
        raise BciError("Say whose decoder to use with --user NAME, or give 2a's T and E files, or add --split.")
    with progress_bar("Replaying" if profile else "Calibrating and replaying") as progress:
        result = (
            replay(recordings, profile, progress=progress) if profile else calibrate_and_replay(recordings, progress)
        )

    lines = [
        f"{trial.onset_s:8.1f} s  {spoken(trial.label or 'unknown'):10}  ->  {spoken(trial.predicted):10}"
        f" {trial.probabilities[trial.predicted]:4.0%}{'  (rejected in the file)' * trial.rejected}"
        for trial in result.trials
    ]
    show(arguments, result.as_json(), lines + result.summary())
    if arguments.report:
        settings = {"User": arguments.user, "Events": arguments.events}
        write_report(result, arguments.report, {name: value for name, value in settings.items() if value})
    if arguments.csv:
        write_trials(result, arguments.csv)
