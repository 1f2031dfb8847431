"""An emulation of Talk, from real trials that the decoder had not seen. None is used twice within one choice.

It needs the bases that `python -m benchmarks.calibration` makes. Finished people are cached beside them.

Usage: BCI_APP_TEST_DATA=DIR python -m benchmarks.choosing [--jobs N] [--groups odd even 2b] [--switch]
"""

import argparse
from functools import partial
from pathlib import Path

import pandas as pd

import bci_app
from bci_app.offline.evaluation.cache import ResultCache, Work, decoder_stamp, fingerprint

from ..calibration import data
from ..markdown import table, write_page
from . import emulation, rounds

_GROUPS = ("odd", "even", "2b")


def score(group, number, paradigm):
    """Return one person's figures."""
    decode = rounds.graz if group == "2b" else rounds.physionet
    return {"group": group, "person": number} | emulation.measure(decode(number, paradigm), number)


def stamp():
    """Return a text that changes with the decoder, Talk, this benchmark and the base models."""
    live = Path(bci_app.__file__).parent / "live"
    code = [*Path(__file__).parent.glob("*.py"), *live.glob("choosing*"), *live.glob("talking*"), live / "waking.py"]
    contents = [path.read_bytes() for path in sorted(code)]
    return fingerprint((decoder_stamp(), contents), sorted(data.CACHE.glob("base-*.safetensors")))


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
    for name in people.filter(regex="^(answered by luck|dozing|false wakes)"):
        # One person has too few such events to show more than sampling noise.
        figures[name] = people[name].mean()
    for name in people.filter(["rounds right", "characters a minute", "wake-up: seconds", "seconds until asleep"]):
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
    parser.add_argument("--groups", nargs="+", choices=_GROUPS, default=_GROUPS)
    parser.add_argument("--switch", action="store_true", help="right hand against rest, in place of left against right")
    options = parser.parse_args()
    paradigm = "switch" if options.switch else "left against right"
    name = "choosing-switch" if options.switch else "choosing"
    everyone = [("odd" if number % 2 else "even", number) for number in rounds.physionet_people()]
    # 2b has no rest, so it cannot work a switch.
    everyone += [("2b", number) for number in data.GRAZ_PEOPLE if not options.switch]
    version = stamp()
    pieces = [
        Work(f"{group}-{number}", version, partial(score, group, number, paradigm))
        for group, number in everyone
        if group in options.groups
    ]
    people = pd.DataFrame(ResultCache(data.CACHE / name).run(pieces, options.jobs))
    summary = pd.DataFrame({group: summarise(rows) for group, rows in people.groupby("group")}).rename_axis("figure")
    each = people.set_index(["group", "person"]).filter(regex="^(works|rounds|yes/no:|characters|wake-up)")
    text = (
        "Settings were tuned on PhysioNet's odd-numbered people. A time of inf: most tries did not finish.\n\n"
        f"{table(summary)}\n## Each person\n\n{table(each, 2)}"
    )
    write_page(name, f"An emulation of Talk: {paradigm}", "benchmarks.choosing" + " --switch" * options.switch, text)


if __name__ == "__main__":
    main()
