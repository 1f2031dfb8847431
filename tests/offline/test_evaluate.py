import ctypes
import json
import os
import shutil
import socket
import sys
from pathlib import Path

import numpy as np
import pytest
from support.graz_files import make_runs, write_gdf, write_labels, write_mat
from support.signals import simulated_raw

from bci_app.offline.evaluation import running
from bci_app.offline.evaluation.jobs import Arm, Job, Settings, plan
from bci_app.offline.evaluation.people import group_by_person

CUES = [750 + 2000 * i for i in range(12)]

UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")


def days(person):
    labels = np.random.default_rng(person).permuted(np.tile([1, 2, 3, 4], (2, 1, 3)), axis=2)
    return [make_runs(labels[day], CUES, 10 * person + day, eye_runs=1) for day in (0, 1)]


@pytest.fixture(scope="module")
def graz(tmp_path_factory):
    folder = tmp_path_factory.mktemp("2a")
    for person in (1, 2):
        training, evaluation = days(person)
        write_gdf(folder / f"A0{person}T.gdf", training, True)
        write_gdf(folder / f"A0{person}E.gdf", evaluation, False)
        write_labels(folder / "true_labels" / f"A0{person}E.mat", evaluation[1].labels)
    return folder


@pytest.fixture
def evaluate(cli, tmp_path):
    return lambda *options: json.loads(
        cli("evaluate", *options, "--jobs", 1, "--steps", 10, "--out", tmp_path / "out", "--json")
    )


@pytest.mark.parametrize(
    ("protocol", "trials"), [("within", [6, 6]), ("across", [12, 12]), ("leave-one-out", [0, 0]), ("transfer", [2])]
)
def test_each_protocol(protocol, trials, graz, evaluate, tmp_path):
    results = evaluate(graz, "--protocol", protocol)["results"]
    assert [row["trials"] for row in results] == trials
    assert protocol != "across" or min(row["accuracy"] for row in results) > 0.5
    assert {row["start"] for row in results} == {"shipped base" if protocol in ("within", "across") else "other people"}
    assert {"results.csv", "summary.csv", "accuracy.png"} <= {path.name for path in (tmp_path / "out").iterdir()}


def test_it_resumes_and_redoes_only_what_is_missing(graz, evaluate, tmp_path):
    options = graz, "--protocol", "across", "--norm", "hn,bn", "--batch-size", 4, "--classes", "left,right"
    first = evaluate(*options)
    lost, *kept = (tmp_path / "out" / "parts").glob("*.json")
    lost.unlink()
    times = [path.stat().st_mtime_ns for path in kept]
    assert evaluate(*options) == first and len(kept) == 3
    assert [path.stat().st_mtime_ns for path in kept] == times


def test_the_papers_three_tables(graz, evaluate):
    summary = evaluate(
        graz, "--protocol", "paper", "--epochs", 2, "--trials", 4, "--classes", "left,right", "--montage", "motor-3"
    )["summary"]
    paper = [row for row in summary if row["recipe"] == "paper"]
    assert [(row["paper_table"], row["norm"], row["batch_size"], row["paper_on_2a"]) for row in paper[1::2]] == [
        ("Table 5", "hn", 60, 0.731),
        ("Table 6", "hn", 8, 0.72),
        ("Table 7", "hn", 2, 0.559),
    ]
    assert len(summary) == 8 and all(row["best_of_last_10_on_test"] >= row["accuracy"] for row in paper)


def test_peers_are_scored_beside_ours_with_paired_leads(graz, evaluate):
    pytest.importorskip("pyriemann")
    output = evaluate(graz, "--protocol", "across", "--recipe", "default,tangent-space,csp")
    ours, tangent, csp = output["summary"]
    assert tangent["accuracy"] > 0.5 and csp["recipe"] == "csp"
    assert [lead["over"]["recipe"] for lead in output["leads"]] == ["default", "default"]
    assert output["leads"][0]["points"] == pytest.approx(100 * (tangent["accuracy"] - ours["accuracy"]))


