"""Scoring recordings through the same path as live control."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from bci_app.acquisition.chunks import Samples, SourceInfo
from bci_app.acquisition.files.opening import FilePath
from bci_app.acquisition.files.recording import Recording, Source, open_recordings, person_of
from bci_app.acquisition.markers import REST, UNKNOWN, Events, events_advice, spoken
from bci_app.calibration.decoder import Decoder
from bci_app.calibration.faults import FRAME_SPAN
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.scoring import Score
from bci_app.calibration.spans import Span, spans_of
from bci_app.calibration.training.base_model import FILTERS, STRIDE
from bci_app.calibration.trials import Trial, score_trials
from bci_app.control.controller import Controller, Decisions
from bci_app.errors import RecordingError

_TIME_COURSE_S = np.arange(-1.0, 5.01, 0.125)


@dataclass(frozen=True, eq=False)
class Timeline:
    """One recording's trials and continuous decisions."""

    info: SourceInfo
    duration_s: float
    spans: list[Span]
    trials: list[Trial]
    features: Samples  # one row for each imagery cue
    decisions: Decisions
    unknown_markers: list[str]
    held_out_s: float = 0.0  # trials before this were calibrated on, and are not listed


@dataclass(frozen=True, eq=False)
class ReplayResult:
    profile: Profile
    timelines: list[Timeline]

    @cached_property
    def trials(self) -> list[Trial]:
        return [trial for timeline in self.timelines for trial in timeline.trials]

    @cached_property
    def all_trials(self) -> Score:
        return score_trials(self.profile.classes, self.trials)

    @cached_property
    def artefact_free(self) -> Score:
        """Without the trials that the file marks as rejected."""
        return score_trials(self.profile.classes, [trial for trial in self.trials if not trial.rejected])

    @property
    def accuracy(self) -> float | None:
        return self.all_trials.accuracy

    @property
    def kappa(self) -> float | None:
        return self.all_trials.kappa

    @cached_property
    def kappa_over_time(self) -> list[tuple[float, float]]:
        """(seconds after the cue, kappa of the continuous output on artefact-free trials), as 2a was judged."""
        classes, labels, rows = self.profile.classes, [], []
        for timeline in (timeline for timeline in self.timelines if len(timeline.decisions)):
            best = timeline.decisions.probabilities.argmax(axis=1)
            for trial in timeline.trials:
                if trial.label and trial.label in classes and not trial.rejected:
                    latest = np.searchsorted(timeline.decisions.times_s, trial.onset_s + _TIME_COURSE_S, "right") - 1
                    labels.append(trial.label)
                    rows.append(best[latest.clip(0)])
        columns = zip(_TIME_COURSE_S.tolist(), np.transpose(rows), strict=False)
        return [
            (time, Score.of(classes, labels, [classes[i] for i in column]).kappa or 0.0) for time, column in columns
        ]

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.profile.simulated or any(timeline.info.simulated for timeline in self.timelines):
            notes.append("This involves the simulated person, so it says nothing about real EEG.")
        if seen := [t.info.name for t in self.timelines if t.info.name in self.profile.sources and not t.held_out_s]:
            notes.append(f"The profile was calibrated on a file named {seen[0]}; its own trials score too high.")
        if seen := [name for t in self.timelines if (name := person_of(t.info.name)) in self.profile.people]:
            notes.append(f"The base model was pretrained on {seen[0]}, so this score is too high.")
        if unlabelled := sum(trial.label is None for trial in self.trials):
            notes.append(
                f"{unlabelled} cues do not say their class; to score them, give the label file with --labels "
                "(for 2a, the .mat file of the same name from true_labels)."
            )
        if foreign := sorted({t.label for t in self.trials if t.label and t.label not in self.profile.classes}):
            notes.append(f"Cues for {' and '.join(map(spoken, foreign))} are not scored: the profile lacks them.")
        advice = events_advice(marker for timeline in self.timelines for marker in timeline.unknown_markers)
        if advice or not self.trials:
            notes.append(
                f"{'Some markers were ignored' if self.trials else 'There are no imagery cues to score'}{advice}."
            )
        return notes

    def summary(self) -> list[str]:
        scores = {"All trials": self.all_trials, "Artefact-free trials": self.artefact_free}
        lines = [f"{name}: {score}, kappa {score.kappa:.2f}" for name, score in scores.items() if score.count]
        if self.kappa_over_time:
            time_s, kappa = max(self.kappa_over_time, key=lambda point: point[1])
            lines.append(f"Kappa over time, artefact-free trials: peaks at {kappa:.2f}, {time_s:.1f} s after the cue")
        return lines + self.notes

    def as_json(self) -> dict[str, Any]:
        return {
            "classes": self.profile.classes,
            "accuracy": self.accuracy,
            "kappa": self.kappa,
            "all_trials": self.all_trials.as_json(),
            "artefact_free": self.artefact_free.as_json(),
            "kappa_over_time": self.kappa_over_time,
            "notes": self.notes,
            "trials": [asdict(trial) for trial in self.trials],
        }


