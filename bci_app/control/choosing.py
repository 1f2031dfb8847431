"""Picking one of any options with an imperfect decoder, by adding up cued rounds until the answer is sure."""

import heapq
import math
import os
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from bci_app.acquisition.chunks import Samples
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.trials import Trial
from bci_app.control.choosing_luck import chance_of_luck
from bci_app.control.choosing_settings import (
    DEFAULT_CONFIDENCE,
    check_settings,
    checked_options,
    checked_prior,
)
from bci_app.control.choosing_trust import Trust
from bci_app.errors import BciError

# Scores are log-likelihood ratios in whole steps of this size, so that their chances can be counted exactly.
_NATS_PER_POINT = 0.005
# A decoder that is right three times in four gives about 0.25 bits a round. This leaves room for a bad run.
_SLOW_BITS_PER_ROUND = 0.1
# Giving up when "not trying" beats every option by these odds loses one in a hundred choices of someone who tries.
_GIVE_UP_ODDS = 100.0
# The last round's exact test would use up the whole risk. This keeps luck clearly under the limit.
_LAST_ROUND_RISK_SHARE = 0.7


class Chooser[Option: Hashable]:
    """Picks one option in cued rounds, and answers only when it is sure.

    In each round the options are dealt into one group for each class, with equal shares of the probability, and the
    groups go to the classes at random. The person imagines the class whose group holds their option. Each option is
    then weighed by its class's probability. Later rounds outvote a mistake, so nothing needs to be undone.

    An option is the answer when it holds `confidence` of the probability, and when luck cannot explain how well the
    person followed it. Because the groups are dealt at random, someone who rests, sleeps or is read at chance gets an
    answer in at most ``1 - confidence`` of choices, whatever the decoder, its bias and the prior.

    Parameters
    ----------
    options : iterable
        Two or more different values, such as strings.
    profile : Profile or path
        The person's decoder. Its calibration trials say how far its probabilities are believed.
    confidence : float, default 0.95
        From 0.5 up to, but not including, 1.
    prior : sequence or mapping of float, optional
        How likely each option is beforehand, in any unit. Likelier options need fewer rounds. Equal by default.
    max_rounds : int, optional
        When to stop without an answer. The default lets someone who is read rightly three times in four finish.
        Yes or no takes at least six rounds at the default confidence, since luck wins five too often.
    seed : int, optional
        Makes the dealing repeatable. Leave it out with a real person, who must not be able to foresee the groups.

    Attributes
    ----------
    options : tuple
    groups : dict of str to tuple
        For each class, the options that imagining it votes for in this round. A switch has ``rest`` as its second.
    done : bool
    answer : option or None
        None until it is done, and afterwards if it could not tell.
    rounds : int
        How many rounds have been observed.
    max_rounds : int

    Notes
    -----
    An option's score is the log of its likelihood ratio against "not trying", under which all classes are equally
    likely. For someone who is not trying, that ratio is a martingale, so by Ville's inequality it ever reaches
    ``1 / (risk * prior)`` with probability at most ``risk * prior``. Over all options this sums to the risk. After the
    last round, an exact randomisation test uses what the inequality left unspent.

    Examples
    --------
    >>> chooser = Chooser(["yes", "no"], profile)  # doctest: +SKIP
    >>> while not chooser.done:  # doctest: +SKIP
    ...     chooser.observe(cue_and_decode(chooser.groups))
    >>> chooser.answer  # doctest: +SKIP
    'yes'
    """

    def __init__(
        self,
        options: Iterable[Option],
        profile: Profile | str | os.PathLike[str],
        confidence: float = DEFAULT_CONFIDENCE,
        prior: Sequence[float] | Mapping[Option, float] | None = None,
        max_rounds: int | None = None,
        seed: int | None = None,
    ) -> None:
        self.options = checked_options(options)
        self._prior = checked_prior(prior, self.options)
        check_settings(confidence, max_rounds, seed)
        if isinstance(profile, str | os.PathLike):
            profile = Profile.load(profile)
        if not isinstance(profile, Profile):
            raise BciError(f"The profile must be a Profile, as calibrate returns, not {type(profile).__name__}.")
        self._labels = profile.paradigm.labels
        self._trust = Trust.of(profile)
        self._confidence = confidence
        self._random = np.random.default_rng(seed)
        self._winning_scores = -np.log((1 - confidence) * self._prior) / _NATS_PER_POINT
        self._scores = np.zeros(len(self.options), int)
        self._gains: list[NDArray[np.int_]] = []
        most_bits = self._winning_scores.max() * _NATS_PER_POINT / math.log(2)
        self.max_rounds = max_rounds or math.ceil(most_bits / _SLOW_BITS_PER_ROUND)
        self.done = False
        self.answer: Option | None = None
        self._deal()

    @property
    def rounds(self) -> int:
        """How many rounds have been observed."""
        return len(self._gains)

    @property
    def probabilities(self) -> dict[Option, float]:
        """How likely each option is by now, if the person is trying."""
        return dict(zip(self.options, softmax(self._log_masses()).tolist(), strict=True))

    @property
    def progress(self) -> float:
        """How near the leading option is to being the answer, from 0 to 1. It falls again after a misread round."""
        return 1.0 if self.answer is not None else float(np.clip((self._scores / self._winning_scores).max(), 0, 0.99))

    def observe(self, trial: Trial) -> None:
        """Count one round.

        Parameters
        ----------
        trial : Trial
            What the decoder made of the round, such as one of a replay's trials. Only its probabilities are read.
        """
        if not hasattr(trial, "probabilities"):
            raise BciError(f"A round needs a trial, such as one of a replay's, not {type(trial).__name__}.")
        self.weigh(self._trust(trial.probabilities))

    def weigh(self, believed: Samples) -> None:
        """Count one round from probabilities that have already been through `Trust`.

        Parameters
        ----------
        believed : ndarray of shape (labels,)
            In the order of `groups`, each above 0.
        """
        if self.done:
            raise BciError("This choice is over; make a new Chooser for the next one.")
        gains = np.floor(np.log(believed / believed.mean()) / _NATS_PER_POINT).astype(int)
        self._gains.append(gains)
        self._scores += gains[self._sides]
        log_masses = self._log_masses()
        leader = int(log_masses.argmax())
        if softmax(log_masses)[leader] >= self._confidence and self._is_beyond_luck(leader):
            self.answer = self.options[leader]
        is_not_trying = self._scores.max() * _NATS_PER_POINT < -math.log(_GIVE_UP_ODDS)
        self.done = bool(self.answer is not None or self.rounds >= self.max_rounds or is_not_trying)
        if not self.done:
            self._deal()

    def _deal(self) -> None:
        """Split the options into groups of equal probability, and give the groups to the classes at random."""
        masses = softmax(self._log_masses())
        shuffled = self._random.permutation(len(masses))  # so that equally likely options do not stay together
        heaviest_first = shuffled[np.argsort(-masses[shuffled], kind="stable")]
        piles = np.empty(len(masses), int)
        lightest = [(0.0, pile) for pile in range(len(self._labels))]
        for index, mass in zip(heaviest_first.tolist(), masses[heaviest_first].tolist(), strict=True):
            total, pile = lightest[0]
            piles[index] = pile
            heapq.heapreplace(lightest, (total + mass, pile))
        # Every promise about luck rests on this line: each option is equally likely to get each class.
        self._sides = self._random.permutation(len(self._labels))[piles]
        self.groups = {
            label: tuple(self.options[index] for index in np.flatnonzero(self._sides == side))
            for side, label in enumerate(self._labels)
        }

    def _log_masses(self) -> Samples:
        """Return the log of each option's prior times its likelihood ratio against not trying."""
        return np.log(self._prior) + self._scores * _NATS_PER_POINT

    def _is_beyond_luck(self, index: int) -> bool:
        score = int(self._scores[index])
        if score >= self._winning_scores[index]:
            return True
        if self.rounds < self.max_rounds:
            return False
        allowed = _LAST_ROUND_RISK_SHARE * (1 - self._confidence) * self._prior[index]
        return bool(chance_of_luck(self._gains, score, self._winning_scores[index]) <= allowed)
