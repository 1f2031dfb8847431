"""An emulation of Talk, from real trials that the decoder had not seen. None is used twice within one choice.

It needs the bases that `python -m benchmarks.calibration` makes. Decoded trials are cached beside them.

Usage: BCI_APP_TEST_DATA=DIR python -m benchmarks.choosing [--jobs N] [--groups odd even 2b] [--switch]
"""

import argparse
import pickle

import pandas as pd
from joblib import Parallel, delayed

from ..calibration import data
from . import emulation, rounds

_GRAZ_PEOPLE = range(1, 10)


def score(group, number, paradigm):
    """Return one person's figures, decoding their trials unless that was done before."""
    decode = rounds.graz if group == "2b" else rounds.physionet
    path = data.CACHE / f"choosing-{decode.__name__}-{number}-{paradigm.replace(' ', '-')}.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(decode(number, paradigm)))
    return {"group": group, "person": number} | emulation.measure(pickle.loads(path.read_bytes()), number)


def summarise(people):
    """Return the headline figures of a table with one row a person."""
    works = people[people["works"]]
    figures = {"people": len(people), "people with 'works'": len(works)}
    for test in ("yes/no", "yes/no in ten rounds", "one of 32"):
        right = people[f"{test}: right"]
        wrong = people[f"{test}: wrong"]
        figures[f"{test}: answered"] = (right + wrong).mean()
        figures[f"{test}: answered, with 'works'"] = (right + wrong)[people["works"]].mean()
        figures[f"{test}: ran out of trials"] = people[f"{test}: ran out of trials"].mean()
        figures[f"{test}: answers that are right"] = right.sum() / (right + wrong).sum()
        figures[f"{test}: wrong, worst person"] = wrong.max()
        figures[f"{test}: people right 9 times in 10"] = (right >= 0.9).sum()
        figures[f"{test}: ... within a minute each"] = (people[f"{test}: right within a minute"] >= 0.9).sum()
        figures[f"{test}: seconds, median person with 'works'"] = works[f"{test}: seconds"].median()
    for name in people.filter(regex="^(answered by luck|false wakes)"):
        figures[f"{name}: mean"] = people[name].mean()
        figures[f"{name}: worst person"] = people[name].max()
    for name in people.filter(["rounds right", "characters a minute", "wake-up: seconds"]):
        for statistic in ("median", "min", "max"):
            figures[f"{name}: {statistic} with 'works'"] = works[name].agg(statistic)
    if "wake-up: seconds" in people:
        middling = people[people["rounds right"].between(0.7, 0.8)]
        figures["people with 70 to 80% of rounds right"] = len(middling)
        figures["wake-up: seconds, their median"] = middling["wake-up: seconds"].median()
    return pd.Series(figures)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--groups", nargs="+", choices=("odd", "even", "2b"), default=("odd", "even", "2b"))
    parser.add_argument("--switch", action="store_true", help="right hand against rest, in place of left against right")
    options = parser.parse_args()
    paradigm = "switch" if options.switch else "left against right"
    everyone = [("odd" if number % 2 else "even", number) for number in data.people()]
    # 2b has no rest, so it cannot work a switch.
    everyone += [("2b", number) for number in _GRAZ_PEOPLE if not options.switch]
    jobs = [delayed(score)(group, number, paradigm) for group, number in everyone if group in options.groups]
    people = pd.DataFrame(Parallel(options.jobs)(jobs))
    path = data.CACHE / f"choosing-{paradigm.replace(' ', '-')}-{'-'.join(options.groups)}.csv"
    people.to_csv(path, index=False)
    print(f"Emulation, {paradigm}. Settings were tuned on the odd-numbered people. Each person's figures: {path}")
    print(pd.DataFrame({group: summarise(rows) for group, rows in people.groupby("group")}).round(3).to_string())


if __name__ == "__main__":
    main()
