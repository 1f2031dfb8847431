"""No command's output replaces a file of another kind, and the refusal comes before the long work."""

import pytest


@pytest.mark.parametrize(
    ("victim", "arguments"),
    [
        ("S042R04.edf", ["replay", "absent.edf", "--user", "me", "--report", "S042R04.edf"]),
        ("notes.html", ["replay", "absent.edf", "--user", "me", "--report", "notes.html"]),
        ("events.csv", ["replay", "absent.edf", "--user", "me", "--csv", "events.csv"]),
        ("S042R04.edf", ["pretrain", "absent.edf", "--out", "S042R04.edf"]),
        ("other.onnx", ["export", "other.onnx", "--user", "me"]),
        ("package.json", ["export", "package.onnx", "--user", "me"]),
    ],
)
def test_another_kind_of_file_is_left_alone(victim, arguments, refused, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / victim).write_text("precious")
    assert "left as it is" in refused(*arguments)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_a_base_does_not_replace_a_profile(profile, refused, tmp_path):
    profile.save(tmp_path / "me.safetensors")
    assert "not a base model" in refused("pretrain", tmp_path, "--out", tmp_path / "me.safetensors")


def test_two_outputs_cannot_share_a_file(refused, tmp_path):
    assert "both name" in refused("replay", "a.edf", "--report", tmp_path / "out", "--csv", tmp_path / "out")
