"""Live control on one unbroken connection: decode, decide, and keep what is needed to repeat it."""

import numpy as np

from bci_app.acquisition.channels import columns_of
from bci_app.acquisition.chunks import Chunk, Samples, SourceInfo
from bci_app.calibration.decoder import Decoder
from bci_app.calibration.evidence import WINDOW_FRAMES, outputs_of
from bci_app.calibration.profiles.profile import Profile
from bci_app.control.controller import LATE_UNTIL, Controller, Decision

_BACKLOG_S, _PRESENT_S = 0.5, 0.1


class LiveControl:
    def __init__(self, profile: Profile, info: SourceInfo, offset_s: float = 0.0) -> None:
        self._columns = np.array(columns_of(profile.channels, info.channels, f"The stream '{info.name}'"))
        self._profile, self._rate_hz, self._offset_s = profile, info.rate_hz, offset_s
        self._decoder, self._controller = Decoder(profile, info.rate_hz), Controller(profile)
        self._sample_count = 0
        self._features: list[Samples] = []
        self._notes: list[str] = []

    def note(self, text: str) -> None:
        self._controller.apply(text)
        self._notes.append(text)

    def push(self, chunk: Chunk, late: bool) -> list[Decision]:
        """Old samples still pass through the filters, but only the present can give a command."""
        self._sample_count += len(chunk.samples)
        end_s = self._sample_count / self._rate_hz
        if late or len(chunk.samples) > _BACKLOG_S * self._rate_hz:
            self.note(f"{LATE_UNTIL} {end_s + (_PRESENT_S if late else -_PRESENT_S)!r}")
        frames = self._decoder.push(Chunk(chunk.samples.take(self._columns, axis=1), after_gap=chunk.after_gap))
        if not len(frames.faults):
            return []
        self._features = [*self._features, *frames.features][-WINDOW_FRAMES:]
        decisions = self._controller.decide(frames)
        decisions.times_s[:] += self._offset_s
        return list(decisions)

    def take_notes(self) -> list[str]:
        notes, self._notes = self._notes, []
        return notes

    @property
    def lost_channels(self) -> tuple[str, ...]:
        return tuple(self._profile.channels[i] for i in np.flatnonzero(self._decoder.aligner.lost))

    def map_point(self) -> tuple[float, float] | None:
        if not self._features:
            return None
        features = np.mean(self._features, axis=0, keepdims=True)
        logits = self._profile.network.classify(features)
        x, y = self._profile.map.place(features, logits, outputs_of(self._profile.classes))[0].tolist()
        return x, y