def replay(
    recordings: Source | Sequence[Source | Recording],
    profile: Profile | FilePath,
    labels: FilePath | Sequence[FilePath] | None = None,
    events: Events | None = None,
    *,
    progress: Callable[[float], None] = lambda done: None,
) -> ReplayResult:
    """Predict every imagery cue. Each recording starts from the profile, and labels change no prediction."""
    profile = profile if isinstance(profile, Profile) else Profile.load(profile)
    opened = open_recordings(recordings, labels, events)
    for recording in opened:
        recording.require(profile.channels)
    total_s, done_s = sum(recording.duration_s for recording in opened), 0.0

    def advance(seconds: float) -> None:
        nonlocal done_s
        done_s += seconds
        progress(done_s / total_s)

    with threadpool_limits(1, "blas"):
        return ReplayResult(profile, [_replay_one(recording, profile, advance) for recording in opened])


def _replay_one(recording: Recording, profile: Profile, advance: Callable[[float], None]) -> Timeline:
    info, spans = recording.info, spans_of(recording.cues, recording.duration_s)
    cued = [span for span in spans if span.label != REST]
    # A trial is the frames that lie wholly inside it or, if it is too short for one, the last before its end.
    last = np.array([max(0, (span.stop - FRAME_SPAN) // STRIDE) for span in cued], int)
    first = np.minimum([-(-span.start // STRIDE) for span in cued], last).astype(int)
    sums, counts = np.zeros((len(cued), FILTERS)), np.zeros(len(cued))
    decoder, controller, parts = Decoder(profile, info.rate_hz), Controller(profile), []
    for chunk in recording.chunks(profile.channels):
        for note in chunk.markers:
            controller.apply(note.text)
        frames = decoder.push(chunk)
        parts.append(controller.decide(frames))
        for i in np.flatnonzero((last >= frames.first) & (first < frames.first + len(frames.faults))):
            features = frames.features[max(0, first[i] - frames.first) : last[i] + 1 - frames.first]
            sums[i] += features.sum(axis=0, dtype=float)
            counts[i] += len(features)
        advance(len(chunk.samples) / info.rate_hz)
    decisions = Decisions.joined(parts)
    if not len(decisions):
        raise RecordingError(f"{info.name} is shorter than the two seconds that one decision needs.")
    means = sums / np.maximum(counts, 1)[:, None]
    trials = [
        Trial.of(
            profile.classes,
            profile.map,
            features,
            logits,
            onset_s=span.onset_s,
            label=None if span.label == UNKNOWN else span.label,
            rejected=span.rejected,
            recording=info.name,
        )
        for span, features, logits in zip(cued, means, profile.network.classify(means), strict=True)
    ]
    return Timeline(info, recording.duration_s, spans, trials, means, decisions, recording.unknown_markers)
