"""Recordings cut into arrays of trials, for the decoders that ours is compared with."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import signal

from bci_app.acquisition.chunks import Samples
from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.paradigm import Timing

# The mu and beta rhythms: the usual band for motor imagery.
MOTOR_BAND_HZ = (8.0, 30.0)
# Removes the amplifier's offset, and most of what eye movements would give away.
_HIGH_PASS_HZ = 4.0


@dataclass(frozen=True, eq=False)
class Trials:
    """Filtered trials in the order in which they were recorded.

    Attributes
    ----------
    signals : array of shape (trials, channels, samples)
        In µV, from the cue on.
    labels : array of shape (trials,)
        Class names.
    rate_hz : float
    """

    signals: Samples
    labels: NDArray[np.str_]
    rate_hz: float

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: slice) -> Trials:
        return replace(self, signals=self.signals[which], labels=self.labels[which])

    @classmethod
    def joined(cls, parts: Iterable[Trials]) -> Trials:
        """Lay sets of trials end to end, at the first one's rate."""
        first, *others = parts
        length = first.signals.shape[2]
        signals = [first.signals]
        for part in others:
            same_rate = part.rate_hz == first.rate_hz
            signals.append(part.signals if same_rate else signal.resample(part.signals, length, axis=2))
        labels = np.concatenate([part.labels for part in (first, *others)])
        return cls(np.concatenate(signals), labels, first.rate_hz)

    def between(self, start_s: float, stop_s: float) -> Samples:
        """Return (trials, channels, samples) for this stretch after each cue."""
        return self.signals[:, :, round(start_s * self.rate_hz) : round(stop_s * self.rate_hz)]

    def covariances(self, start_s: float, stop_s: float) -> Samples:
        """Return (trials, channels, channels) for this stretch after each cue."""
        signals = self.between(start_s, stop_s).astype(float)
        return signals @ signals.mT / signals.shape[2]


def motor_band(rate_hz: float) -> Samples:
    """Return the band-pass filter for `MOTOR_BAND_HZ`, as second-order sections."""
    return signal.butter(4, MOTOR_BAND_HZ, "bandpass", fs=rate_hz, output="sos")


def high_pass(rate_hz: float) -> Samples:
    """Return the filter of the HN paper's recipe, as second-order sections."""
    return signal.butter(3, _HIGH_PASS_HZ, "highpass", fs=rate_hz, output="sos")


def filtered(recording: Recording, channels: Sequence[str], sections: Samples) -> Samples:
    """Filter a recording causally, starting afresh after each gap.

    Returns
    -------
    array of shape (samples, channels)
        In µV. Missing samples give zeros.
    """
    pieces = []
    state = None
    for chunk in recording.chunks(channels):
        if state is None or chunk.after_gap or not np.isfinite(state).all():
            # As if the first sample had always been there, so that an amplifier's offset does not ring.
            state = signal.sosfilt_zi(sections)[:, :, None] * chunk.samples[0]
        piece, state = signal.sosfilt(sections, chunk.samples, axis=0, zi=state)
        pieces.append(np.nan_to_num(piece).astype(np.float32))
    return np.concatenate(pieces)


def cut_trials(
    recording: Recording, channels: Sequence[str], classes: Sequence[str], sections: Samples | None = None
) -> Trials:
    """Return the imagery after each cue of these classes.

    Parameters
    ----------
    recording : Recording
    channels, classes : sequence of str
    sections : array, optional
        The filter, as second-order sections. The default is `motor_band`.
    """
    rate_hz = recording.info.rate_hz
    samples = filtered(recording, channels, motor_band(rate_hz) if sections is None else sections)
    length = round(Timing().imagery_s * rate_hz)
    # The recording may end within its last trial.
    samples = np.pad(samples, ((0, length), (0, 0)), "reflect")
    cues = [cue for cue in recording.cues if cue.label in classes]
    starts = np.array([round(cue.onset_s * rate_hz) for cue in cues], int)
    signals = samples[starts[:, None] + np.arange(length)].mT
    return Trials(signals, np.array([cue.label for cue in cues], str), rate_hz)
