"""Find what works for me: try several classes, drop the weak ones, and end with the best pair or switch."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations

from bci_app.calibration.verdict import Assessment, Verdict
from bci_app.errors import CalibrationError

# With fewer trials of each class than this, luck ranks them.
_FEWEST_TRIALS = 6
# By this many trials of each, the weakest class goes even if the lead is small: its time is better spent on the rest.
_DEADLINE_TRIALS = 12
# Before that, a class goes once the best pair is this many times better supported than any pair that holds it.
_CLEAR_LEAD = math.log(5)
# A switch gives one command where a pair gives two, so a pair has this many trials of each class to prove itself.
_PAIR_PATIENCE_TRIALS = 16

Candidate = tuple[str, ...]


class ClassSearch:
    """Ranks every pair of the classes, and each one against rest, by its e-value.

    Picking the best of several candidates would make false claims likelier. So each is assessed as one of
    `candidate_count`, dropped ones included, and needs that many times the proof. The risk that any of them is
    wrongly said to work then stays within that of a single calibration.

    Parameters
    ----------
    classes : sequence of str

    Attributes
    ----------
    remaining : tuple of str
        The classes that are still cued.
    best : tuple of str
        The pair, or the one class of a switch, to calibrate if it ended now.
    candidate_count : int
    settled : bool
        Whether the best is reliably good, and nothing better is worth waiting for.
    """

    def __init__(self, classes: Sequence[str]) -> None:
        if len(classes) < 2:
            raise CalibrationError("A search needs two or more classes to choose among.")
        self.remaining = tuple(classes)
        self.candidate_count = len(self._candidates())
        self.best = self._candidates()[0]
        self.settled = False

    def update(self, assess: Callable[[Candidate], Assessment], labels: Sequence[str]) -> None:
        """Weigh the evidence after a trial.

        Parameters
        ----------
        assess : callable
            Returns a candidate's assessment, as one of `candidate_count`.
        labels : sequence of str
            Those of the usable trials so far.
        """
        assessments = {candidate: assess(candidate) for candidate in self._candidates()}
        trial_count = min(labels.count(name) for name in self.remaining)
        if trial_count >= _FEWEST_TRIALS:
            self._drop_weak(assessments, trial_count)

        def merit(candidate: Candidate) -> tuple[bool, bool, float]:
            works = assessments[candidate].verdict is Verdict.WORKS
            return works, works and len(candidate) > 1, assessments[candidate].log_e_value

        self.best = max(self._candidates(), key=merit)
        self.settled = assessments[self.best].reliably_good and (len(self.best) > 1 or len(self.remaining) == 1)

    def _candidates(self) -> list[Candidate]:
        return [*combinations(self.remaining, 2), *combinations(self.remaining, 1)]

    def _drop_weak(self, assessments: dict[Candidate, Assessment], trial_count: int) -> None:
        support = {candidate: assessment.log_e_value for candidate, assessment in assessments.items()}
        leader = max(support, key=support.__getitem__)
        pairs = [candidate for candidate in support if len(candidate) > 1]
        switch_alone_works = len(leader) == 1 and assessments[leader].verdict is Verdict.WORKS
        switch_alone_works &= all(assessments[pair].verdict is not Verdict.WORKS for pair in pairs)
        if len(self.remaining) > 2:
            # A leading switch keeps its class in, with the best partner for it.
            kept = max((pair for pair in pairs if set(leader) <= set(pair)), key=support.__getitem__)
            others = [name for name in self.remaining if name not in kept]
            best_with = {name: max(support[pair] for pair in pairs if name in pair) for name in others}
            weakest = min(others, key=best_with.__getitem__)
            if support[kept] - best_with[weakest] >= _CLEAR_LEAD or trial_count >= _DEADLINE_TRIALS:
                self.remaining = tuple(name for name in self.remaining if name != weakest)
        elif pairs and trial_count >= _PAIR_PATIENCE_TRIALS and switch_alone_works:
            self.remaining = leader
