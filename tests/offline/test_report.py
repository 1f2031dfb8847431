import base64
import itertools
import re

import numpy as np
import pytest

import bci_app
from bci_app.acquisition.files.recording import Recording
from bci_app.offline.report import write_report
from bci_app.offline.report_strips import strips_of


@pytest.fixture(scope="module")
def result(later, profile):
    return bci_app.replay(later, profile)


def test_strips_hold_every_cue_and_command_once(result):
    (timeline,) = result.timelines
    strips = strips_of(timeline, result.profile.paradigm)
    assert sum(strip.length_s for strip in strips) == pytest.approx(timeline.duration_s)
    assert len(strips) == np.ceil(timeline.duration_s / 60) >= 2

    def begun(kind):
        bands = [(strip.minute, band) for strip in strips for band in getattr(strip, kind) if not band.is_continued]
        return [(round(60 * minute + band.start_s, 2), band.task.name, band.is_right) for minute, band in bands]

    assert begun("cues") == [(round(t.onset_s, 2), t.label, t.label == t.predicted) for t in result.trials]
    decisions = list(timeline.decisions)
    starts = [now for before, now in itertools.pairwise(decisions) if now.command not in (None, before.command)]
    assert begun("commands") == [(round(start.time_s, 2), start.command, None) for start in starts]
    assert len(starts) >= 6
    assert strips[0].stops[0].text == "settling"
    for strip in strips:
        assert all(
            0 <= band.start_s <= band.start_s + band.length_s <= 60 + 1e-9 for band in strip.cues + strip.commands
        )


def test_a_long_recording_is_folded_into_groups_of_minutes(later, profile, tmp_path):
    long = later.copy()
    long.append([later.copy() for _ in range(3)])
    write_report(bci_app.replay(long, profile), tmp_path / "long.html")
    page = (tmp_path / "long.html").read_text(encoding="utf-8")
    minutes = int(np.ceil(long.duration / 60))
    assert page.count('<svg class="strip"') == minutes > 5
    assert (page.count("<details"), page.count("<details open")) == (np.ceil(minutes / 5), 1)
    assert "0:00 to 5:00 ·" in page


def test_a_recording_with_no_cues_gets_its_timeline_and_replaces_an_earlier_report(later, result, tmp_path):
    write_report(result, tmp_path / "report.html", recordings=[Recording(later)])
    links = re.findall(r'download="(.*?)" href="data:.*?;base64,(.*?)"', (tmp_path / "report.html").read_text("utf-8"))
    files = {name: base64.b64decode(content) for name, content in links}
    assert len(files) == 10 and b">C3</text>" in files["time_frequency.svg"] and files["map.pdf"].startswith(b"%PDF")
    write_report(bci_app.replay(later.copy().set_annotations(None), result.profile), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "no imagery cues" in page and "<polyline" in page and "<img" not in page