def test_a_changed_label_file_or_decoder_is_not_resumed(graz, tmp_path, monkeypatch):
    shutil.copytree(graz, tmp_path / "copy", copy_function=shutil.copyfile)
    person = group_by_person(sorted((tmp_path / "copy").glob("A01?.gdf")))[0]
    job = Job(Arm("across", "default", "hn", 2), 0, person, (), Settings())
    stamps = [running._work(job, tmp_path).stamp]
    os.utime(tmp_path / "copy" / "true_labels" / "A01E.mat", (0, 0))
    stamps.append(running._work(job, tmp_path).stamp)
    monkeypatch.setattr(running, "decoder_stamp", lambda: "another release")
    stamps.append(running._work(job, tmp_path).stamp)
    assert len(set(stamps)) == 3


def test_other_files_in_the_output_folder_are_kept(graz, refused, tmp_path):
    (tmp_path / "results.csv").write_text("name,age\n")
    assert "left as it is" in refused("evaluate", graz, "--out", tmp_path)
    assert (tmp_path / "results.csv").read_text() == "name,age\n"
    assert not (tmp_path / "parts").exists()


def test_runs_and_sessions_are_ordered_by_number():
    names = ["sub-1_ses-day2_run-9_eeg.edf", "sub-1_ses-day2_run-10_eeg.edf", "sub-1_ses-day10_run-1_eeg.edf"]
    (person,) = group_by_person([Path(name) for name in sorted(names)])
    assert [[file.name for file in day] for day in person.days] == [names[:2], names[2:]]


def test_people_in_the_shipped_base_get_a_base_of_other_people():
    people = group_by_person([Path(f"S{number:03}R04.edf") for number in (1, 2, 3, 4, 5, 77)])
    planned = {
        person.name: [teacher.name for teacher in teachers] for person, teachers in plan(people, "within", "default")
    }
    assert planned["S001"] == ["S002", "S003", "S004", "S077"] and planned["S077"] == []


@pytest.mark.skipif(UNDER_WINE, reason="this test's local Dask cluster hangs under Wine")
def test_a_dask_cluster_gives_the_same_results(graz, evaluate, cli, tmp_path):
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
    ) as cluster:
        options = graz, "--protocol", "across", "--recipe", "csp"
        remote = cli(
            "evaluate", *options, "--scheduler", cluster.scheduler_address, "--out", tmp_path / "far", "--json"
        )
        assert json.loads(remote) == evaluate(*options)
        assert cluster.scheduler.n_tasks >= 2


@pytest.mark.filterwarnings("ignore")
def test_downloads_use_a_filled_cache(evaluate, refused, tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("tried the network"))
    for name in ("MNE_DATA", "_MNE_FAKE_HOME_DIR", "MNE_DATASETS_EEGBCI_PATH", "MNE_DATASETS_BNCI_PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    (physionet := tmp_path / "MNE-eegbci-data/files/eegmmidb/1.0.0/S077").mkdir(parents=True)
    for run in (4, 8, 12):
        simulated_raw(4, run, rest_s=5).export(physionet / f"S077R{run:02}.edf")
    assert evaluate("--download", "physionet", "--people", 77)["results"][0]["trials"] == 8
    assert "one day only" in refused(
        "evaluate", physionet, "--protocol", "across", "--jobs", 1, "--out", tmp_path / "out"
    )

    from moabb.datasets.bnci.base import BNCI_URL
    from moabb.datasets.download import _normalize_destination

    for day, runs in zip("TE", days(1), strict=True):
        path = _normalize_destination(f"{BNCI_URL}001-2014/A01{day}.mat", tmp_path / "MNE-bnci-data")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_mat(path, runs)
    assert evaluate("--download", "2a", "--people", 1, "--protocol", "across")["results"][0]["trials"] == 12


def test_a_copy_of_the_calibration_is_not_scored(refused, tmp_path):
    for run in (4, 8):
        simulated_raw(4, rest_s=5).export(tmp_path / f"S077R{run:02}.edf")
    assert "copies of earlier" in refused("evaluate", tmp_path, "--jobs", 1, "--out", tmp_path / "out")
