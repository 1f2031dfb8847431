"""Scoring the commands of a cued recording."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from bci_app.acquisition.markers import REST
from bci_app.calibration.spans import RECOVERY_S, Span
from bci_app.control.controller import SETTLE_S, Decisions
from bci_app.models.stream.faults import Signal


@dataclass(frozen=True)
class CommandScore:
    """What the commands did. Scores add up with ``+``.

    An attempt is a cue after the first 10 s, which give no command. Its first command, from half a second after
    the cue to a second after the imagery, makes it right or wrong.

    Attributes
    ----------
    right, wrong, missed : int
        Attempts that gave their command, another, or none.
    false : int
        Commands that started during rest.
    rest_minutes : float
        How much rest there was while commands were possible.
    """

    right: int = 0
    wrong: int = 0
    missed: int = 0
    false: int = 0
    rest_minutes: float = 0.0

    @classmethod
    def of(cls, decisions: Decisions, spans: Sequence[Span]) -> CommandScore:
        """Score one recording's decisions against its spans of imagery and rest."""
        times_s = decisions.times_s
        frame_minutes = float(np.median(np.diff(times_s))) / 60 if len(times_s) > 1 else 0.0
        starts = decisions.starts
        total = cls()
        for span, following in zip(spans, [*spans[1:], None], strict=False):
            end_s = span.end_s
            if span.label != REST:
                end_s = min(end_s + RECOVERY_S, following.start_s if following else np.inf)
            inside = slice(*np.searchsorted(times_s, [span.start_s, end_s], "right"))
            given = [decisions.labels[i] for i in decisions.commands[inside][starts[inside]]]
            if span.label == REST:
                possible = int(np.sum(decisions.signals[inside] == Signal.OK))
                total += cls(false=len(given), rest_minutes=possible * frame_minutes)
            elif span.label in decisions.classes and span.onset_s >= SETTLE_S:
                total += cls(missed=1) if not given else cls(right=1) if given[0] == span.label else cls(wrong=1)
        return total

    @property
    def attempts(self) -> int:
        """The number of cues that could have given a command."""
        return self.right + self.wrong + self.missed

    @property
    def false_per_minute(self) -> float | None:
        """The rate of false commands, or None if there was no rest."""
        return self.false / self.rest_minutes if self.rest_minutes else None

    def __add__(self, other: CommandScore) -> CommandScore:
        return CommandScore(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    def __str__(self) -> str:
        parts = []
        if self.attempts:
            parts.append(f"of {self.attempts} attempts, {self.right} right, {self.wrong} wrong, {self.missed} missed")
        if self.rest_minutes:
            rate = f"{self.false_per_minute:.1f} a minute"
            parts.append(f"{self.false} false in {self.rest_minutes:.1f} minutes of rest ({rate})")
        return "; ".join(parts) or "nothing to score"

    def as_json(self) -> dict[str, float | None]:
        """Return the figures in a form that JSON can hold."""
        return {"attempts": self.attempts, **vars(self), "false_per_minute": self.false_per_minute}
