"""A profile's decoder on one unbroken live signal."""

from collections import deque
from itertools import compress

import numpy as np

from bci_app.acquisition.channels import columns_of
from bci_app.acquisition.chunks import Chunk, Samples, SourceInfo
from bci_app.calibration.decoder import Decoder
from bci_app.calibration.evidence import WINDOW_FRAMES
from bci_app.calibration.profiles.profile import Profile
from bci_app.control.controller import Controller, Decision
from bci_app.models.stream.frames import Frames


class LiveDecoder:
    """Turns a source's chunks into frames and decisions, just as a replay of them does.

    Parameters
    ----------
    profile : Profile
    info : SourceInfo
        The source, which may have more channels than the profile, in any order.
    offset_s : float
        It is added to each decision's time.

    Attributes
    ----------
    controller : Controller
    elapsed_s : float
        How much signal has been pushed.
    """

    def __init__(self, profile: Profile, info: SourceInfo, offset_s: float = 0.0) -> None:
        self.controller = Controller(profile)
        self.offset_s = offset_s
        self._profile = profile
        self._rate_hz = info.rate_hz
        self._columns = np.array(columns_of(profile.channels, info.channels, f"The stream '{info.name}'"))
        self._decoder = Decoder(profile, info.rate_hz)
        self._sample_count = 0
        self._features: deque[Samples] = deque(maxlen=WINDOW_FRAMES)

    @property
    def elapsed_s(self) -> float:
        """How much signal has been pushed."""
        return self._sample_count / self._rate_hz

    def push(self, chunk: Chunk) -> tuple[Frames, list[Decision]]:
        """Decode the next samples, and return the frames and the decisions that they complete."""
        self._sample_count += len(chunk.samples)
        frames = self._decoder.push(Chunk(chunk.samples.take(self._columns, axis=1), after_gap=chunk.after_gap))
        if not len(frames.faults):
            return frames, []
        self._features.extend(frames.features)
        decisions = self.controller.decide(frames)
        if self.offset_s:
            decisions.times_s[:] += self.offset_s
        return frames, list(decisions)

    def catch_up(self) -> None:
        """Do the work that the last decisions did not need, once they have been sent."""
        self._decoder.catch_up()

    @property
    def lost_channels(self) -> tuple[str, ...]:
        """The electrodes that have no usable signal."""
        return tuple(compress(self._profile.channels, self._decoder.aligner.lost.tolist()))

    def map_point(self) -> tuple[float, float]:
        """Place the last two seconds on the profile's map. There must have been a decision."""
        features = np.mean(self._features, axis=0, keepdims=True)
        logits = self._profile.network.classify(features)
        x, y = self._profile.map.place(features, logits)[0].tolist()
        return x, y
