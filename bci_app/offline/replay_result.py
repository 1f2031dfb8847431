"""What a replay found."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bci_app.acquisition.chunks import Samples, SourceInfo
from bci_app.acquisition.markers import class_in_words, events_advice
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.scoring import Score
from bci_app.calibration.spans import CUE_RESPONSE_S, Span
from bci_app.calibration.trials import Trial, score_trials
from bci_app.control.controller import Decisions
from bci_app.offline.command_scores import CommandScore

# Kappa over time runs from this long before the cue to this long after the imagery.
_TIME_MARGIN_S = 1.0
_TIME_STEP_S = 0.125


@dataclass(frozen=True, eq=False)
class Timeline:
    """One recording's trials and continuous decisions.

    Attributes
    ----------
    info : SourceInfo
    duration_s : float
    spans : list of Span
        Its imagery and its rest.
    trials : list of Trial
    features : ndarray, shape (trials, filters)
    decisions : Decisions
    unknown_markers : list of str
    file_notes : list of str
        What was amiss with the file.
    held_out_s : float
        Trials before this were calibrated on, and are not listed.
    """

    info: SourceInfo
    duration_s: float
    spans: list[Span]
    trials: list[Trial]
    features: Samples
    decisions: Decisions
    unknown_markers: list[str]
    file_notes: list[str]
    held_out_s: float = 0.0


@dataclass(frozen=True, eq=False)
class ReplayResult:
    """The result of `replay`.

    Trials that the profile was calibrated on are listed but not scored, unless there are no others.

    Attributes
    ----------
    profile : Profile
    timelines : list of Timeline
        One for each recording.
    """

    profile: Profile
    timelines: list[Timeline]

    @cached_property
    def trials(self) -> list[Trial]:
        """Every imagery cue's prediction, and for a switch those of the stretches of rest."""
        return [trial for timeline in self.timelines for trial in timeline.trials]

    @cached_property
    def all_trials(self) -> Score:
        """The score of the labelled trials."""
        return score_trials(self.profile.paradigm.labels, list(filter(self._counts, self.trials)))

    @cached_property
    def artefact_free(self) -> Score:
        """The same without the trials that the file marks as rejected."""
        kept = [trial for trial in self.trials if self._counts(trial) and not trial.rejected]
        return score_trials(self.profile.paradigm.labels, kept)

    @property
    def accuracy(self) -> float | None:
        """The share of right trials, or None if none is labelled."""
        return self.all_trials.accuracy

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa, or None if no trial is labelled."""
        return self.all_trials.kappa

    @cached_property
    def commands(self) -> CommandScore:
        """How the commands did, at the profile's sensitivity."""
        total = CommandScore()
        for timeline in self.timelines:
            seen_s = [trial.onset_s for trial in timeline.trials if not self._counts(trial)]
            # The rests among trials that were trained on were trained on too.
            first_s = min(seen_s, default=np.inf)
            last_s = max(seen_s, default=-np.inf)
            spans = [span for span in timeline.spans if span.onset_s >= timeline.held_out_s]
            total += CommandScore.of(timeline.decisions, [s for s in spans if not first_s <= s.onset_s <= last_s])
        return total

    @cached_property
    def kappa_over_time(self) -> list[tuple[float, float]]:
        """(seconds after the cue, kappa of the continuous output on artefact-free trials), as 2a was judged."""
        names = self.profile.paradigm.labels
        last_s = self.profile.paradigm.timing.imagery_s + _TIME_MARGIN_S
        delays_s = np.arange(-_TIME_MARGIN_S, last_s + _TIME_STEP_S / 2, _TIME_STEP_S)
        labels = []
        rows = []
        for timeline in self.timelines:
            best = timeline.decisions.probabilities.argmax(axis=1)
            for trial in timeline.trials:
                if trial.label and trial.label in names and self._counts(trial) and not trial.rejected:
                    latest = np.searchsorted(timeline.decisions.times_s, trial.onset_s + delays_s, "right") - 1
                    labels.append(trial.label)
                    rows.append(best[latest.clip(0)])
        columns = zip(delays_s.tolist(), np.transpose(rows), strict=False)
        return [(time_s, Score.of(names, labels, [names[i] for i in each]).kappa or 0.0) for time_s, each in columns]

    @property
    def kappa_peak(self) -> tuple[float, float] | None:
        """The highest point of `kappa_over_time` at which the person can have responded to the cue."""
        after_cue = [point for point in self.kappa_over_time if point[0] >= CUE_RESPONSE_S]
        return max(after_cue, key=lambda point: point[1], default=None)

    @property
    def notes(self) -> list[str]:
        """What the user should know beside the scores."""
        profile = self.profile
        notes = [note for timeline in self.timelines for note in timeline.file_notes]
        if profile.simulated or any(timeline.info.simulated for timeline in self.timelines):
            notes.append("This involves the simulated person, so it says nothing about real EEG.")
        if seen_count := sum(trial.trained_on for trial in self.trials):
            outcome = "so these scores are too high" if self._all_seen else "so the scores leave them out"
            notes.append(f"The profile was calibrated on {seen_count} of these trials, {outcome}.")
        if seen := profile.pretrained_on(tuple(timeline.info.name for timeline in self.timelines)):
            notes.append(f"The base model was pretrained on {seen}, so this score is too high.")
        if set(profile.classes) == {"left_hand", "right_hand"} and self.all_trials.interval[1] < 0.5:
            notes.append("The score is clearly below chance, so left and right look swapped; check the wiring.")
        if unlabelled := sum(trial.label is None for trial in self.trials):
            notes.append(
                f"{unlabelled} cues do not say their class; to score them, give the label file with --labels "
                "(for 2a, the .mat file of the same name from true_labels)."
            )
        cued = {trial.label for trial in self.trials if trial.label}
        if foreign := sorted(cued - set(profile.paradigm.labels)):
            listed = " and ".join(map(class_in_words, foreign))
            notes.append(f"Cues for {listed} are not scored: the profile lacks them.")
        advice = events_advice((marker for timeline in self.timelines for marker in timeline.unknown_markers), cued)
        if advice or not self.trials:
            what = "Some markers were ignored" if self.trials else "There are no imagery cues to score"
            notes.append(f"{what}{advice}.")
        return notes

    def summary(self) -> list[str]:
        """Return the scores and the notes, a line each."""
        scores = {"All trials": self.all_trials, "Artefact-free trials": self.artefact_free}
        lines = [f"{name}: {score}, kappa {score.kappa:.2f}" for name, score in scores.items() if score.count]
        if self.kappa_peak:
            time_s, kappa = self.kappa_peak
            lines.append(f"Kappa over time, artefact-free trials: peaks at {kappa:.2f}, {time_s:.1f} s after the cue")
        if self.commands.attempts or self.commands.rest_minutes:
            lines.append(f"Commands: {self.commands}")
        return lines + self.notes

    def as_json(self) -> dict[str, Any]:
        """Return the results in a form that JSON can hold."""
        return {
            "classes": self.profile.classes,
            "accuracy": self.accuracy,
            "kappa": self.kappa,
            "all_trials": self.all_trials.as_json(),
            "artefact_free": self.artefact_free.as_json(),
            "commands": self.commands.as_json(),
            "kappa_over_time": self.kappa_over_time,
            "notes": self.notes,
            "trials": [asdict(trial) for trial in self.trials],
        }

    @cached_property
    def _all_seen(self) -> bool:
        """Whether so few trials are new that they can only be those which the calibration left out."""
        cued = [trial for trial in self.trials if trial.label in self.profile.classes]
        new_count = sum(not trial.trained_on for trial in cued)
        return new_count < len(cued) and new_count <= self.profile.left_out

    def _counts(self, trial: Trial) -> bool:
        return self._all_seen or not trial.trained_on
