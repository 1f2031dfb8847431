"""Scoring recordings through the same path as live control."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from bci_app.acquisition.files.opening import FilePath
from bci_app.acquisition.files.recording import Recording, Source, open_recordings
from bci_app.acquisition.markers import REST, UNKNOWN, Events, parse_classes
from bci_app.calibration.cutting import FrameHistory
from bci_app.calibration.decoder import Decoder
from bci_app.calibration.fingerprints import KnownSignal, fingerprints_of, log_powers
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.spans import SHORTEST_LENGTH, Span, pieces_of, spans_of
from bci_app.calibration.trials import Lean, Trial
from bci_app.control.controller import Controller, Decisions
from bci_app.control.notes import FalseRate, note_from_text
from bci_app.errors import RecordingError, check_type
from bci_app.models.stream.filtering import Samples
from bci_app.models.stream.frames import Frames
from bci_app.offline.replay_result import ReplayResult, Timeline


def replay(
    recordings: Source | Sequence[Source | Recording],
    profile: Profile | FilePath,
    labels: FilePath | Sequence[FilePath] | None = None,
    events: Events | None = None,
    *,
    false_per_minute: float | None = None,
    progress: Callable[[float], None] = lambda done: None,
    **options: Any,
) -> ReplayResult:
    """Predict every imagery cue, and give commands, as live control would have.

    Each recording starts from the profile, and labels change no prediction.

    Parameters
    ----------
    recordings : path, mne.io.Raw, mne.Epochs, or a sequence of them
    profile : Profile or path
    labels : path or sequence of paths, optional
        2a's label files, or events tables.
    events : mapping, optional
        What markers mean, such as ``{"1": "left_hand", "2": "right_hand", "3": "rest"}``.
    false_per_minute : float, optional
        Another sensitivity than the profile's, or than the one that a control recording was made with.
    progress : callable
        Called with the share done.
    **options
        The other options of `read_recording`, such as `channels` and `rate_hz`.

    Returns
    -------
    ReplayResult

    Examples
    --------
    >>> result = bci_app.replay("S077R12.edf", "me.safetensors")  # doctest: +SKIP
    >>> print(result.accuracy, result.commands)  # doctest: +SKIP
    """
    check_type("profile", profile, Profile | str | os.PathLike, "a Profile or its path")
    profile = profile if isinstance(profile, Profile) else Profile.load(profile)
    if false_per_minute is not None:
        profile = profile.with_false_rate(false_per_minute)
    options["classes"] = [*profile.classes, *parse_classes(options.get("classes") or ())]
    options["imagery_s"] = options.get("imagery_s") or profile.paradigm.timing.imagery_s
    opened = open_recordings(recordings, labels, events, **options)
    for recording in opened:
        recording.require(profile.channels)
    total_s = sum(recording.duration_s for recording in opened)
    done_s = 0.0

    def advance(seconds: float) -> None:
        nonlocal done_s
        done_s += seconds
        progress(done_s / total_s)

    with threadpool_limits(1, "blas"):
        timelines = [_replay_one(recording, profile, false_per_minute is None, advance) for recording in opened]
    return ReplayResult(profile, timelines)


def _replay_one(
    recording: Recording, profile: Profile, recorded_rates: bool, advance: Callable[[float], None]
) -> Timeline:
    info = recording.info
    spans = spans_of(recording.cues, recording.duration_s, profile.paradigm.timing)
    decoder = Decoder(profile, info.rate_hz)
    controller = Controller(profile)
    reader = _TrialReader(profile, spans, info.name)
    decisions = []
    for chunk in recording.chunks(profile.channels):
        for note in filter(None, (note_from_text(marker.text) for marker in chunk.markers)):
            if recorded_rates or not isinstance(note, FalseRate):
                controller.apply(note)
        pieces = list(decoder.pieces(chunk))
        if pieces:
            frames = Frames.joined([frames for _, frames in pieces])
            decisions.append(controller.decide(frames))
            reader.push(np.concatenate([piece.conditioned.filtered for piece, _ in pieces]), frames)
        advance(len(chunk.samples) / info.rate_hz)
    if not sum(map(len, decisions)):
        raise RecordingError(f"{info.name} is shorter than the two seconds that one decision needs.")
    reader.end()
    return Timeline(
        info,
        recording.duration_s,
        spans,
        reader.trials,
        np.reshape(reader.features, (len(reader.trials), len(profile.network.scale))),
        Decisions.joined(decisions),
        recording.unknown_markers,
        recording.notes,
    )


class _TrialReader:
    """Predicts each trial of a recording once it has ended, and keeps only the signal that later trials need."""

    def __init__(self, profile: Profile, spans: Sequence[Span], name: str) -> None:
        self.trials: list[Trial] = []
        self.features: list[Samples] = []
        self._profile = profile
        self._name = name
        self._waiting: deque[Span] = deque()
        for span in spans:
            if span.label != REST:
                self._waiting.append(span)
            elif profile.paradigm.is_switch:
                self._waiting += pieces_of(span, profile.paradigm.timing)
        self._trained_on = KnownSignal(profile.log.fingerprints, profile.rest_fingerprints)
        self._lean = Lean(profile.margin)
        self._frames = FrameHistory()
        self._filtered: Samples = np.empty((0, len(profile.channels)))
        self._first_sample = 0

    def push(self, filtered: Samples, frames: Frames) -> None:
        self._frames.extend(frames)
        self._filtered = np.concatenate([self._filtered, filtered])
        sample_count = self._first_sample + len(self._filtered)
        while self._waiting and self._waiting[0].stop <= sample_count and self._frames:
            self._read(self._waiting.popleft())
        needed_from = min(self._waiting[0].start, sample_count) if self._waiting else sample_count
        self._frames.forget_before(needed_from)
        self._filtered = self._filtered[needed_from - self._first_sample :]
        self._first_sample = needed_from

    def end(self) -> None:
        while self._waiting:
            self._read(self._waiting.popleft())

    def _read(self, span: Span) -> None:
        frames = self._frames.of(span)
        assert frames is not None
        features = frames.features.mean(axis=0, dtype=float)
        logits = frames.logits.mean(axis=0, dtype=float)
        trial = Trial.of(
            self._profile.paradigm.labels,
            self._profile.map,
            features,
            self._lean.corrected(logits),
            onset_s=span.onset_s,
            label=None if span.label == UNKNOWN else span.label,
            rejected=span.rejected,
            recording=self._name,
            trained_on=self._was_trained_on(span),
        )
        self.trials.append(trial)
        self.features.append(features)
        if not frames.faults.all():
            self._lean.observe(logits)

    def _was_trained_on(self, span: Span) -> bool:
        filtered = self._filtered[span.start - self._first_sample : span.stop - self._first_sample]
        if len(filtered) < SHORTEST_LENGTH:
            return False
        in_log = self._profile.log.holds(span.onset_s, log_powers(filtered))
        return in_log or self._trained_on.holds(fingerprints_of(filtered))
