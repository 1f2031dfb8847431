"""Which samples each of the network's frames depends on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Geometry:
    """The lengths of the network's layers, in samples of the filtered signal.

    A *frame* is one pooled step of the features. Frame ``n`` covers `frame_span` samples from ``n * stride``.

    Attributes
    ----------
    taps : int
        The length of a temporal filter.
    pool_length : int
        How many samples of power one frame averages; a multiple of `stride`.
    stride : int
        The step from one frame to the next.
    """

    taps: int = 16
    pool_length: int = 18
    stride: int = 6

    @property
    def frame_span(self) -> int:
        """The number of samples that one frame depends on."""
        return self.taps - 1 + self.pool_length

    def frames_within(self, start: int, stop: int) -> range:
        """Return the frames that lie wholly inside these samples or, if none fits, the last before their end."""
        last = max(0, (stop - self.frame_span) // self.stride)
        first = min(-(-start // self.stride), last)
        return range(first, last + 1)
