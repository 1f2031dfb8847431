"""A finished replay with the EEG to show beside it. This holds no widget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.profiles.profile import Profile
from bci_app.control.controller import Decision
from bci_app.gui.traces import motor_channels
from bci_app.offline.replay_result import ReplayResult
from bci_app.offline.replaying import replay
from bci_app.offline.self_scoring import calibrate_and_replay

# Four trials fit on a page, and their rhythms still show.
PAGE_S = 30.0


@dataclass(frozen=True, eq=False)
class Playback:
    """What the Replay screen plays. A *file* is an index into the result's timelines.

    Attributes
    ----------
    result : ReplayResult
    channels : tuple of str
        The channels over motor cortex, which are the ones shown.
    signals : list of ndarray, each of shape (samples, channels)
        One for each file, in microvolts.
    recordings : sequence of Recording
        All that were opened, calibration's too.
    """

    result: ReplayResult
    channels: tuple[str, ...]
    signals: list[Samples]
    recordings: Sequence[Recording]

    @classmethod
    def of(
        cls, recordings: Sequence[Recording], profile: Profile | None, progress: Callable[[float], None]
    ) -> Playback:
        """Replay recordings with a profile or, given none, calibrate on their earlier part and replay the rest."""
        if profile:
            result = replay(recordings, profile, progress=progress)
        else:
            result = calibrate_and_replay(recordings, progress)
        channels = motor_channels(result.profile.channels)
        signals: list[Samples] = []
        for timeline in result.timelines:
            # By identity, since files in different folders can have one name.
            recording = next(each for each in recordings if each.info is timeline.info)
            signals.append(np.concatenate([chunk.samples.astype(np.float32) for chunk in recording.chunks(channels)]))
        return cls(result, channels, signals, recordings)

    @property
    def lacks_meanings(self) -> bool:
        """Whether there is no trial, but there are markers that might have been cues."""
        return not self.result.trials and any(timeline.unknown_markers for timeline in self.result.timelines)

    def page(self, file: int, time_s: float) -> tuple[tuple[float, float], Samples]:
        """Return the start and end of the page that holds a moment, and its samples."""
        timeline = self.result.timelines[file]
        # The last page overlaps the one before, so that it is full too.
        stop_s = min((time_s // PAGE_S + 1) * PAGE_S, timeline.duration_s)
        start_s = max(0.0, stop_s - PAGE_S)
        rate_hz = timeline.info.rate_hz
        return (start_s, stop_s), self.signals[file][round(start_s * rate_hz) : round(stop_s * rate_hz)]

    def decision_at(self, file: int, time_s: float) -> Decision:
        """Return the latest decision at a moment, or the first if there was none yet."""
        decisions = self.result.timelines[file].decisions
        return decisions[max(0, int(np.searchsorted(decisions.times_s, time_s, "right")) - 1)]

    def file_of(self, trial_index: int) -> int:
        """Return the file that one of the result's trials is in."""
        ends = np.cumsum([len(timeline.trials) for timeline in self.result.timelines])
        return int(np.searchsorted(ends, trial_index, "right"))
