import json
import os
import shutil
from pathlib import Path

import pytest

from bci_app import BciError
from bci_app.home import Kind, check_output, make_private_folder, write_atomically, write_output

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures" / "version-1"
EXAMPLES = {
    Kind.REPORT: (ROOT / "assets" / "report.html").read_bytes(),
    Kind.TRIAL_TABLE: b"recording,onset_s,label,predicted\r\n",
    Kind.EVALUATION_TABLE: b"protocol,recipe,norm,batch_size\n",
    Kind.PROFILE: next(FIXTURES.glob("*_control_*.safetensors")).read_bytes(),
    Kind.BASE_MODEL: (ROOT / "assets" / "base.safetensors").read_bytes(),
    Kind.ONNX_CHAIN: json.dumps({"channels": ["C3"], "resample": {}}).encode(),
}
OTHERS = [b"time,C3,C4\n0,1,2\n", b"<!doctype html><title>My thesis</title>", b'{"TaskName": "mi"}', b"0       EDF"]


@pytest.mark.parametrize("kind", Kind)
def test_an_output_replaces_only_its_own_kind(kind, tmp_path):
    path = tmp_path / f"out{kind.endings[0]}"
    for content in [*EXAMPLES.values(), *OTHERS, b""]:
        path.write_bytes(content)
        if content in (EXAMPLES.get(kind), b""):
            write_output(path, kind, b"new")
            assert path.read_bytes() == b"new"
        else:
            with pytest.raises(BciError, match="left as it is"):
                write_output(path, kind, b"new")
            assert path.read_bytes() == content


def test_names_and_places_that_are_refused(tmp_path):
    recording = Path(shutil.copy(next(FIXTURES.glob("*.vhdr")), tmp_path))
    causes = {
        tmp_path / "x.EDF": "another kind of file; end a replay report in .html",
        tmp_path / "x.csv": "another kind of file",
        tmp_path: "is a folder",
        recording / "x.html": "is not a folder",
        7: "Expected a file name",
    }
    for path, cause in causes.items():
        with pytest.raises(BciError, match=cause):
            check_output(path, Kind.REPORT)
    assert check_output(str(tmp_path / "new" / "report"), Kind.REPORT) == tmp_path / "new" / "report"
    assert list(tmp_path.iterdir()) == [recording]


def test_a_missing_drive_is_an_error(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise FileNotFoundError(2, "The system cannot find the path specified")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "is_dir", lambda _: False)
        patch.setattr(Path, "mkdir", refuse)
        with pytest.raises(BciError, match="cannot find the path"):
            write_atomically(tmp_path / "a" / "b", b"")


@pytest.mark.skipif(os.name != "posix", reason="Windows has no permission bits")
def test_new_folders_are_private(tmp_path):
    make_private_folder(tmp_path / "a" / "b")
    assert [folder.stat().st_mode & 0o777 for folder in tmp_path.rglob("*")] == [0o700] * 2
