"""Euclidean alignment that follows the signal without labels."""

import statistics
from collections import deque

import numpy as np

from bci_app.models.stream.filtering import Mask, Samples

# The alignment moves on once a block, about every second, and remembers two minutes.
BLOCK_LENGTH = 96
MEMORY_BLOCKS = 128

# An earlier sitting's covariance is worth between this few and this many blocks of today's.
_LEAST_PRIOR_BLOCKS = 2
_MOST_PRIOR_BLOCKS = 60
# Its worth in blocks is this divided by its mean squared mismatch with today's.
_PRIOR_TRUST = 0.15
# The mismatch that one block shows by chance.
_BLOCK_NOISE = 0.08
_SHRINKAGE = 0.01
# Blocks louder than this many times the median lose weight.
_TYPICAL_POWER = 1.5
# A loose electrode is this many times louder than the others, and this many times less predictable from them.
_LOOSE_POWER = 10.0
_LOOSE_RESIDUAL = 50.0
# A dead electrode has under this share of its usual power.
_DEAD_POWER = 1e-3
# With no prior, this many blocks show what is usual well enough to find faults.
_BLOCKS_TO_JUDGE = 5
# A cap that comes off is noticed within this many blocks.
_UNDO_BLOCKS = 2


def _median(values: Samples) -> float:
    # On so few values, NumPy's takes ten times as long.
    return statistics.median(values.tolist())


def matrix_power(matrix: Samples, power: float) -> Samples:
    """Raise a symmetric positive definite matrix to a real power."""
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * values**power) @ vectors.T


def regularised(covariance: Samples) -> Samples:
    """Add 1% of a typical channel's power. The median keeps one wild channel from setting it."""
    powers = np.diag(covariance)
    return covariance + _SHRINKAGE * _median(powers[powers > 0]) * np.eye(len(powers))


def whitening_of(covariance: Samples) -> Samples:
    """Return the (channels, channels) matrix that aligns a signal with this covariance."""
    return matrix_power(regularised(covariance), -0.5)


def robust_weights(powers: Samples) -> Samples:
    """Weigh stretches of signal so that the louder an artefact is, the less it adds."""
    return np.minimum(1, _TYPICAL_POWER * _median(powers) / powers) ** 2


