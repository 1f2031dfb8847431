"""Dealing people into folds, so that nobody is scored by a model that has seen them."""

from collections.abc import Sequence

# Each base then sees three quarters of the people, and only four need training.
FOLDS = 4


def fold_of[Someone](person: Someone, people: Sequence[Someone]) -> int:
    """Return a person's fold. People are dealt in order, so that of people 1, 2, 3… number n is in fold n mod 4."""
    return (people.index(person) + 1) % FOLDS


def outside_fold[Someone](fold: int, people: Sequence[Someone]) -> list[Someone]:
    """Return the people whom a model for this fold may learn from."""
    return [person for person in people if fold_of(person, people) != fold]
