import json

import numpy as np
import pytest
from support.user_files import CODES, eeg, marker_column, write_table


@pytest.fixture
def table(tmp_path):
    markers = marker_column(CODES, "")
    markers[5] = "beat"
    return write_table(tmp_path / "day [1].csv", {"a,b,c,d": np.round(eeg(channels=4) / 1000, 5), "marker": markers})


def test_info_shows_what_was_understood(table, cli):
    shown = cli("info", table, "--rate", 128, "--channels", "-,C3,Cz", "--events", "1=left_hand,2=right_hand")
    assert shown.splitlines() == [
        "day [1].csv",
        "  Channels          2: C3, Cz",
        "  Rate              128 Hz",
        "  Length            30.0 s, 3,840 samples",
        "  Unit              millivolts, converted to microvolts",
        "  Gaps              none",
        "  Cues              2 left hand, 2 right hand",
        "  Markers from      marker",
        "  Ignored markers   'beat' (1)",
        "  Ignored channels  a, d",
    ]


def test_info_says_what_is_missing(table, cli, refused):
    assert "--rate" in refused("info", table)
    shown = cli("info", table, "--rate", 128, "--channels", "TP9,AF7,AF8,TP10")
    assert "No electrode lies over motor cortex" in shown
    assert shown.rstrip().endswith("--events 1=left_hand,2=right_hand.")


def test_patterns_are_expanded_as_no_windows_shell_does(table, cli, refused):
    for name in ("day [1]b.csv", "._day [1].csv"):
        table.with_name(name).write_bytes(table.read_bytes())
    surveys = json.loads(cli("info", table.with_name("*[1]*.csv"), "--rate", 128, "--json"))
    assert [survey["name"] for survey in surveys] == ["day [1].csv", "day [1]b.csv"]
    assert refused("info", table.with_name("*.gdf")).endswith("*.gdf does not exist.")
