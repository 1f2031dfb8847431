"""Choosing and predicting words, beside the time of one frame."""

from functools import partial

import numpy as np

import bci_app
from bci_app.control.spelling import predict
from bci_app.control.words import Vocabulary

from .inputs import profile_for
from .timing import Row, side_by_side

_FRAME = "a frame"
_FRAME_MS = 30


def _choose(options, profile):
    """Make a chooser, and count one round."""
    bci_app.Chooser(options, profile).observe(profile.trials[0])


def talk():
    """Yield the time of each step that stands between one round of Talk and the next."""
    profile = profile_for(22)
    for count in (2, 100, 1000, 10_000):
        (time_ms,) = side_by_side(partial(_choose, range(count), profile))
        yield Row(f"A new choice among {count:,} options, and its first round", _FRAME, _FRAME_MS, time_ms, "ms")
    rng = np.random.default_rng(0)
    for own_count in (0, 5000, 50_000):
        vocabulary = Vocabulary()
        own_words = rng.choice(vocabulary.words, own_count, p=vocabulary.shares(""))
        vocabulary.learn(" ".join(own_words))
        works = {
            "Predicting a word": partial(predict, "I would like some ", vocabulary),
            "Predicting the end of a long word": partial(predict, "I am uncomfortabl", vocabulary),
            "Learning a message": partial(vocabulary.learn, "I would like some tea."),
        }
        for name, time_ms in zip(works, side_by_side(*works.values()), strict=True):
            yield Row(f"{name}, after {own_count:,} words of one's own", _FRAME, _FRAME_MS, time_ms, "ms")
