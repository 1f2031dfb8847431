"""One person's decoder at work: chunks of raw samples in, frames out."""

from collections import deque
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from bci_app.acquisition.chunks import Chunk
from bci_app.calibration.evidence import evidence
from bci_app.calibration.rest_level import RestLevel
from bci_app.calibration.rest_model import RestModel
from bci_app.models.shallow.frozen import FrozenNetwork
from bci_app.models.stream.aligned import Aligned
from bci_app.models.stream.filtering import Samples
from bci_app.models.stream.frames import Frames, FrameStream

# Learning from a held command would whiten it away. So alignment pauses while, over this many blocks,
_HOLD_BLOCKS = 7
# one of several classes has this much evidence.
_HOLD_EVIDENCE = 0.45
# The level of rest is what keeps false commands down, so it pauses only when a hold is plain: rest has that much
# evidence for under this share of the time, and the classes' outputs are this many times likelier during imagery.
_PLAIN_RARITY = 0.02
_PLAIN_CLASS_RATIO = 2.0
# Drift can look like a held command, so learning resumes after two minutes,
_LONGEST_HOLD_BLOCKS = 120
# and never pauses before today's signal is known.
_WARM_UP_BLOCKS = 10


class Decodable(Protocol):
    """What decoding needs of a profile, or of a calibration in progress."""

    @property
    def network(self) -> FrozenNetwork:
        """The network."""

    @property
    def rest(self) -> RestModel:
        """Its outputs at rest."""

    @property
    def covariance(self) -> Samples | None:
        """The signal's covariance when it was last seen, if it has been."""


class Decoder:
    """Decodes a signal that has the profile's channels, in its order. Chunk size changes nothing.

    Parameters
    ----------
    profile : Profile
    rate_hz : float
        The rate of the raw samples.
    follow : bool
        Whether the alignment and the level of rest follow the signal, or stay the profile's.

    Attributes
    ----------
    aligner : Aligner
    """

    def __init__(self, profile: Decodable, rate_hz: float, *, follow: bool = True) -> None:
        self._follows = follow
        self._stream = FrameStream(profile.network, rate_hz, profile.covariance, self._end_block)
        self.aligner = self._stream.aligner
        self._held_blocks = 0
        self.use(profile)

    def use(self, profile: Decodable) -> None:
        """Go on with another network for the same channels. The alignment and the frames' numbers carry on."""
        self._stream.use(profile.network)
        self._rest = profile.rest
        self._rest_level = RestLevel(profile.rest)
        self._block: list[Frames] = []
        self._sound_blocks = 0
        self._recent_logits: deque[Samples] = deque(maxlen=_HOLD_BLOCKS)

    def push(self, chunk: Chunk) -> Frames:
        """Take a chunk, and return the frames that it completes. Work that they do not need waits for `catch_up`."""
        parts = [self._corrected(frames) for _, frames in self._stream.push(chunk.samples, chunk.after_gap)]
        return Frames.joined(parts) if parts else self._stream.no_frames()

    def pieces(self, chunk: Chunk) -> Iterator[tuple[Aligned, Frames]]:
        """Take a chunk, and yield each piece of aligned signal with the frames that it completes."""
        for piece, frames in self._stream.push(chunk.samples, chunk.after_gap):
            yield piece, self._corrected(frames)
        self.catch_up()

    def catch_up(self) -> None:
        """Bring the alignment and the level of rest up to date, which the next chunk would otherwise wait for."""
        self._stream.catch_up()

    def _corrected(self, frames: Frames) -> Frames:
        """Keep frames for the end of their block, and return them with rest at its level."""
        if not len(frames):
            return frames
        self._block.append(frames)
        logits = self._rest_level.corrected(frames.logits)
        return Frames(frames.first, frames.features, logits, frames.faults, frames.geometry)

    def _end_block(self) -> bool:
        """Follow the level of rest, and return whether the alignment may learn from this block."""
        block = self._block
        self._block = []
        if not (self._follows and block):
            return self._follows
        frames = Frames.joined(block)
        self._recent_logits.append(frames.logits.mean(axis=0))
        self._sound_blocks = 0 if frames.faults.any() else self._sound_blocks + 1
        recent = np.array(self._recent_logits)
        recent_mean = recent.mean(axis=0)
        evidences = evidence(recent_mean)
        plainly_held = self._sound_blocks >= _HOLD_BLOCKS and self._is_plain_command(recent_mean)
        holding = plainly_held or (len(evidences) > 1 and evidences.max() > _HOLD_EVIDENCE)
        self._held_blocks = self._held_blocks + 1 if holding else max(0, self._held_blocks - 2)
        paused = holding and self._held_blocks <= _LONGEST_HOLD_BLOCKS and self.aligner.block_count >= _WARM_UP_BLOCKS
        if self._sound_blocks >= 2 and not (paused and plainly_held):
            self._rest_level.observe(recent[-2:].mean(axis=0))
        return not paused

    def _is_plain_command(self, logits: Samples) -> bool:
        corrected = self._rest_level.corrected(logits[None])[0]
        evidences = evidence(corrected)
        if not len(evidences) or self._rest.rarity(float(evidences.max())) >= _PLAIN_RARITY:
            return False
        return len(evidences) == 1 or self._rest.class_ratio(corrected) > _PLAIN_CLASS_RATIO
