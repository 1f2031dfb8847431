"""What a person can expect of steering and answering, from their calibration's trials."""

from dataclasses import dataclass

import numpy as np

from bci_app.acquisition.markers import REST
from bci_app.calibration.evidence import probabilities
from bci_app.calibration.thresholds import share_of_rest
from bci_app.calibration.trial_log import TrialLog

# The decoder changes as it learns, so only the latest trials count.
_RECENT_TRIALS = 30
_FEWEST_TRIALS = 4
# A yes or no takes one bit, and ruling out luck takes the rest. The other figures are those of the Talk screen.
_ANSWER_BITS = 5.6
_FEWEST_ROUNDS = 6
_MOST_ROUNDS = 54
_ROUND_S = 4.8


@dataclass(frozen=True)
class Expectation:
    """A rough forecast, from trials that the decoder had not yet trained on.

    Attributes
    ----------
    hit_rate : float or None
        The share of attempts that give their command, at the profile's sensitivity. None with too few trials.
    answer_s : float or None
        How long a yes or no takes. None if one would seldom be reached.
    """

    hit_rate: float | None
    answer_s: float | None

    @classmethod
    def of(cls, log: TrialLog, labels: tuple[str, ...], false_per_minute: float) -> Expectation:
        """Forecast from a profile's log, whose trials have these labels."""
        recent = log.rows(slice(-_RECENT_TRIALS, None))
        rarities = recent.rarities[np.array(recent.labels, object) != REST]
        if len(rarities) < _FEWEST_TRIALS:
            return cls(None, None)
        targets = [labels.index(label) for label in recent.labels]
        right = probabilities(recent.logits)[np.arange(len(targets)), targets].clip(0.02, 0.98)
        bits = float(np.log2(len(labels) * right).mean())
        reachable = bits * _MOST_ROUNDS > _ANSWER_BITS
        answer_s = _ROUND_S * max(_FEWEST_ROUNDS, _ANSWER_BITS / bits) if reachable else None
        return cls(float(np.mean(rarities <= share_of_rest(false_per_minute))), answer_s)

    def __str__(self) -> str:
        if self.hit_rate is None:
            return "There are too few trials to say what to expect of steering."
        in_ten = round(10 * self.hit_rate)
        attempts = f"about {in_ten} in 10 attempts" if in_ten else "hardly any attempts"
        if self.answer_s is None:
            return f"Expect {attempts} to give their command, and Talk seldom to reach an answer."
        return f"Expect {attempts} to give their command, and a yes or no to take about {round(self.answer_s, -1):g} s."
