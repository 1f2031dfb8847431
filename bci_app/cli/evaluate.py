"""bci-app evaluate"""

import json
from argparse import Namespace
from itertools import product
from pathlib import Path

from bci_app.acquisition.channels import parse_names, standard_name
from bci_app.acquisition.files.opening import find_recordings
from bci_app.cli.terminal import progress_bar, show
from bci_app.errors import BciError
from bci_app.offline.evaluation.people import download, group_by_person


def run(arguments: Namespace) -> None:
    files = find_recordings(arguments.paths) + (
        download(arguments.download, arguments.people) if arguments.download else []
    )
    people = group_by_person(files)
    if len(people) < (2 if arguments.protocol in ("leave-one-out", "transfer", "paper") else 1):
        raise BciError(
            f"The {arguments.protocol} protocol needs more people's recordings; name files or use --download."
        )

    from bci_app.calibration.training.fine_tuning import checked_device
    from bci_app.offline.evaluation.jobs import Job, Settings, plan
    from bci_app.offline.evaluation.running import run_all
    from bci_app.offline.evaluation.summary import PAPER_TABLES, summarise, write_results

    if arguments.protocol == "paper":
        arms = [(protocol, "paper", norm, size) for protocol, size in PAPER_TABLES for norm in ("bn", "hn")]
        arms += [(protocol, "default", "hn", 2) for protocol in ("later", "transfer")]
    else:
        arms = list(product([arguments.protocol], [arguments.recipe], arguments.norm, arguments.batch_size))
    given = {name: value for name in ("trials", "epochs", "steps") if (value := getattr(arguments, name)) is not None}
    settings = Settings(
        tuple((arguments.events or {}).items()),
        tuple(standard_name(name) or name for name in parse_names(arguments.montage or ())),
        device=arguments.device and checked_device(arguments.device),
        **given,
    )
    jobs = [
        Job(protocol, recipe, norm, batch_size, seed, person, teachers, settings)
        for seed in range(arguments.seeds)
        for protocol, recipe, norm, batch_size in arms
        for person, teachers in plan(people, protocol, recipe)
    ]
    with progress_bar("Evaluating") as progress:
        results = run_all(jobs, Path(arguments.out), arguments.jobs, arguments.scheduler, progress)
    write_results(results, Path(arguments.out))
    summary = summarise(results)
    lines = summary.to_string(index=False, float_format="%.3f", na_rep="").splitlines()
    if "best_of_last_10_on_test" in summary:
        lines.append(
            "Accuracy is the final epoch's. The paper chose the best of the last 10 on the test set, which flatters."
        )
    data = {
        name: json.loads(frame.to_json(orient="records"))
        for name, frame in (("summary", summary), ("results", results))
    }
    show(arguments, data, [*lines, f"The tables and the plot are in {arguments.out}"])
