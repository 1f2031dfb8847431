"""Cutting trials out of a stream of frames."""

from bci_app.calibration.spans import Span
from bci_app.models.stream.frames import Frames


class FrameHistory:
    """Keeps recent frames until the spans that they belong to have ended."""

    def __init__(self) -> None:
        self._parts: list[Frames] = []

    def __bool__(self) -> bool:
        return bool(self._parts)

    def extend(self, frames: Frames) -> None:
        """Take the next frames."""
        if len(frames):
            self._parts.append(frames)

    def of(self, span: Span) -> Frames | None:
        """Return the frames that count for a span, or None if none is kept."""
        if not self._parts:
            return None
        whole = Frames.joined(self._parts)
        self._parts = [whole]
        frames = whole.numbered(whole.geometry.frames_within(span.start, min(span.stop, int(whole.ends[-1]))))
        return frames if len(frames) else None

    def forget_before(self, sample: int) -> None:
        """Drop frames that no span from this sample on can need."""
        while len(self._parts) > 1 and self._parts[0].ends[-1] < sample:
            del self._parts[0]
        if self._parts:
            oldest = self._parts[0]
            end = oldest.first + len(oldest)
            first_needed = oldest.geometry.frames_within(sample, sample).start
            self._parts[0] = oldest.numbered(range(min(first_needed, end - 1), end))
