"""What a choice may be asked to do. Each mistake gets one sentence, before anybody is cued."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import islice
from numbers import Integral, Real

import numpy as np

from bci_app.acquisition.chunks import Samples
from bci_app.errors import BciError

DEFAULT_CONFIDENCE = 0.95
MAX_OPTIONS = 100_000
MAX_ROUNDS = 1000
# An option that the prior rules out is still shown, so it must stay within reach: this costs it 30 bits.
_SMALLEST_PRIOR = 1e-9


def checked_options[Option: Hashable](options: Iterable[Option]) -> tuple[Option, ...]:
    """Return the options as a tuple, if there are two or more and all differ."""
    if isinstance(options, str | bytes) or not isinstance(options, Iterable):
        raise BciError(f"The options must be a list, such as ['yes', 'no'], not {type(options).__name__}.")
    listed = tuple(islice(options, MAX_OPTIONS + 1))
    if not 2 <= len(listed) <= MAX_OPTIONS:
        found = len(listed) if len(listed) < 2 else "more"
        raise BciError(f"A choice needs from 2 to {MAX_OPTIONS:,} options, and this one has {found}.")
    try:
        counts = Counter(listed)
    except TypeError:
        raise BciError("Each option must be a plain value, such as a string, a number or a tuple.") from None
    if None in counts:
        raise BciError("None cannot be an option, since it is the answer when the chooser could not tell.")
    if len(counts) < len(listed):
        raise BciError(f"The options must all differ, but {counts.most_common(1)[0][0]!r} is there more than once.")
    return listed


def checked_prior[Option: Hashable](
    prior: Sequence[float] | Mapping[Option, float] | None, options: tuple[Option, ...]
) -> Samples:
    """Return each option's prior probability, with shape (options,)."""
    if prior is None:
        return np.full(len(options), 1 / len(options))
    wanted = f"The prior needs one number for each of the {len(options)} options"
    if isinstance(prior, Mapping):
        if set(prior) != set(options):
            raise BciError(f"{wanted}, and its keys are not the options.")
        prior = [prior[option] for option in options]
    try:
        weights = np.array(prior, float)
    except TypeError, ValueError, OverflowError:
        raise BciError(f"{wanted}, as a list or a dictionary.") from None
    if weights.shape != (len(options),) or not np.isfinite(weights).all() or weights.min() < 0 or not weights.any():
        raise BciError(f"{wanted}: all finite, none negative, and not all zero.")
    weights = np.maximum(weights / weights.max(), _SMALLEST_PRIOR)
    return weights / weights.sum()


def check_settings(confidence: object, max_rounds: object = None, seed: object = None) -> None:
    """Refuse a confidence, a number of rounds or a seed that makes no sense."""
    if not isinstance(confidence, Real) or not 0.5 <= float(confidence) < 1:
        raise BciError(f"The confidence must be at least 0.5 and below 1, such as 0.95, not {confidence!r}.")
    if max_rounds is not None and not (isinstance(max_rounds, Integral) and 1 <= int(max_rounds) <= MAX_ROUNDS):
        raise BciError(f"The number of rounds must be a whole number from 1 to {MAX_ROUNDS}, not {max_rounds!r}.")
    if seed is not None and not (isinstance(seed, Integral) and int(seed) >= 0):
        raise BciError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
