"""What every reader hands on: a signal, its breaks, and the places where markers were found."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import mne
import numpy as np
from numpy.typing import NDArray

from bci_app.acquisition.chunks import Samples, check_limits
from bci_app.acquisition.lsl.stamps import GAP_S, mend, nearest
from bci_app.acquisition.markers import PAUSE
from bci_app.errors import RecordingError

# MNE's name for a stretch in which nothing was acquired.
GAP = "BAD_ACQ_SKIP"
# A trial that lost more than its first second to a dropout is no fair sample of its class.
_LATEST_START_S = 1.0


class ChoiceError(RecordingError):
    """A file is sound, but cannot be read until the user gives an option.

    Attributes
    ----------
    option : str
        The keyword that is needed, such as ``stream`` or ``rate_hz``.
    candidates : tuple of str
        The values to choose from, if they are known.
    """

    def __init__(self, message: str, option: str = "", candidates: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.candidates = tuple(candidates)


@dataclass(frozen=True)
class Mark:
    """A marker, in seconds from the first sample. `rejected` says that its trial is not to be trained on."""

    onset_s: float
    text: str
    duration_s: float = 0.0
    rejected: bool = False


@dataclass(frozen=True, eq=False)
class Clock:
    """The time stamp of each sample, in a file that has them. With lost samples, time and position differ.

    Attributes
    ----------
    stamps : ndarray, shape (samples,)
        In seconds.
    rows : ndarray of int, shape (samples,)
        For each sample, the file's row at or before it; they differ where lost samples were filled in.
    rate_hz : float
    """

    stamps: Samples
    rows: NDArray[np.intp]
    rate_hz: float

    def covers(self, stamp: float) -> bool:
        """Return whether a time lies within the signal, give or take a sample."""
        return bool(self.stamps[0] - 1 / self.rate_hz <= stamp <= self.stamps[-1] + 1 / self.rate_hz)

    def mark_at_time(self, stamp: float, text: str) -> Mark:
        """Place a marker by its time. One that fell in a dropout goes where the signal resumes."""
        sample = nearest(self.stamps, stamp)
        if stamp - self.stamps[sample] > GAP_S:
            sample = min(sample + 1, len(self.stamps) - 1)
        return Mark(sample / self.rate_hz, text, rejected=bool(self.stamps[sample] - stamp > _LATEST_START_S))

    def mark_at_row(self, row: float, text: str) -> Mark:
        """Place a marker by the file's row, counted from 0."""
        return Mark(int(np.searchsorted(self.rows, row)) / self.rate_hz, text)


@dataclass(eq=False)
class Contents:
    """A file as its reader found it, before channels are named and markers explained.

    Attributes
    ----------
    raw : mne.io.Raw
    clock : Clock or None
    gaps : list of Mark
        Breaks in the signal. One with a duration covers samples that hold no signal.
    marker_sources : dict
        The markers of each column, channel or stream that may hold the cues, by its name.
    marker_choices : list of str
        Further names that the ``markers`` option accepts.
    streams : list of str
        The names that the ``stream`` option accepts.
    variables : list of str
        The names that the ``variables`` option accepts.
    notes : list of str
        What a user should know about the file, as sentences.
    without_cues : RecordingError or None
        Why the file gives no cues, to be raised unless a label file does.
    """

    raw: mne.io.BaseRaw
    clock: Clock | None = None
    gaps: list[Mark] = field(default_factory=list)
    marker_sources: dict[str, list[Mark]] = field(default_factory=dict)
    marker_choices: list[str] = field(default_factory=list)
    streams: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    without_cues: RecordingError | None = None

    @classmethod
    def of_samples(
        cls,
        name: str,
        samples: Samples,
        labels: Sequence[str],
        rate_hz: float,
        *,
        stamps: Samples | None = None,
        kinds: str | Sequence[str] = "eeg",
    ) -> Contents:
        """Make contents from an array.

        Parameters
        ----------
        name : str
            What to call the file in errors and notes.
        samples : ndarray, shape (samples, channels)
            Taken for microvolts until the unit is found.
        labels : sequence of str
            One for each channel; they may be empty.
        rate_hz : float
        stamps : ndarray, shape (samples,), optional
            In seconds. They reveal lost samples and a wrong rate.
        kinds : str or sequence of str
            MNE's channel types.
        """
        check_limits(name, len(labels), rate_hz, len(samples))
        names = [label or f"Channel {column + 1}" for column, label in enumerate(labels)]
        info = mne.create_info(names, rate_hz, kinds)
        if stamps is None:
            return cls(mne.io.RawArray(samples.T * 1e-6, info))
        mended = mend(name, samples, stamps, rate_hz)
        contents = cls(mne.io.RawArray(mended.samples.T * 1e-6, info), Clock(mended.stamps, mended.rows, rate_hz))
        contents.gaps = [Mark(sample / rate_hz, GAP) for sample in mended.gaps]
        if mended.bridged:
            contents.notes.append(f"{name} lost {mended.bridged} samples in short gaps, which were filled in.")
        if mended.gaps and mended.lost_share >= 0.01:
            contents.notes.append(f"{name} lost {mended.lost_share:.0%} of its samples in dropouts.")
        return contents

    def mark_at_row(self, row: float, text: str) -> Mark:
        """Place a marker by the file's row, counted from 0."""
        return self.clock.mark_at_row(row, text) if self.clock else Mark(row / self.raw.info["sfreq"], text)

    def add_trials(self, source: str, texts: Sequence[str], first_s: float) -> None:
        """Mark a signal that is equal trials end to end, each of which starts `first_s` after its cue."""
        starts_s = np.arange(len(texts)) * self.raw.duration / len(texts)
        self.gaps += [Mark(float(start_s), GAP) for start_s in starts_s[1:]]
        cues_s = starts_s - min(first_s, 0)
        self.marker_sources[source] = [Mark(float(cue_s), text) for cue_s, text in zip(cues_s, texts, strict=True)]
        if first_s < 0:
            # Or a short trial's imagery would run on into the next trial's lead-in.
            self.marker_sources[source] += [Mark(float(start_s), PAUSE) for start_s in starts_s[1:]]
