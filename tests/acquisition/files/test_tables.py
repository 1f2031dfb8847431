import numpy as np
import pytest

from bci_app import BciError, read_recording


def as_saved(rows, rng):
    """One of the many ways in which a table gets saved."""
    separator = rng.choice([",", ", ", ";", "\t", "|"])
    decimal = rng.choice([".", ","]) if "," not in separator else "."
    quote, case = rng.choice(["", '"']), rng.choice([str.lower, str.upper, str])
    lines = [separator.join(quote + case(str(cell)).replace(".", decimal) + quote for cell in row) for row in rows]
    for _ in range(rng.integers(4)):
        lines.insert(rng.integers(len(lines) + 1), rng.choice(["", separator * (len(rows[0]) - 1)]))
    title = rng.choice(["", "My recording", "Session 2, Monday", "Export" + separator * (len(rows[0]) - 1), "# note"])
    newline = rng.choice(["\n", "\r\n", "\r"])
    return (rng.choice(["", "\ufeff"]) + newline.join([title, *lines]) + rng.choice(["", newline])).encode()


@pytest.fixture
def table():
    samples = np.random.default_rng(0).normal(0, 10, (300, 3)).round(3)
    markers = {50: "left_hand", 200: "right_hand"}
    return samples, [
        ["time", "C3", "Cz", "C4", "marker"],
        *([i / 100, *row, markers.get(i, "")] for i, row in enumerate(samples)),
    ]


def annotations(raw):
    return [(a["onset"], a["description"]) for a in raw.annotations]


@pytest.mark.parametrize("seed", range(40))
def test_tables_read_the_same_however_they_were_saved(seed, table, tmp_path):
    (samples, rows), rng = table, np.random.default_rng(seed)
    signal, bare, events = (tmp_path / name for name in ("signal.csv", "bare.txt", "events.tsv"))
    signal.write_bytes(as_saved(rows, rng))
    bare.write_bytes(as_saved(samples.tolist(), rng))
    events.write_bytes(
        as_saved([["onset", "duration", "trial_type"], [0.5, 1, "left_hand"], [2, 1, "right_hand"]], rng)
    )
    for raw in (read_recording(signal), read_recording(bare, events, rate_hz=100, channels="C3,Cz,C4")):
        assert (raw.ch_names, raw.info["sfreq"]) == (["C3", "Cz", "C4"], 100)
        assert annotations(raw) == [(0.5, "left_hand"), (2, "right_hand")]
        np.testing.assert_allclose(raw.get_data().T, samples * 1e-6)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("C3,C4\n1,2\n3,4\n", "--rate"),
        ("time,C3\n0,1\n0.01,oops\n0.02,3\n", "'oops' in column 2 of data row 2"),
        ("time,C3\n#REF!,1\n0.01,2\n0.02,3\n", "'#REF!' in column 1 of data row 1"),
        ("Dear reader\nthis is a letter\n", "no columns of numbers"),
        ("\n\n", "no rows"),
        ("t\0i\0m\0e\0", "UTF-8"),
    ],
)
def test_bad_tables_name_the_cause(text, cause, tmp_path):
    (path := tmp_path / "table.csv").write_text(text)
    with pytest.raises(BciError, match=cause):
        read_recording(path)


def test_a_row_index_and_a_last_partial_row_are_dropped(table, tmp_path):
    lines = [",".join(map(str, [i or "", *row[:4]])) for i, row in enumerate(table[1])]
    (path := tmp_path / "table.csv").write_text("\n".join(lines) + "\n301,3.0,1")
    np.testing.assert_allclose(read_recording(path).get_data().T, table[0] * 1e-6)


def test_events_outside_the_recording_are_refused(later, tmp_path):
    (path := tmp_path / "events.csv").write_text("onset,label\n25000,left_hand\n")
    with pytest.raises(BciError, match="event at 25000 s"):
        read_recording(later, path)


def test_a_units_row_and_lost_rows_do_not_change_the_rate(table, tmp_path):
    header, *rows = table[1]
    lines = [",".join(map(str, row)) for row in [header, ["s", "µV", "uV", "(µV)", ""], *rows[:100], *rows[150:]]]
    (path := tmp_path / "table.csv").write_text("\n".join(lines), encoding="utf-8")
    raw = read_recording(path)
    assert (raw.info["sfreq"], raw.n_times) == (100, 250)
    assert annotations(raw) == [(0.5, "left_hand"), (1, "BAD_ACQ_SKIP"), (1.5, "right_hand")]
