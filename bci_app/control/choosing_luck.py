"""How often luck alone would do as well as the leading option has done."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def chance_of_luck(gains: Sequence[NDArray[np.int_]], score: int, winning_score: float) -> float:
    """Return the exact probability that an option which the person ignores wins early, or ends with `score` or more.

    Each round deals the option to a random side. If the person's signal does not depend on that, then its score is a
    random walk that takes one of each round's gains, all equally likely. This is a randomisation test over that walk.

    Parameters
    ----------
    gains : sequence of ndarray of int, each of shape (sides,)
        What each round added to the score of the options on each side.
    score : int
        The score to match after the last round.
    winning_score : float
        The score that would have ended the choice in any round.

    Returns
    -------
    float
    """
    chances = np.ones(1)  # of each score from `lowest` up, among the walks that have not won yet
    lowest = 0
    has_won = 0.0
    for round_gains in gains:
        steps = round_gains - round_gains.min()
        moved = np.zeros(len(chances) + steps.max())
        for step in steps:
            moved[step : step + len(chances)] += chances / len(steps)
        lowest += int(round_gains.min())
        winners_from = max(0, int(np.ceil(winning_score)) - lowest)
        has_won += moved[winners_from:].sum()
        chances = moved[:winners_from]
    return float(has_won + chances[max(0, score - lowest) :].sum())
