import numpy as np
import pytest

from bci_app.models.stream.alignment import BLOCK_LENGTH, Aligner


def follow(aligner, signal):
    for block in signal.reshape(-1, BLOCK_LENGTH, signal.shape[1]):
        aligner.follow(block, np.zeros(block.shape, bool))
    return aligner


@pytest.mark.parametrize("gain", [1, 1e-6, 1e3])
def test_alignment_leaves_another_days_prior_within_30_seconds(gain):
    rng = np.random.default_rng(0)
    today, earlier = (np.eye(6) + 0.15 * rng.normal(size=(6, 6)) for _ in range(2))
    aligner = follow(Aligner(6, earlier.T @ earlier), gain * rng.normal(size=(30 * BLOCK_LENGTH, 6)) @ today)
    aligned = gain * today @ aligner.transform
    np.testing.assert_allclose(aligned.T @ aligned, np.eye(6), atol=0.25)


def test_a_burst_does_not_move_the_alignment():
    rng = np.random.default_rng(0)
    aligner = follow(Aligner(4), rng.normal(size=(40 * BLOCK_LENGTH, 4)))
    before = aligner.covariance
    np.testing.assert_allclose(
        follow(aligner, 50 * rng.normal(size=(15 * BLOCK_LENGTH, 4))).covariance, before, atol=0.03
    )