class Aligner:
    """Whitens with the robust mean covariance of the last two minutes.

    Parameters
    ----------
    channel_count : int
    prior : ndarray, shape (channels, channels), optional
        An earlier sitting's covariance. It counts for up to a minute of signal, and fades as the memory fills.

    Attributes
    ----------
    covariance, whitening : ndarray, shape (channels, channels)
        The present estimate, in squared microvolts, and its inverse square root.
    lost : ndarray of bool, shape (channels,)
        The electrodes that have died or come loose.
    transform : ndarray, shape (channels, channels)
        Rebuilds the lost electrodes from the others, then whitens.
    usual_power : float
        The mean squared length of an aligned sample.
    block_count : int
        How many blocks it has learned from.
    """

    def __init__(self, channel_count: int, prior: Samples | None = None) -> None:
        self._prior = prior
        self._first_covariance = np.eye(channel_count) if prior is None else prior
        self._blocks = np.zeros((MEMORY_BLOCKS, channel_count * channel_count))
        self._replaced: deque[Samples | None] = deque(maxlen=_UNDO_BLOCKS)
        self.block_count = 0
        self._adopt(self._first_covariance)
        self._prior_whitening = self.whitening
        self.transform = self.whitening
        self.lost: Mask = np.zeros(channel_count, bool)

    @property
    def informed(self) -> bool:
        """Whether `covariance` comes from any signal, today's or an earlier sitting's."""
        return self._prior is not None or self.block_count > 0

    def follow(self, block: Samples, dead: Mask, *, learn: bool = True) -> None:
        """Take in one block of (samples, channels). `dead` marks the values that carry no signal."""
        self._replaced.append(None)
        lost = np.asarray(dead.all(axis=0))
        rows = block[~dead[:, ~lost].any(axis=1)] if dead.any() else block
        if lost.mean() > 0.5 or len(rows) < len(block) / 2:
            return
        covariance = rows.T @ rows / len(rows)
        if self._prior is not None or self.block_count >= _BLOCKS_TO_JUDGE:
            lost |= self._find_faults(covariance)
        self.lost = lost
        mend, unexplained = self._mending()
        if mend is not None:
            covariance = mend.T @ covariance @ mend
            if self.informed:
                covariance += unexplained
        if learn and covariance.trace() > 0:
            slot = self.block_count % MEMORY_BLOCKS
            self._replaced[-1] = self._blocks[slot].copy()
            self._blocks[slot] = covariance.ravel()
            self.block_count += 1
            self._estimate()
        self.transform = self.whitening if mend is None else mend @ self.whitening

    def unlearn(self) -> None:
        """Take back the last two blocks, because they turned out not to be EEG."""
        while self._replaced:
            replaced = self._replaced.pop()
            if replaced is not None:
                self.block_count -= 1
                self._blocks[self.block_count % MEMORY_BLOCKS] = replaced
        if self.block_count:
            self._estimate()
        else:
            self._adopt(self._first_covariance)
        self.lost = np.zeros_like(self.lost)
        self.transform = self.whitening

    def rescale(self, factor: float) -> None:
        """Multiply all that it remembers by this factor of power, because the gain has changed."""
        self._blocks *= factor
        self._replaced.clear()
        if self._prior is not None:
            self._prior = self._prior * factor
            self._prior_whitening = self._prior_whitening / np.sqrt(factor)
        self.transform = self.transform / np.sqrt(factor)
        self._adopt(self.covariance * factor)

    def _estimate(self) -> None:
        blocks = self._blocks[: self.block_count]
        weights = robust_weights(blocks @ self._precision.ravel())
        total = (weights @ blocks).reshape(self.covariance.shape)
        weight = weights.sum()
        if self._prior is not None and len(blocks) < MEMORY_BLOCKS:
            prior, share = self._weigh_prior(self._prior, total / weight, len(blocks))
            share *= 1 - len(blocks) / MEMORY_BLOCKS
            total = total + share * prior
            weight += share
        self._adopt(total / weight)

    def _weigh_prior(self, prior: Samples, today: Samples, block_count: int) -> tuple[Samples, float]:
        """Return the prior at today's gain, and its worth in blocks: the less it resembles today, the less."""
        seen = self._prior_whitening @ today @ self._prior_whitening
        expected = self._prior_whitening @ prior @ self._prior_whitening
        gain = seen.trace() / expected.trace()
        mismatch = np.square(seen / gain - expected).mean() - _BLOCK_NOISE / block_count
        share = np.clip(_PRIOR_TRUST / max(mismatch, 1e-9), _LEAST_PRIOR_BLOCKS, _MOST_PRIOR_BLOCKS)
        # A small change of gain is more likely the person's state than the amplifier.
        return prior * gain / np.clip(gain, 0.5, 2), float(share)

    def _adopt(self, covariance: Samples) -> None:
        self.covariance = covariance
        self.whitening: Samples = whitening_of(covariance)
        self._precision: Samples = self.whitening @ self.whitening
        self.usual_power = float(np.vdot(self._precision, covariance))

    def _find_faults(self, covariance: Samples) -> Mask:
        usual = np.diag(self.covariance)
        gains = np.diag(covariance) / np.maximum(usual, 1e-9 * usual.max())
        typical = _median(gains)
        faults = gains < _DEAD_POWER * typical
        if len(gains) >= 5 and gains.max() > _LOOSE_POWER * typical:
            # A loose electrode is loud in a way that its neighbours cannot explain.
            weighted = self._precision @ covariance
            residuals = (weighted * self._precision).sum(axis=1) / np.diag(self._precision)
            worst = residuals.argmax()
            others = (weighted.trace() - residuals[worst]) / (len(gains) - 1)
            faults[worst] |= residuals[worst] > _LOOSE_RESIDUAL * others and gains[worst] > _LOOSE_POWER * typical
        return faults

    def _mending(self) -> tuple[Samples | None, Samples]:
        """Return the matrix that predicts lost channels from the rest, and the covariance it misses."""
        if not self.lost.any():
            return None, self.covariance
        kept = ~self.lost
        mend = np.diag(kept.astype(float))
        mend[np.ix_(kept, self.lost)] = np.linalg.solve(
            regularised(self.covariance)[np.ix_(kept, kept)], self.covariance[np.ix_(kept, self.lost)]
        )
        error = np.eye(len(kept)) - mend
        return mend, error.T @ self.covariance @ error
