"""The command `bci-app info`."""

from argparse import Namespace
from dataclasses import asdict

from bci_app.acquisition.files.recording import open_recordings
from bci_app.acquisition.files.survey import Survey
from bci_app.cli.options.shared import reading_options
from bci_app.cli.terminal import show


def run(arguments: Namespace) -> None:
    """Show what was understood of each file. As JSON, one file gives an object and several give a list."""
    surveys = [Survey.of(recording) for recording in open_recordings(arguments.files, **reading_options(arguments))]
    lines = []
    for survey in surveys:
        facts = survey.facts()
        width = max(map(len, facts))
        lines += ["", survey.name]
        lines += [f"  {heading:{width}}  {text}" for heading, text in facts.items()]
        lines += [sentence for sentence in (*survey.notes, survey.advice) if sentence]
    described = [asdict(survey) for survey in surveys]
    show(arguments, described if len(described) > 1 else described[0], lines[1:])
