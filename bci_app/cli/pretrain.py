"""bci-app pretrain"""

from argparse import Namespace

from bci_app.acquisition.files.opening import find_recordings
from bci_app.acquisition.files.recording import Recording
from bci_app.cli.terminal import progress_bar, show


def run(arguments: Namespace) -> None:
    files = find_recordings(arguments.paths)
    from bci_app.calibration.training.pretraining import STEPS, load_run, pretrain

    runs = []
    with progress_bar("Reading") as progress:
        for file in files:
            runs.append(load_run(Recording(file, events=arguments.events)))
            progress(len(runs) / len(files))
    with progress_bar("Pretraining") as progress:
        steps, seed = arguments.steps or STEPS, arguments.seed or 0
        base = pretrain(runs, steps=steps, seed=seed, device=arguments.device, progress=progress)
    base.save(arguments.out)
    data = {"path": arguments.out, "people": base.people, "channels": base.channels, "classes": base.classes}
    show(
        arguments,
        data,
        [f"Saved a base model of {len(base.people)} people and {len(base.channels)} channels as {arguments.out}"],
    )
