"""The live loop's sense of time, which tests replace."""

import time


class Clock:
    """The computer's clocks, in seconds."""

    def monotonic(self) -> float:
        """Return a time that never jumps, and that stands still while the computer sleeps."""
        return time.monotonic()

    def wall(self) -> float:
        """Return the time of day, which goes on while the computer sleeps."""
        return time.time()

    def sleep(self, duration_s: float) -> None:
        """Wait."""
        time.sleep(duration_s)
