"""`bci-app pretrain`: train a base model."""

from argparse import Namespace

from bci_app.acquisition.files.formats import find_recordings
from bci_app.acquisition.files.recording import Recording
from bci_app.cli.options.shared import reading_options
from bci_app.cli.terminal import progress_bar, show
from bci_app.home import Kind, check_output


def run(arguments: Namespace) -> None:
    """Train a base model on the recordings, and save it."""
    check_output(arguments.out, Kind.BASE_MODEL)
    files = find_recordings(arguments.paths)

    # torch is slow to load, so mistakes are reported first.
    from bci_app.calibration.training.population import load_run
    from bci_app.calibration.training.pretraining import STEPS, pretrain

    runs = []
    with progress_bar("Reading") as progress:
        for file in files:
            runs.append(load_run(Recording(file, **reading_options(arguments))))
            progress(len(runs) / len(files))
    with progress_bar("Pretraining") as progress:
        steps = arguments.steps or STEPS
        seed = arguments.seed or 0
        base = pretrain(runs, steps=steps, seed=seed, device=arguments.device, progress=progress)
    base.save(arguments.out)
    data = {"path": arguments.out, "people": base.people, "channels": base.channels, "classes": base.classes}
    show(
        arguments,
        data,
        [f"Saved a base model of {len(base.people)} people and {len(base.channels)} channels as {arguments.out}"],
    )
