"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import torch
from support.graz_files import make_runs, write_gdf, write_labels
from support.signals import microvolts, simulated_raw
from support.streams import Amplifier, unique_name

from bci_app.acquisition.chunks import Chunk, SourceInfo
from bci_app.acquisition.files.recorder import Recorder
from bci_app.calibration.profiles.store import UserStore
from bci_app.cli.parser import build_parser
from bci_app.models.shallow.network import ShallowFBCSPNet

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def stream(user, later, tmp_path, monkeypatch):
    """Makes the files that the examples name, and gives the name of a stream to stand for MyHeadset."""
    monkeypatch.chdir(tmp_path)
    for run in (4, 8, 12):
        simulated_raw(8, run, rest_s=5).export(f"S077R{run:02}.edf")
    for day in "TE":
        write_gdf(Path(f"A01{day}.gdf"), make_runs([[1, 2, 3, 1, 4]], range(750, 9000, 2000), 0, 0), day == "T")
    write_labels(Path("true_labels/A01E.mat"), [1, 2, 3, 1, 4])
    np.savetxt("session.csv", microvolts(later)[:2000], delimiter=",", header=",".join(later.ch_names), comments="")
    torch.save(ShallowFBCSPNet(3, 2, 500).state_dict(), "braindecode.pt")
    Recorder(UserStore(user).recordings, "calibration", SourceInfo("", ("C3", "C4"), 250)).write(
        Chunk(microvolts(later)[:, :2])
    )
    with Amplifier(microvolts(later), later.ch_names, name=unique_name(), speed=2) as amplifier:
        yield amplifier.name


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python") or blocks(page, "sh")], ids=lambda page: page.name
)
def test_examples(page, stream, cli):
    for code in blocks(page, "python"):
        exec(code.replace("MyHeadset", stream), {})
    for line in (line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("bci-app ")):
        arguments = shlex.split(line.replace("MyHeadset", stream))[1:]
        parsed = vars(build_parser().parse_args(arguments))
        waits_for_a_person = parsed.get("stream") and not parsed.get("seconds")
        if not (waits_for_a_person or parsed.get("download")):
            assert cli(*arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
