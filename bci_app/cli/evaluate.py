"""`bci-app evaluate`: score many people, and compare ways of training."""

import json
from argparse import Namespace
from dataclasses import asdict
from itertools import product
from pathlib import Path

import pandas as pd

from bci_app.acquisition.channels import parse_names, standard_name
from bci_app.acquisition.files.formats import find_recordings
from bci_app.cli.options.shared import reading_options
from bci_app.cli.terminal import progress_bar, show
from bci_app.errors import BciError
from bci_app.offline.evaluation.jobs import PEER_RECIPES, Arm, Job, Settings, plan
from bci_app.offline.evaluation.people import download, group_by_person
from bci_app.offline.evaluation.running import run_all
from bci_app.offline.evaluation.summary import PAPER_TABLES, check_folder, leads, summarise, write_results

_NEED_OTHERS = ("leave-one-out", "transfer", "paper")


def run(arguments: Namespace) -> None:
    """Score every person in every arm, resuming from the output folder, and show the summary."""
    folder = Path(arguments.out)
    check_folder(folder)
    arms = _arms(arguments)
    files = find_recordings(arguments.paths)
    if arguments.download:
        files += download(arguments.download, arguments.people)
    elif arguments.people:
        raise BciError("--people chooses whom to download; add --download, or name those people's files.")
    people = group_by_person(files)
    if len(people) < (2 if arguments.protocol in _NEED_OTHERS else 1):
        raise BciError(
            f"The {arguments.protocol} protocol needs more people's recordings; name files or use --download."
        )

    settings = Settings(
        reading=reading_options(arguments),
        channels=tuple(standard_name(name) or name for name in parse_names(arguments.montage or ())),
        trials=arguments.trials,
        epochs=arguments.epochs,
        steps=arguments.steps,
        device=arguments.device and _checked_device(arguments.device),
    )
    jobs = [
        Job(arm, seed, person, teachers, settings)
        for seed in range(arguments.seeds)
        for arm in arms
        for person, teachers in plan(people, arm.protocol, arm.recipe)
    ]
    with progress_bar("Evaluating") as progress:
        results = run_all(jobs, folder, arguments.jobs, arguments.scheduler, progress)
    write_results(results, folder)
    _show_results(arguments, results)


def _checked_device(name: str) -> str:
    from bci_app.calibration.training.torch_network import checked_device  # torch is slow to load

    return checked_device(name)


def _arms(arguments: Namespace) -> list[Arm]:
    if arguments.protocol == "paper":
        if arguments.against:
            raise BciError("The paper protocol has its own comparisons; use --against with --protocol across.")
        theirs = [Arm(protocol, "paper", norm, size) for protocol, size in PAPER_TABLES for norm in ("bn", "hn")]
        return theirs + [Arm(protocol, "default", "hn", 2) for protocol in ("later", "transfer")]
    arms = [
        Arm(arguments.protocol, recipe) if recipe in PEER_RECIPES else Arm(arguments.protocol, recipe, norm, size)
        for recipe, norm, size in product(arguments.recipe, arguments.norm, arguments.batch_size)
    ]
    if arguments.against and arguments.protocol == "leave-one-out" and not arguments.trials:
        raise BciError("Peers learn from the person's own trials alone, so with leave-one-out they need --trials.")
    arms += [Arm(arguments.protocol, _peer_recipe(name)) for name in arguments.against]
    return list(dict.fromkeys(arms))


def _peer_recipe(name: str) -> str:
    recipe = "tangent-space" if name.lower() == "tangent" else name.lower()
    if recipe in PEER_RECIPES:
        return recipe
    from bci_app.offline.evaluation.deep_peers import model_name  # braindecode's models are slow to load

    return model_name(name)


def _show_results(arguments: Namespace, results: pd.DataFrame) -> None:
    summary = summarise(results)
    compared = leads(results)
    table = summary.astype({"batch_size": object}).replace({"batch_size": {0: ""}})
    lines = table.to_string(index=False, float_format="%.3f", na_rep="").splitlines()
    lines += [f"{arm} against {other}, in points: {lead}" for arm, other, lead in compared]
    if "best_of_last_10_on_test" in summary:
        lines.append(
            "Accuracy is the final epoch's. The paper chose the best of the last 10 on the test set, which flatters."
        )
    if unaided := sorted(set(results.person[(results.recipe == "default") & (results.start == "scratch")])):
        lines.append(
            f"{', '.join(unaided)} started from scratch: the shipped base has seen them and nobody else was given, "
            "or their channels have no known positions."
        )
    lead_rows = [asdict(arm) | {"over": asdict(other)} | asdict(lead) for arm, other, lead in compared]
    frames = {"summary": summary, "leads": pd.DataFrame(lead_rows), "results": results}
    data = {name: json.loads(frame.to_json(orient="records")) for name, frame in frames.items()}
    show(arguments, data, [*lines, f"The tables and the plot are in {arguments.out}"])
