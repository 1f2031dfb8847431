"""From raw samples to aligned ones: conditioning, the checks of scalp and gain, and alignment in one loop."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from bci_app.models.stream.alignment import BLOCK_LENGTH, Aligner
from bci_app.models.stream.conditioning import Conditioned, Conditioner
from bci_app.models.stream.faults import OFF_SCALP_LOUDNESS
from bci_app.models.stream.filtering import Mask, Samples
from bci_app.models.stream.gain import GainWatch
from bci_app.models.stream.scalp import CHECK_LENGTH, CHECK_STEP, ScalpCheck


class Aligned(NamedTuple):
    """Successive samples, all within one alignment block.

    Attributes
    ----------
    conditioned : Conditioned
        The samples before alignment.
    samples : ndarray, shape (samples, channels)
    loudness : ndarray, shape (samples,)
        See `frame_faults`.
    """

    conditioned: Conditioned
    samples: Samples
    loudness: Samples


class AlignedStream:
    """Turns raw samples into aligned ones. Each depends on earlier samples alone, and chunk size changes nothing.

    Parameters
    ----------
    channel_count : int
    rate_hz : float
        The rate of the raw samples.
    prior : ndarray, shape (channels, channels), optional
        An earlier sitting's covariance.
    may_learn : callable
        Asked at the end of each block whether the alignment may learn from it.

    Attributes
    ----------
    aligner : Aligner
    sample_count : int
        How many samples it has yielded.
    """

    def __init__(
        self,
        channel_count: int,
        rate_hz: float,
        prior: Samples | None = None,
        may_learn: Callable[[], bool] = lambda: True,
    ) -> None:
        self.aligner = Aligner(channel_count, prior)
        self.sample_count = 0
        self._may_learn = may_learn
        self._condition = Conditioner(channel_count, rate_hz)
        self._scalp = ScalpCheck()
        self._gain = GainWatch()
        self._gain_change = 1.0
        self._dead_step = 0
        self._block: list[Conditioned] = []
        self._block_on_scalp = True
        self._broadband: list[Samples] = []

    def push(self, samples: Samples, after_gap: bool = False) -> Iterator[Aligned]:
        """Take (samples, channels) in microvolts, and yield them piece by piece.

        A block that a piece completes waits for `catch_up`, or for the next piece.
        """
        if after_gap:
            self._broadband = []
        for piece in self._condition(samples, after_gap):
            self.catch_up()
            aligned = piece.filtered @ self.aligner.transform
            loudness = np.vecdot(aligned, aligned) / self.aligner.usual_power
            dead = np.asarray((piece.dead & ~self.aligner.lost).any(axis=1)) if piece.dead.any() else None
            self._run_checks(piece.broadband, dead, loudness)
            if dead is not None:
                loudness[dead] = np.nan
            self._block.append(piece)
            self.sample_count += len(aligned)
            yield Aligned(piece, aligned, loudness)

    def catch_up(self) -> None:
        """Let the alignment learn from a block that has ended. Live, this can wait until the decision is sent."""
        if self._block and self.sample_count % BLOCK_LENGTH == 0:
            self._end_block()

    def _run_checks(self, broadband: Samples, dead: Mask | None, loudness: Samples) -> None:
        """Run the checks that fall due within a piece, and mark the samples that follow a failed one."""
        usual = self.aligner.covariance if self.aligner.informed else None
        start = 0
        while start < len(broadband):
            due = start + CHECK_STEP - (self.sample_count + start) % CHECK_STEP
            if self._scalp.off_scalp:
                loudness[start:due] = OFF_SCALP_LOUDNESS
            self._broadband.append(broadband[start:due])
            if dead is not None and dead[start:due].any():
                self._dead_step = (self.sample_count + start) // CHECK_STEP
            if due <= len(broadband):
                steps_alive = (self.sample_count + start) // CHECK_STEP - self._dead_step
                self._check(usual, is_whole=steps_alive >= CHECK_LENGTH // CHECK_STEP)
            start = due

    def _check(self, usual: Samples | None, is_whole: bool) -> None:
        recent = np.concatenate(self._broadband)[-CHECK_LENGTH:]
        self._broadband = [recent]
        if self._scalp.update(recent, usual):
            self._block_on_scalp = False
        elif is_whole and self._scalp.levels is not None:
            self._gain_change *= self._gain.update(self._scalp.levels) or 1

    def _end_block(self) -> None:
        block = Conditioned.joined(self._block)
        learn = self._may_learn()
        if self._block_on_scalp:
            if self._gain_change != 1:
                self.aligner.rescale(self._gain_change)
            self.aligner.follow(block.filtered, block.dead, learn=learn)
        else:
            self.aligner.unlearn()
        self._block = []
        self._gain_change = 1.0
        self._block_on_scalp = not self._scalp.off_scalp
