"""Comparing two profiles on live trials that neither has been trained on."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from bci_app.acquisition.chunks import Chunk, Samples
from bci_app.acquisition.markers import NOTE_PREFIX, REST
from bci_app.calibration.profiles.profile import Profile
from bci_app.live.live_decoder import LiveDecoder
from bci_app.live.messages import SittingStarted

# From this long after its cue, a decision covers nothing but the trial.
_WHOLE_WINDOW_S = 2.0
# Between a practice's breaks, which a switch must not score as rest trials, and its quickest trials.
_SHORTEST_TRIAL_S = 2.75
# One trial that a decoder was sure and wrong about must not decide alone.
_SMALLEST_SHARE = 0.02


@dataclass
class _Sitting:
    start: SittingStarted
    chunks: list[Chunk] = field(default_factory=list)
    # Each cue's time, its label, and whether it is held out.
    cues: list[tuple[float, str, bool]] = field(default_factory=list)


@dataclass(frozen=True)
class HeldOutScore:
    """How a profile did.

    Attributes
    ----------
    count, right : int
        The trials, and those whose label it found likeliest.
    log_likelihood : float
        The sum of the logarithms of the probabilities that it gave to their labels.
    """

    count: int
    right: int
    log_likelihood: float

    def is_no_worse_than(self, other: HeldOutScore) -> bool:
        """Whether it was scored on as many trials, was right as often, and gave the labels as much probability."""
        return (
            self.count >= other.count > 0 and self.right >= other.right and self.log_likelihood >= other.log_likelihood
        )


class HeldOutTrials:
    """Keeps a live signal. The trials that are cued while `holding_out` is set are the ones to score.

    Attributes
    ----------
    holding_out : bool
    """

    def __init__(self) -> None:
        self.holding_out = False
        self._sittings: list[_Sitting] = []

    def add(self, event: SittingStarted | Chunk) -> None:
        """Keep the next piece of signal."""
        if isinstance(event, SittingStarted):
            self._sittings.append(_Sitting(event))
            return
        sitting = self._sittings[-1]
        sitting.chunks.append(event)
        for marker in event.markers:
            if not marker.text.startswith(NOTE_PREFIX):
                onset_s = (marker.sample - sitting.start.first_sample) / sitting.start.info.rate_hz
                sitting.cues.append((onset_s, marker.text, self.holding_out))

    def score(self, profile: Profile) -> HeldOutScore:
        """Decode all of the signal as live control would have, and score the held-out trials."""
        labels = profile.paradigm.labels
        trials = [trial for sitting in self._sittings for trial in _trials(sitting, profile)]
        right = sum(labels[int(shares.argmax())] == label for label, shares in trials)
        likelihoods = [max(shares[labels.index(label)], _SMALLEST_SHARE) for label, shares in trials]
        return HeldOutScore(len(trials), right, float(np.log(likelihoods).sum()))


def _trials(sitting: _Sitting, profile: Profile) -> Iterator[tuple[str, Samples]]:
    """Yield each held-out trial's label, and the mean of its decisions' probabilities."""
    decoder = LiveDecoder(profile, sitting.start.info)
    decisions = [each for chunk in sitting.chunks for each in decoder.push(chunk)[1] if each.signal == "ok"]
    labels = profile.paradigm.labels
    for (onset_s, label, held_out), (next_s, next_label, _) in pairwise(sitting.cues):
        # A trial that a pause follows was cut short.
        if held_out and label in labels and next_label == REST and next_s - onset_s > _SHORTEST_TRIAL_S:
            end_s = min(next_s, onset_s + profile.paradigm.timing.imagery_s)
            within = [each for each in decisions if onset_s + _WHOLE_WINDOW_S <= each.time_s <= end_s]
            if within:
                yield label, np.mean([[each.probabilities[name] for name in labels] for each in within], axis=0)
