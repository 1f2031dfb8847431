"""One person's decoder at work: chunks of raw samples in, frames out. Chunk size changes nothing."""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bci_app.acquisition.chunks import Chunk, Samples
from bci_app.calibration.conditioning import Conditioner
from bci_app.calibration.evidence import evidence, outputs_of
from bci_app.calibration.faults import FRAME_SPAN, frame_faults, loudness
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.training.base_model import FILTERS, INTENT, STRIDE
from bci_app.models.shallow.frozen import FeatureStream
from bci_app.models.stream.alignment import BLOCK_LENGTH, Aligner, Mask

_WARM_UP_BLOCKS = 10
_HOLD_BLOCKS, _HOLD_EVIDENCE, _LONGEST_HOLD_BLOCKS = 7, 0.45, 120
_DISPENSABLE_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Frames:
    """Successive frames. Frame `n` covers `FRAME_SPAN` filtered samples, from sample `n * STRIDE`."""

    first: int
    features: Samples
    logits: Samples
    faults: NDArray[np.int8]

    @property
    def ends(self) -> NDArray[np.int_]:
        return np.arange(self.first, self.first + len(self.faults)) * STRIDE + FRAME_SPAN


_NO_FRAMES = (np.empty((0, FILTERS), np.float32), np.empty((0, INTENT + 1), np.float32), np.empty(0, np.int8))


class Decoder:
    """Without `follow`, the alignment stays the profile's."""

    def __init__(self, profile: Profile, rate_hz: float, *, follow: bool = True) -> None:
        self._follows = follow
        self._profile, self._outputs = profile, outputs_of(profile.classes)
        self._condition = Conditioner(len(profile.channels), rate_hz)
        self.aligner = Aligner(len(profile.channels), profile.covariance)
        self._stream = FeatureStream(profile.network)
        self._block: list[tuple[Samples, Mask]] = []
        self._block_logits: list[Samples] = []
        self._recent_logits: deque[Samples] = deque(maxlen=_HOLD_BLOCKS)
        self._powers: Samples = np.empty(0)
        self._sample_count = self._frame_count = self._held_blocks = 0
        self._lost_log_power: Samples | None = None
        self._can_decode = True

    def push(self, chunk: Chunk) -> Frames:
        pieces = [self._decode(*piece) for piece in self._condition(chunk)] or [_NO_FRAMES]
        parts = pieces[0] if len(pieces) == 1 else [np.concatenate(part) for part in zip(*pieces, strict=True)]
        frames = Frames(self._frame_count, *parts)
        self._frame_count += len(frames.faults)
        return frames

    def _decode(self, filtered: Samples, dead: Mask) -> tuple[Samples, Samples, NDArray[np.int8]]:
        aligned = filtered @ self.aligner.transform
        powers = loudness(aligned, dead, self.aligner) if self._can_decode else np.full(len(aligned), np.nan)
        self._powers = np.concatenate([self._powers, powers])
        features = self._stream.push(aligned)
        result = _NO_FRAMES
        if len(features):
            if self._lost_log_power is not None:
                features = features + self._lost_log_power
            result = features, self._profile.network.classify(features), frame_faults(self._powers)
            self._powers = self._powers[len(features) * STRIDE :]
            self._block_logits.append(result[1])
        self._block.append((filtered, dead))
        self._sample_count += len(filtered)
        if self._sample_count % BLOCK_LENGTH == 0:
            self._end_block()
        return result

    def _end_block(self) -> None:
        filtered, dead = (np.concatenate(part) for part in zip(*self._block, strict=True))
        self._recent_logits.append(np.concatenate(self._block_logits).mean(axis=0))
        self._block, self._block_logits = [], []
        # Learning from a held command would whiten it away. Drift can look the same, so the pause has a limit.
        holding = evidence(np.mean(self._recent_logits, axis=0), self._outputs).max() > _HOLD_EVIDENCE
        self._held_blocks = self._held_blocks + 1 if holding else max(0, self._held_blocks - 2)
        paused = holding and self._held_blocks <= _LONGEST_HOLD_BLOCKS and self.aligner.block_count >= _WARM_UP_BLOCKS
        self.aligner.follow(filtered, dead, learn=self._follows and not paused)
        self._weigh_lost_channels()

    def _weigh_lost_channels(self) -> None:
        """Carry on without lost electrodes if the decoder leans little on what they alone could see."""
        aligner, network = self.aligner, self._profile.network
        self._lost_log_power, self._can_decode = None, True
        if not aligner.lost.any():
            return
        kept, whole = (
            (network.kernel * (matrix.T @ aligner.covariance @ matrix @ network.kernel)).sum(axis=(0, 1))
            for matrix in (aligner.transform, aligner.whitening)
        )
        share = np.clip(kept / np.maximum(whole, 1e-12), 1e-3, 1)
        importance = network.weights[0][:, self._outputs].std(axis=1) + 1e-9
        self._can_decode = (
            aligner.lost.mean() <= 0.25 and np.average(1 - share, weights=importance) < _DISPENSABLE_SHARE
        )
        self._lost_log_power = -np.log(share).astype(np.float32)
