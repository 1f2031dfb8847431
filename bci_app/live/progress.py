"""A person's scores from day to day."""

import json
import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime
from pathlib import Path

from bci_app.calibration.profiles.entries import without_repeats
from bci_app.calibration.profiles.store import UserStore
from bci_app.home import write_atomically


def bits_per_selection(choice_count: int, hit_rate: float) -> float:
    """Return Wolpaw's information per selection, which is zero at or below chance."""
    if hit_rate <= 1 / choice_count:
        return 0.0
    wrong = (1 - hit_rate) * math.log2((1 - hit_rate) / (choice_count - 1)) if hit_rate < 1 else 0.0
    return math.log2(choice_count) + hit_rate * math.log2(hit_rate) + wrong


@dataclass(frozen=True)
class Tally:
    """The score of a practice.

    Attributes
    ----------
    choice_count : int
        How many targets there are to choose among.
    hits, attempts : int
    seconds : float
        The time that the attempts took, each with the break after it.
    """

    choice_count: int
    hits: int = 0
    attempts: int = 0
    seconds: float = 0.0

    def plus(self, hit: bool, seconds: float) -> Tally:
        """Return the score after one more attempt."""
        return replace(self, hits=self.hits + hit, attempts=self.attempts + 1, seconds=self.seconds + seconds)

    @property
    def accuracy(self) -> float:
        """The share of hits, or 0 before the first attempt."""
        return self.hits / self.attempts if self.attempts else 0.0

    @property
    def bits(self) -> float:
        """The information in all attempts."""
        return self.attempts * bits_per_selection(self.choice_count, self.accuracy)

    @property
    def bits_per_minute(self) -> float:
        """The information transfer rate."""
        return 60 * self.bits / self.seconds if self.attempts else 0.0


@dataclass(frozen=True)
class PracticeRecord:
    """One practice or check.

    Attributes
    ----------
    ended : str
        The local time, in ISO 8601 with its offset.
    tally : Tally
    level : int
        The level at which to go on.
    """

    ended: str
    tally: Tally
    level: int


@dataclass(frozen=True)
class Day:
    """One day's own scores: those of its practice or, without any, of its calibrations, which give no bits a minute."""

    date: date
    accuracy: float
    trial_count: int
    bits_per_minute: float | None

    def __str__(self) -> str:
        bits = "calibration" if self.bits_per_minute is None else f"{self.bits_per_minute:.1f} bits a minute"
        return f"{self.date}: {self.accuracy:.0%} of {self.trial_count} trials, {bits}"


def records(store: UserStore) -> list[PracticeRecord]:
    """Return a person's practices, oldest first."""
    found = []
    for line in _stored(store).splitlines():
        with suppress(ValueError, TypeError, KeyError):  # a damaged line costs that practice alone
            stored = json.loads(line)
            datetime.fromisoformat(stored["ended"])
            found.append(PracticeRecord(stored["ended"], Tally(**stored["tally"]), int(stored["level"])))
    return found


def add_record(store: UserStore, record: PracticeRecord) -> None:
    """Keep a practice."""
    lines = [*_stored(store).splitlines(), json.dumps(asdict(record)).encode()]
    write_atomically(_path(store), b"\n".join(lines) + b"\n")


def days(store: UserStore) -> list[Day]:
    """Return the scores of each day on which a person practised or calibrated, oldest first."""
    tallies = defaultdict(list)
    for record in records(store):
        tallies[datetime.fromisoformat(record.ended).date()].append(record.tally)
    found = [_practice_day(day, each) for day, each in tallies.items()]
    calibrations = defaultdict(list)
    for entry in without_repeats(store.entries()):
        calibrations[datetime.fromisoformat(entry.created).astimezone().date()].append(entry)
    for day in calibrations.keys() - tallies.keys():
        count = sum(entry.trial_count for entry in calibrations[day])
        right = sum((entry.accuracy or 0.0) * entry.trial_count for entry in calibrations[day])
        found.append(Day(day, right / count, count, None))
    return sorted(found, key=lambda each: each.date)


def _practice_day(day: date, tallies: list[Tally]) -> Day:
    attempts = sum(tally.attempts for tally in tallies)
    minutes = sum(tally.seconds for tally in tallies) / 60
    accuracy = sum(tally.hits for tally in tallies) / attempts
    return Day(day, accuracy, attempts, sum(tally.bits for tally in tallies) / minutes)


def _stored(store: UserStore) -> bytes:
    return _path(store).read_bytes() if _path(store).is_file() else b""


def _path(store: UserStore) -> Path:
    return store.folder / "practice.jsonl"
