"""Euclidean alignment that follows the signal without labels."""

import numpy as np
from numpy.typing import NDArray

from bci_app.models.stream.filtering import Samples

BLOCK_LENGTH = 96
MEMORY_BLOCKS = 128
_PRIOR_BLOCKS, _PRIOR_TRUST, _BLOCK_NOISE = (2, 60), 0.15, 0.08
_SHRINKAGE = 0.01
_TYPICAL = 1.5  # blocks louder than this many times the median lose weight
_LOOSE_RESIDUAL, _LOOSE_POWER, _DEAD_POWER = 50.0, 10.0, 1e-3

Mask = NDArray[np.bool_]


def matrix_power(matrix: Samples, power: float) -> Samples:
    """Raise a symmetric positive definite matrix to a real power."""
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * values**power) @ vectors.T


def regularised(covariance: Samples) -> Samples:
    """Add 1% of a typical channel's power. The median keeps one wild channel from setting it."""
    powers = np.diag(covariance)
    return covariance + _SHRINKAGE * np.median(powers[powers > 0]) * np.eye(len(powers))


def whitening_of(covariance: Samples) -> Samples:
    return matrix_power(regularised(covariance), -0.5)


def robust_weights(powers: Samples) -> Samples:
    """Weigh blocks so that the louder an artefact is, the less it adds."""
    return np.minimum(1, _TYPICAL * np.median(powers) / powers) ** 2


class Aligner:
    """Whitens with the robust mean covariance of the last two minutes.

    A `prior` (an earlier sitting's covariance) counts for up to a minute of signal, and
    fades as the memory fills. Electrodes that die or come loose are listed in `lost`, and
    `transform` rebuilds them from the others.
    """

    def __init__(self, channel_count: int, prior: Samples | None = None) -> None:
        self._prior = prior
        self._blocks = np.zeros((MEMORY_BLOCKS, channel_count * channel_count))
        self.block_count = 0
        self._adopt(np.eye(channel_count) if prior is None else prior)
        self.transform = self._prior_whitening = self.whitening
        self.lost: Mask = np.zeros(channel_count, bool)

    def follow(self, block: Samples, dead: Mask, *, learn: bool = True) -> None:
        """Take in one block. `dead` marks the samples, channel by channel, that carry no signal."""
        lost = np.asarray(dead.all(axis=0))
        rows = block[~dead[:, ~lost].any(axis=1)] if dead.any() else block
        if lost.mean() > 0.5 or len(rows) < len(block) / 2:
            return
        covariance = rows.T @ rows / len(rows)
        if self._prior is not None or self.block_count >= 5:
            lost |= self._find_faults(covariance)
        self.lost = lost
        mend, unexplained = self._mending()
        if mend is not None:
            covariance = mend.T @ covariance @ mend
            if self._prior is not None or self.block_count:
                covariance += unexplained
        if learn and covariance.trace() > 0:
            self._blocks[self.block_count % MEMORY_BLOCKS] = covariance.ravel()
            self.block_count += 1
            self._estimate()
        self.transform = self.whitening if mend is None else mend @ self.whitening

    def _estimate(self) -> None:
        blocks = self._blocks[: self.block_count]
        precision = self._precision.ravel()
        powers = blocks @ precision
        weights = robust_weights(powers)
        total, weight = (weights @ blocks).reshape(self.covariance.shape), weights.sum()
        if self._prior is not None and len(blocks) < MEMORY_BLOCKS:
            prior, share = self._weigh_prior(self._prior, total / weight, len(blocks))
            share *= 1 - len(blocks) / MEMORY_BLOCKS
            total, weight = total + share * prior, weight + share
        self._adopt(total / weight)

    def _weigh_prior(self, prior: Samples, today: Samples, block_count: int) -> tuple[Samples, float]:
        """Return the prior at today's gain, and its worth in blocks: the less it resembles today, the less."""
        seen, expected = (self._prior_whitening @ matrix @ self._prior_whitening for matrix in (today, prior))
        gain = seen.trace() / expected.trace()
        mismatch = np.square(seen / gain - expected).mean() - _BLOCK_NOISE / block_count
        share = np.clip(_PRIOR_TRUST / max(mismatch, 1e-9), *_PRIOR_BLOCKS)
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
        typical = np.median(gains)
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
