"""One recording or connection on its way into a calibration: through the decoder, and cut at its cues."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from bci_app.acquisition.channels import columns_of
from bci_app.acquisition.chunks import Chunk, SourceInfo
from bci_app.acquisition.files.recording import Cue
from bci_app.acquisition.ring import Ring
from bci_app.calibration.cutting import FrameHistory
from bci_app.calibration.decoder import Decodable, Decoder
from bci_app.calibration.evidence import WINDOW_FRAMES
from bci_app.calibration.paradigm import Timing
from bci_app.calibration.spans import SHORTEST_LENGTH, Span, spans_of
from bci_app.calibration.training.memory import Stretch
from bci_app.models.stream.alignment import BLOCK_LENGTH, MEMORY_BLOCKS
from bci_app.models.stream.faults import Signal
from bci_app.models.stream.filtering import RATE_HZ, Samples
from bci_app.models.stream.frames import Frames

_HISTORY_LENGTH = MEMORY_BLOCKS * BLOCK_LENGTH
# A stretch with artefacts in more than this share of its frames is left out.
_ARTEFACT_SHARE = 0.1
# Stands for the end of a signal that is still arriving.
_NEVER_S = 1e9


@dataclass(frozen=True, eq=False)
class Cut:
    """A span's signal, and what the decoder made of it as it passed.

    Attributes
    ----------
    span : Span
    broadband, filtered : ndarray, shape (samples, channels)
    transform : ndarray, shape (channels, channels)
        The alignment at its end.
    frames : Frames or None
    """

    span: Span
    broadband: Samples
    filtered: Samples
    transform: Samples
    frames: Frames | None

    @property
    def is_clean(self) -> bool:
        """Whether it is long enough, comes from a scalp, and is nearly free of artefacts."""
        if self.frames is None or self.span.rejected or len(self.filtered) < SHORTEST_LENGTH:
            return False
        faults = self.frames.faults
        no_signal = np.isin(faults, (Signal.FLAT, Signal.OFF_SCALP)).any()
        return bool(not no_signal and np.mean(faults > 0) <= _ARTEFACT_SHARE)


class Intake:
    """Decodes a signal just as control does, and keeps its last two minutes so that spans can be cut from it.

    Parameters
    ----------
    info : SourceInfo
    channels : tuple of str
        The channels to use.
    decodable : Decodable
        The decoder to start with.
    timing : Timing

    Attributes
    ----------
    decoder : Decoder
    """

    def __init__(self, info: SourceInfo, channels: tuple[str, ...], decodable: Decodable, timing: Timing) -> None:
        self.decoder = Decoder(decodable, info.rate_hz)
        self._columns = columns_of(channels, info.channels, info.name)
        self._rate_hz = info.rate_hz
        self._timing = timing
        self._raw_count = 0
        self._signal = Ring(_HISTORY_LENGTH, 2 * len(channels))
        self._frames = FrameHistory()
        self._recent_logits: Samples = np.empty((0, len(decodable.network.offsets)))
        self._cues: list[Cue] = []
        self._spans: list[Span] = []
        self._next_span = 0
        # Stretches that were aligned on little signal, each with its filtered samples and that number of blocks.
        self._provisional: list[tuple[Stretch, Samples, int]] = []

    def add_cues(self, cues: Iterable[Cue]) -> None:
        """Take cues, which count their time from the first sample."""
        self._cues = sorted([*self._cues, *cues], key=lambda cue: cue.onset_s)
        self._spans = spans_of(self._cues, _NEVER_S, self._timing)

    def use(self, decodable: Decodable) -> None:
        """Go on with a newer decoder."""
        self.decoder.use(decodable)
        self._frames = FrameHistory()
        self._recent_logits = np.empty((0, len(decodable.network.offsets)))

    def push(self, chunk: Chunk) -> Iterator[Span]:
        """Decode a chunk, and yield each span as it ends, before any later sample is decoded."""
        samples = chunk.samples[:, self._columns]
        after_gap = chunk.after_gap
        while True:
            upcoming = self._spans[self._next_span].stop if self._next_span < len(self._spans) else math.inf
            if upcoming <= self._signal.count:
                self._next_span += 1
                yield self._spans[self._next_span - 1]
                continue
            if not (len(samples) or after_gap):
                return
            needed = (upcoming - 1) * self._rate_hz / RATE_HZ + 1 - self._raw_count
            count = max(1, int(min(len(samples), needed)))
            self._decode(Chunk(samples[:count], after_gap=after_gap))
            samples = samples[count:]
            after_gap = False

    def unfinished_spans(self) -> list[Span]:
        """Return what there is of the spans that the end of the signal cut short."""
        spans = self._spans[self._next_span :]
        self._next_span = len(self._spans)
        return [span.until(self._signal.count) for span in spans]

    def cut(self, span: Span) -> Cut:
        """Return a span that has ended."""
        broadband, filtered = np.hsplit(self._signal.between(span.start, span.stop), 2)
        return Cut(span, broadband, filtered, self.decoder.aligner.transform, self._frames.of(span))

    def stretch_of(self, cut: Cut, record: dict[str, float]) -> Stretch:
        """Align a cut for training. It is aligned again whenever the alignment has seen twice as much signal."""
        aligner = self.decoder.aligner
        transform = aligner.transform.astype(np.float32)
        stretch = Stretch(cut.span.label, cut.filtered @ transform, record)
        waiting = [(stretch, cut.filtered, aligner.block_count)]
        for earlier, filtered, block_count in self._provisional:
            if aligner.block_count >= 2 * block_count:
                earlier.aligned = filtered @ transform
                earlier.tangents.clear()
                block_count = aligner.block_count
            waiting.append((earlier, filtered, block_count))
        self._provisional = [each for each in waiting if each[2] < MEMORY_BLOCKS // 2]
        return stretch

    def recent_logits(self) -> Samples | None:
        """Return the mean logits of the last two seconds, or of what the present decoder has seen of them."""
        return self._recent_logits.mean(axis=0) if len(self._recent_logits) else None

    def _decode(self, chunk: Chunk) -> None:
        self._raw_count += len(chunk.samples)
        for piece, frames in self.decoder.pieces(chunk):
            self._signal.extend(np.hstack([piece.conditioned.broadband, piece.conditioned.filtered]))
            self._frames.extend(frames)
            self._frames.forget_before(self._signal.oldest)
            self._recent_logits = np.concatenate([self._recent_logits, frames.logits])[-WINDOW_FRAMES:]
