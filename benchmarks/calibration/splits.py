"""The data sets, and how each person's recordings split into calibration and test. Every decoder gets the same."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from bci_app.acquisition.channels import mirror_order
from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.paradigm import Timing

from . import data
from .data import HANDS, MONTAGES

OURS = "bci-app"

# Runs that are tested together. PhysioNet cues left and right in runs 4, 8 and 12, and feet in the runs between.
_HAND_RUNS = ((4,), (8,), (12,))
_FEET_RUNS = ((6,), (10,), (14,))
_ALL_RUNS = ((4, 6), (8, 10), (12, 14))
# The montage with the most people, and the one that the manual recommends.
_MISLABELLED_MONTAGES = ("16", "8")


@dataclass(frozen=True, eq=False)
class Split:
    """What to calibrate on and what to score, for one person and montage.

    Attributes
    ----------
    person : int or str
    montage : str
        The number of channels.
    channels, classes : tuple of str
    earlier, test : list of Recording
        In the order of recording. `calibration` picks from `earlier`.
    in_physionet : bool
        Whether the shipped base has seen this person.
    prefers_last : bool
        Whether a calibration that fits into the last earlier recording uses only that one.
    """

    person: int | str
    montage: str
    channels: tuple[str, ...]
    classes: tuple[str, ...]
    earlier: list[Recording]
    test: list[Recording]
    in_physionet: bool = False
    prefers_last: bool = False

    def base(self):
        """Return `calibrate`'s ``base``: one that never saw this person. None is the shipped one."""
        if not self.in_physionet:
            return None
        base = data.base_for(self.person)
        if f"S{self.person:03}" in base.people:
            raise SystemExit(f"The cached base has seen person {self.person}; delete the bases and train them again.")
        return base

    def quotas(self, count):
        """Return (recording, how many of its first cues to take), for a calibration of `count` trials.

        With three classes, a third of the trials are feet.
        """
        recordings = self.earlier
        if self.prefers_last and len(self._cues(recordings[-1])) >= count:
            recordings = recordings[-1:]
        feet = count // 3 if len(self.classes) == 3 else 0
        wanted = {"feet": feet, "others": count - feet}
        quotas = []
        for recording in recordings:
            cues = self._cues(recording)
            kind = "feet" if len(self.classes) == 3 and cues[0].label == "feet" else "others"
            taken = min(wanted[kind], len(cues))
            wanted[kind] -= taken
            if taken:
                quotas.append((recording, taken))
        return quotas

    def calibration(self, count):
        """Return the recordings to give to ``calibrate(recordings, count, classes=split.classes)``."""
        if count == 0:
            return self.earlier[:1]
        if len(self.classes) == 2:
            return [recording for recording, _ in self.quotas(count)]
        return [
            _cropped(recording, 0, self._cues(recording)[taken - 1].onset_s + Timing().imagery_s)
            for recording, taken in self.quotas(count)
        ]

    def _cues(self, recording):
        return [cue for cue in recording.cues if cue.label in self.classes]


@dataclass(frozen=True)
class DataSet:
    """People, their splits, and the numbers of calibration trials to try.

    Attributes
    ----------
    title : str
    trial_counts : tuple of int
    people : callable
        Returns everyone who may have splits.
    splits : callable
        Yields one person's splits.
    """

    title: str
    trial_counts: tuple[int, ...]
    people: Callable[[], list]
    splits: Callable[..., Iterator[Split]]


def is_tuning(person):
    """Return whether settings may be chosen on this person. The even-numbered people are the clean test."""
    return not isinstance(person, int) or person % 2 == 1


def _cropped(recording, start_s, stop_s):
    return Recording(recording.raw.copy().crop(start_s, min(stop_s, recording.raw.times[-1])))


