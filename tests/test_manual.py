"""The manual's examples run and print what it shows, and its links lead somewhere.

A block that follows an example as ```text title="Output" is what the example must print, where ... stands for
anything. A comment <!-- not run: why --> before an example means that it is only parsed.
"""

import doctest
import re
import shlex
import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import torch
from support.graz_files import make_runs, write_gdf, write_labels
from support.signals import microvolts, simulated_raw
from support.streams import Amplifier

from bci_app.acquisition.chunks import Chunk, SourceInfo
from bci_app.acquisition.files.recorder import Recorder
from bci_app.calibration.profiles.store import UserStore
from bci_app.cli.parser import build_parser
from bci_app.models.shallow.network import ShallowFBCSPNet

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(
    r"(?P<not_run><!-- not run[^\n]*-->\s*)?^```(?P<language>python|sh)\n(?P<code>.*?)^```\n"
    r'(?:\s*```text title="Output"\n(?P<output>.*?)^```)?',
    re.DOTALL | re.MULTILINE,
)
# These wait for a person, change the computer, or leave it.
NEVER_RUN_COMMANDS = {None, "ask", "launcher", "practice"}
NEVER_RUN_OPTIONS = ("download", "keys", "network", "resume", "scheduler")


class Example(NamedTuple):
    not_run: str | None
    language: str
    code: str
    output: str | None


def examples(page):
    return [Example(**match.groupdict()) for match in EXAMPLE.finditer(page.read_text(encoding="utf-8"))]


@pytest.fixture(scope="module")
def named_files(later, tmp_path_factory):
    """The files that the examples name."""
    folder = tmp_path_factory.mktemp("manual")
    for run in (4, 8, 12):
        simulated_raw(10, run, rest_s=5).export(folder / f"S077R{run:02}.edf")
    labels = [1, 2, 3, 1, 4]
    for seed, day in enumerate("TE"):
        write_gdf(folder / f"A01{day}.gdf", make_runs([labels], range(750, 9000, 2000), seed, 0), day == "T")
    write_labels(folder / "true_labels" / "A01E.mat", labels)
    header = ",".join(later.ch_names)
    np.savetxt(folder / "session.csv", microvolts(later)[:2000], delimiter=",", header=header, comments="")
    torch.save(ShallowFBCSPNet(3, 2, 500).state_dict(), folder / "braindecode.pt")
    return folder


@pytest.fixture
def with_headset(named_files, user, later, tmp_path, monkeypatch):
    """Enter a folder of the files, and give a function that puts a fresh stream in the place of MyHeadset."""
    monkeypatch.chdir(shutil.copytree(named_files, tmp_path / "work", copy_function=shutil.copyfile))
    recorder = Recorder(UserStore(user).recordings, "calibration", SourceInfo("", ("C3", "C4"), 250))
    recorder.write(Chunk(microvolts(later)[:, :2]))
    recorder.close()
    with ExitStack() as streams:

        def connected(code):
            if "MyHeadset" not in code:
                return code
            amplifier = Amplifier(np.tile(microvolts(later), (6, 1)), later.ch_names, speed=8)
            return code.replace("MyHeadset", streams.enter_context(amplifier).name)

        yield connected


def runs_unattended(arguments):
    options = vars(build_parser().parse_args(arguments))
    is_live = options["command"] == "simulate" or (
        options.get("stream") and not (options.get("files") or options.get("file"))
    )
    if options["command"] in NEVER_RUN_COMMANDS or any(options.get(name) for name in NEVER_RUN_OPTIONS):
        return False
    return not is_live or bool(options.get("seconds"))


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples(page, with_headset, cli, capsys):
    for example in examples(page):
        printed = ""
        if example.language == "python":
            compile(example.code, page.name, "exec")
            if not example.not_run:
                exec(with_headset(example.code), {})
                printed = capsys.readouterr().out
                assert printed or "print(" not in example.code, f"printed nothing:\n{example.code}"
        for line in re.findall(r"^bci-app (.*)", example.code, re.MULTILINE) if example.language == "sh" else ():
            if runs_unattended(shlex.split(line, comments=True)) and not example.not_run:
                output = cli(*shlex.split(with_headset(line), comments=True))
                assert output, f"printed nothing: {line}"
                printed += output
        if example.output and not example.not_run:
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(example.output, printed, flags), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
