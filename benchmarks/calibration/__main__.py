"""Our decoder beside its peers, on real recordings. Each part keeps its results, and resumes.

Usage: BCI_APP_TEST_DATA=DIR python -m benchmarks.calibration [PART …] [--data A,B] [--trials N,…] [--people P,…]

The parts are bases, peers, deep-peers, ours, those that `ours.parts` lists, and tables. With none named, all
of them run. A peer's results are kept until its version changes, and ours until the decoder or a base does.
"""

import argparse
from pathlib import Path

from joblib import Parallel, delayed

from bci_app.offline.evaluation.folds import FOLDS

from ..markdown import RESULTS, write_page
from .data import CACHE
from .measure_tables import details
from .parts import Part
from .splits import DATA_SETS, is_tuning

_FIRST_PARTS = ("bases", "peers", "deep-peers", "ours")


def _listed(text):
    return [int(item) if item.isdigit() else item for item in text.split(",")]


def _options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--data", type=_listed, default=list(DATA_SETS), help=f"any of {','.join(DATA_SETS)}")
    parser.add_argument("--trials", type=_listed, help="only these of each data set's numbers of calibration trials")
    parser.add_argument("--people", type=_listed, help="only these people; 'tuning' leaves out the even-numbered")
    parser.add_argument("--jobs", type=int, default=-1, help="parallel processes (default: one for each core)")
    parser.add_argument("--out", type=Path, default=RESULTS, help="the folder for the tables")
    options = parser.parse_args()
    if unknown := [name for name in options.data if name not in DATA_SETS]:
        parser.error(f"{unknown[0]} is not one of the data sets {', '.join(DATA_SETS)}")
    return options


def _accuracy_jobs(options):
    """Yield (data set, person, trials) for whatever the options select."""
    for name in options.data:
        for person in DATA_SETS[name].people():
            if (
                options.people
                and person not in options.people
                and not ("tuning" in options.people and is_tuning(person))
            ):
                continue
            for count in DATA_SETS[name].trial_counts:
                if options.trials is None or count in options.trials:
                    yield name, person, count


def _part(name, options):
    """Each part imports what it needs, so that ours run without pyRiemann."""
    jobs = list(_accuracy_jobs(options))
    if name == "peers":
        from . import peers

        return Part(name, peers.score_person, jobs, version=peers.VERSION)
    if name == "deep-peers":
        from . import deep_peers

        jobs = [job for job in jobs if job[0] == "2b" and job[2] in deep_peers.TRIAL_COUNTS]
        return Part(name, deep_peers.score_person, jobs, version=deep_peers.VERSION)
    from . import ours

    parts = {part.name: part for part in [Part("ours", ours.score_person, jobs), *ours.parts()]}
    if name not in parts:
        raise SystemExit(f"{name} is not one of the parts {', '.join([*_FIRST_PARTS[:-1], *parts, 'tables'])}.")
    return parts[name]


def _every_part():
    from . import ours

    return [*_FIRST_PARTS, *(part.name for part in ours.parts()), "tables"]


def main():
    """Run the parts that the command line names."""
    options = _options()
    CACHE.mkdir(parents=True, exist_ok=True)
    for name in options.parts or _every_part():
        if name == "bases":
            from .bases import train_fold

            Parallel(options.jobs)(delayed(train_fold)(fold) for fold in range(FOLDS))
        elif name == "tables":
            from .tables import write_tables

            write_tables(options.out)
        else:
            part = _part(name, options)
            rows = part.run(options.jobs)
            if part.report:
                title = name.replace("-", " ").capitalize()
                write_page(name, title, f"benchmarks.calibration {name}", part.report(rows), options.out)
            elif name == "ours" and any(row["data_set"] == "physionet" and row["trials"] == 30 for row in rows):
                write_page("details", "Details", "benchmarks.calibration ours", details(rows), options.out)


if __name__ == "__main__":
    main()
