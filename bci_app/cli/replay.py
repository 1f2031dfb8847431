"""`bci-app replay`: score recordings."""

from argparse import Namespace
from pathlib import Path

from bci_app.acquisition.files.recording import open_recordings
from bci_app.acquisition.markers import class_in_words
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.thresholds import check_false_rate
from bci_app.cli.options.shared import reading_options
from bci_app.cli.terminal import progress_bar, show
from bci_app.errors import BciError
from bci_app.home import Kind, check_output
from bci_app.offline.replay_result import ReplayResult
from bci_app.offline.replaying import replay
from bci_app.offline.report import write_report, write_trials
from bci_app.offline.self_scoring import calibrate_and_replay, graz_days


def run(arguments: Namespace) -> None:
    """Replay the files, print each trial and the scores, and write the report and the table if asked."""
    _check_outputs(arguments)
    if arguments.false_rate is not None:
        check_false_rate(arguments.false_rate)
    profile = _chosen_profile(arguments)
    options = reading_options(arguments)
    if profile:
        # The files are read before the replay, so they need the profile's own classes now.
        options["classes"] = [*profile.classes, *options.get("classes", ())]
    recordings = open_recordings(arguments.files, **options)
    if profile is None and not (arguments.split or graz_days(recordings)):
        raise BciError("Say whose decoder to use with --user NAME, or give 2a's T and E files, or add --split.")
    with progress_bar("Replaying" if profile else "Calibrating and replaying") as progress:
        if profile:
            result = replay(recordings, profile, false_per_minute=arguments.false_rate, progress=progress)
        else:
            result = calibrate_and_replay(
                recordings, progress, classes=arguments.classes, false_per_minute=arguments.false_rate
            )

    # The files come first, so that a closed pipe cannot cost them.
    if arguments.report:
        settings = {"User": arguments.user, "Events": arguments.events}
        given = {name: value for name, value in settings.items() if value}
        write_report(result, arguments.report, given, recordings)
    if arguments.csv:
        write_trials(result, arguments.csv)
    show(arguments, result.as_json(), _trial_lines(result) + result.summary())


def _check_outputs(arguments: Namespace) -> None:
    outputs = {Kind.REPORT: arguments.report, Kind.TRIAL_TABLE: arguments.csv}
    inputs = {Path(path).resolve() for path in (*arguments.files, *(arguments.labels or ()), arguments.profile) if path}
    for kind, path in outputs.items():
        if path is None:
            continue
        if Path(path).resolve() in inputs:
            raise BciError(f"{path} is an input, and writing the results there would destroy it.")
        check_output(path, kind)
    if arguments.report and arguments.csv and Path(arguments.report).resolve() == Path(arguments.csv).resolve():
        raise BciError(f"--report and --csv both name {arguments.csv}; give each its own file.")


def _chosen_profile(arguments: Namespace) -> Profile | None:
    if sum([arguments.user is not None, arguments.profile is not None, arguments.split]) > 1:
        raise BciError("--user, --profile and --split each say which decoder to use; give only one of them.")
    if arguments.user is not None:
        return UserStore(arguments.user).load()
    if arguments.profile is not None:
        return Profile.load(arguments.profile)
    # A recording of live control keeps its profile beside it.
    first = Path(arguments.files[0])
    beside = first.parent / f"{first.stem}.safetensors"
    if len(arguments.files) == 1 and beside.is_file() and not arguments.split:
        return Profile.load(beside)
    return None


def _trial_lines(result: ReplayResult) -> list[str]:
    lines = []
    for trial in result.trials:
        cued = class_in_words(trial.label or "unknown")
        predicted = class_in_words(trial.predicted)
        share = trial.probabilities[trial.predicted]
        remark = "  (rejected in the file)" if trial.rejected else ""
        lines.append(f"{trial.onset_s:8.1f} s  {cued:10}  ->  {predicted:10} {share:4.0%}{remark}")
    return lines