def _physionet(person, classes=HANDS, groups=_HAND_RUNS, montages=tuple(MONTAGES), mislabel=None):
    """Each group of runs is tested in turn, after a calibration on the others."""
    runs = [run for group in groups for run in group]
    if not all((person, run) in data.files() for run in runs):
        return
    for montage in montages:
        channels = MONTAGES[montage]
        opened = {run: data.recording(person, run) for run in runs}
        if not set(channels) <= set(opened[runs[0]].info.channels):
            continue
        if mislabel:
            wrong_names = {name: channels[i] for name, i in zip(channels, mislabel(channels, person), strict=True)}
            for run in runs:
                opened[run] = Recording(opened[run].raw.copy().pick(channels).rename_channels(wrong_names))
        for group in groups:
            earlier = [opened[run] for run in runs if run not in group]
            yield Split(person, montage, channels, classes, earlier, [opened[run] for run in group], in_physionet=True)


def _mirrored(channels, person):
    return mirror_order(channels)


def _shuffled(channels, person):
    return np.random.default_rng([person, len(channels)]).permutation(len(channels))


def _team(person):
    if person == "A":
        # The first run of day 1 lost too many samples.
        earlier = data.team_runs("A", "day1-*")[1:]
        test = data.team_runs("A", "day[2-5]-*")
    else:
        earlier = data.team_runs("B")[:9]
        test = data.team_runs("B")[9:]
    opened = [[data.team_recording(person, name) for name in names] for names in (earlier, test)]
    yield Split(person, "11", data.TEAM_CHANNELS, HANDS, *opened)


def _graz_sample(person):
    """Each half of the recording is tested after a calibration on the other."""
    whole = data.graz_sample()
    cues = [cue for cue in whole.cues if cue.label in HANDS]
    middle = len(cues) // 2
    cut_s = (cues[middle - 1].onset_s + Timing().imagery_s + cues[middle].onset_s) / 2
    halves = [_cropped(whole, 0, cut_s), _cropped(whole, cut_s, np.inf)]
    for earlier, test in (halves, halves[::-1]):
        yield Split(person, "4", whole.good_channels, HANDS, [earlier], [test])


def _graz_2b(person):
    days = [Recording(data.graz_day(person, day)) for day in range(1, 6)]
    yield Split(person, "3", MONTAGES["3"], HANDS, days[:3], days[3:], prefers_last=True)


_CURVE = (0, 6, 10, 20, 30)
DATA_SETS = {
    "physionet": DataSet("PhysioNet, left against right", _CURVE, data.people, _physionet),
    "hands-feet": DataSet(
        "PhysioNet, both hands against feet",
        (10, 30),
        data.people,
        partial(_physionet, classes=("both_hands", "feet"), groups=_FEET_RUNS),
    ),
    "three-classes": DataSet(
        "PhysioNet, left, right and feet",
        (10, 30),
        data.people,
        partial(_physionet, classes=(*HANDS, "feet"), groups=_ALL_RUNS),
    ),
    "mirrored": DataSet(
        "PhysioNet with mirrored channel labels",
        (30,),
        data.people,
        partial(_physionet, montages=_MISLABELLED_MONTAGES, mislabel=_mirrored),
    ),
    "shuffled": DataSet(
        "PhysioNet with shuffled channel labels",
        (30,),
        data.people,
        partial(_physionet, montages=_MISLABELLED_MONTAGES, mislabel=_shuffled),
    ),
    "team": DataSet("openbci-team", (30, 80), lambda: ["A", "B"], _team),
    "graz": DataSet("BioSig's Graz sample", (10, 20), lambda: ["graz"], _graz_sample),
    "2b": DataSet("BCI Competition IV 2b, days 4 and 5", (10, 30, 80, 360), lambda: data.GRAZ_PEOPLE, _graz_2b),
}


def result_row(data_set, split, trials, decoder, accuracy, test_trials, **more):
    """Return one score in the form that the tables read."""
    where = {"data_set": data_set, "person": split.person, "montage": split.montage, "trials": trials}
    return where | {"decoder": decoder, "accuracy": accuracy, "test_trials": test_trials} | more
