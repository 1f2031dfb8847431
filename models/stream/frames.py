"""The one path from raw samples to frames, which calibration, control and replay all take."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bci_app.models.shallow.frozen import FeatureStream, FrozenNetwork
from bci_app.models.shallow.geometry import Geometry
from bci_app.models.stream.aligned import Aligned, AlignedStream
from bci_app.models.stream.faults import frame_faults
from bci_app.models.stream.filtering import RATE_HZ, Samples

# Decoding carries on with up to this share of the electrodes lost,
_MOST_LOST = 0.25
# if they alone could see under this share of what the classifier reads.
_DISPENSABLE_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Frames:
    """Successive frames of the network.

    Attributes
    ----------
    first : int
        The first one's number, counted from the stream's start.
    features : ndarray, shape (frames, filters)
        Log powers.
    logits : ndarray, shape (frames, outputs)
    faults : ndarray of int, shape (frames,)
        A `Signal` for each.
    geometry : Geometry
    """

    first: int
    features: Samples
    logits: Samples
    faults: NDArray[np.int8]
    geometry: Geometry

    def __len__(self) -> int:
        return len(self.faults)

    @property
    def ends(self) -> NDArray[np.int_]:
        """For each frame, the number of the first filtered sample after it."""
        stride = self.geometry.stride
        first_end = self.first * stride + self.geometry.frame_span
        return np.arange(first_end, first_end + len(self) * stride, stride)

    @property
    def times_s(self) -> Samples:
        """When each frame ends."""
        return self.ends / RATE_HZ

    def numbered(self, numbers: range) -> Frames:
        """Return those of these frame numbers that it holds."""
        part = slice(max(0, numbers.start - self.first), max(0, numbers.stop - self.first))
        first = max(self.first, numbers.start)
        return Frames(first, self.features[part], self.logits[part], self.faults[part], self.geometry)

    @classmethod
    def joined(cls, parts: Sequence[Frames]) -> Frames:
        """Lay successive parts end to end."""
        if len(parts) == 1:
            return parts[0]
        features = np.concatenate([part.features for part in parts])
        logits = np.concatenate([part.logits for part in parts])
        faults = np.concatenate([part.faults for part in parts])
        return cls(parts[0].first, features, logits, faults, parts[0].geometry)


class FrameStream:
    """Passes an `AlignedStream` through a network, and makes up for electrodes that are lost.

    Parameters
    ----------
    network : FrozenNetwork
    rate_hz, prior, may_learn
        As for `AlignedStream`.

    Attributes
    ----------
    aligner : Aligner
    """

    def __init__(
        self,
        network: FrozenNetwork,
        rate_hz: float,
        prior: Samples | None = None,
        may_learn: Callable[[], bool] = lambda: True,
    ) -> None:
        channel_count = network.kernel.shape[1]
        self._aligned = AlignedStream(channel_count, rate_hz, prior, may_learn)
        self.aligner = self._aligned.aligner
        self._frame_count = 0
        # The samples from the start of the next frame on.
        self._pending: Samples = np.empty((0, channel_count))
        self._pending_loudness: Samples = np.empty(0)
        self.use(network)

    def use(self, network: FrozenNetwork) -> None:
        """Go on with another network of the same geometry and channels. No frame is skipped or repeated."""
        self._network = network
        self._geometry = network.geometry
        self._features = FeatureStream(network)
        self._features.push(self._pending)
        self._weigh_lost_channels()

    def no_frames(self) -> Frames:
        """Return an empty `Frames` that stands at the next frame."""
        _, filter_count, output_count = self._network.weights.shape
        features = np.empty((0, filter_count), np.float32)
        logits = np.empty((0, output_count), np.float32)
        return Frames(self._frame_count, features, logits, np.empty(0, np.int8), self._geometry)

    def push(self, samples: Samples, after_gap: bool = False) -> Iterator[tuple[Aligned, Frames]]:
        """Take (samples, channels) in microvolts, and yield each aligned piece with the frames that it completes."""
        for piece in self._aligned.push(samples, after_gap):
            if self.aligner.transform is not self._weighed_transform:
                self._weigh_lost_channels()
            yield piece, self._frames_of(piece)

    def catch_up(self) -> None:
        """See `AlignedStream.catch_up`."""
        self._aligned.catch_up()

    def _frames_of(self, piece: Aligned) -> Frames:
        loudness = piece.loudness if self._can_decode else np.full(len(piece.samples), np.nan)
        self._pending = np.concatenate([self._pending, piece.samples])
        self._pending_loudness = np.concatenate([self._pending_loudness, loudness])
        features = self._features.push(piece.samples)
        if not len(features):
            return self.no_frames()
        if self._lost_log_power is not None:
            features = features + self._lost_log_power
        faults = frame_faults(self._pending_loudness, self._geometry)
        frames = Frames(self._frame_count, features, self._network.classify(features), faults, self._geometry)
        self._frame_count += len(frames)
        used = len(frames) * self._geometry.stride
        self._pending = self._pending[used:]
        self._pending_loudness = self._pending_loudness[used:]
        return frames

    def _weigh_lost_channels(self) -> None:
        """Find the power that each filter misses without the lost electrodes, and whether that is too much."""
        aligner = self.aligner
        self._weighed_transform = aligner.transform
        self._lost_log_power: Samples | None = None
        self._can_decode = True
        if not aligner.lost.any():
            return
        kept = self._filter_powers(aligner.transform)
        whole = self._filter_powers(aligner.whitening)
        share = np.clip(kept / np.maximum(whole, 1e-12), 1e-3, 1)
        weights = self._network.weights[0]
        importance = np.abs(weights - weights.mean(axis=1, keepdims=True)).sum(axis=1) + 1e-9
        dispensable = np.average(1 - share, weights=importance) < _DISPENSABLE_SHARE
        self._can_decode = bool(aligner.lost.mean() <= _MOST_LOST and dispensable)
        self._lost_log_power = -np.log(share).astype(np.float32)

    def _filter_powers(self, transform: Samples) -> Samples:
        kernel = self._network.kernel
        return (kernel * (transform.T @ self.aligner.covariance @ transform @ kernel)).sum(axis=(0, 1))
