"""How old a live source's samples are, how often it sends, and whether it is sound."""

from dataclasses import dataclass

# Leaves time to release the keys within half a second of a missed push.
GRACE_S = 0.35
# A longer wait is a stall, however regularly it comes.
LONGEST_CADENCE_S = 1.5
# A sender's cadence is mentioned to the user from here on.
_NOTICEABLE_CADENCE_S = 0.2


@dataclass(frozen=True)
class Health:
    """The state of a live source at one moment. The default is a sound source.

    Attributes
    ----------
    age_s : float
        How old the newest sample is.
    silence_s : float
        How long nothing has arrived.
    cadence_s : float
        How long the sender usually waits between pushes.
    fault : str
        Why the signal cannot be decoded, as a sentence, or empty.
    starting : bool
        Whether too few pushes have come to tell the cadence.
    markers_on_other_clock : bool
        Whether markers have come whose stamps do not fit the signal's.
    """

    age_s: float = 0.0
    silence_s: float = 0.0
    cadence_s: float = 0.0
    fault: str = ""
    starting: bool = False
    markers_on_other_clock: bool = False

    @property
    def patience_s(self) -> float:
        """The greatest age at which a sample may give or hold a command."""
        return (LONGEST_CADENCE_S if self.starting else self.cadence_s) + GRACE_S

    @property
    def is_stalled(self) -> bool:
        """Whether a push has been missed."""
        return self.silence_s > self.patience_s

    @property
    def fresh_s(self) -> float:
        """How many of the newest seconds of signal may give commands."""
        return 0.0 if self.fault else max(0.0, self.patience_s - self.age_s)

    @property
    def problem(self) -> str:
        """Why there can be no command now, as a sentence, or empty."""
        if self.is_stalled:
            return "No samples are arriving; check the headset and its program."
        if self.fault:
            return self.fault
        if not self.fresh_s:
            return "The samples arrive too late to act on; if that lasts, restart the headset's program."
        return ""

    @property
    def delay_note(self) -> str:
        """What a slow sender costs, as a sentence, or empty."""
        if self.cadence_s < _NOTICEABLE_CADENCE_S:
            return ""
        return (
            f"The headset's program sends every {self.cadence_s:.1f} s, which delays commands by up to that long; "
            "set it to send more often if you can."
        )

    @property
    def marker_note(self) -> str:
        """What is amiss with the markers, as a sentence, or empty."""
        if not self.markers_on_other_clock:
            return ""
        return "The markers are stamped on another clock than the signal, so they are placed by when they arrive."
