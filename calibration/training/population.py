"""Many people's recordings, served as ever-changing montages would have recorded them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from bci_app.acquisition.channels import PRESETS, have_positions, mirror_order, over_motor_cortex, positions
from bci_app.acquisition.files.recording import Recording, person_of
from bci_app.acquisition.markers import REST
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.spans import Span, spans_of
from bci_app.errors import CalibrationError
from bci_app.models.montage import embedding, interpolation
from bci_app.models.stream.aligned import AlignedStream
from bci_app.models.stream.alignment import matrix_power, whitening_of
from bci_app.models.stream.filtering import Samples

_PEOPLE_PER_STEP = 4
_CROPS_PER_LABEL = 5
_CROP_LENGTH = 250
# The size of the random mixing of aligned channels, which stands in for a cap that sits differently.
_MIXING = 0.2
# How often a person gets another reference electrode, a second run with other classes, and every channel.
_REREFERENCE_SHARE = 0.3
_OTHER_TASK_SHARE = 0.4
_ALL_CHANNELS_SHARE = 0.08
# Half of the montages are real headsets. The larger ones stand twice, having more to learn.
_HEADSETS = ("graz-2a", "graz-2a", "cyton-daisy", "cyton-daisy", "motor-8", "motor-3", "unicorn", "cyton")


@dataclass(frozen=True, eq=False)
class Run:
    """One recording, filtered.

    Attributes
    ----------
    person : str
    channels : tuple of str
    signal : ndarray, shape (samples, channels)
    covariance : ndarray, shape (channels, channels)
        The alignment's, at the recording's end.
    spans : dict of str to list of Span
        The usable stretches of each class, and of rest.
    """

    person: str
    channels: tuple[str, ...]
    signal: Samples
    covariance: Samples
    spans: dict[str, list[Span]]


def load_run(recording: Recording, person: str | None = None) -> Run:
    """Filter a recording for pretraining. With no `person`, its name says whose it is."""
    channels = recording.good_channels
    name = recording.info.name
    if not have_positions(channels):
        raise CalibrationError(f"{name} has channels at unknown positions, so it cannot pretrain a base.")
    stream = AlignedStream(len(channels), recording.info.rate_hz)
    pieces = [piece for chunk in recording.chunks(channels) for piece in stream.push(chunk.samples, chunk.after_gap)]
    stream.catch_up()
    signal = np.concatenate([piece.conditioned.filtered for piece in pieces], dtype=np.float32)
    sound = np.isfinite(np.concatenate([piece.loudness for piece in pieces]))
    spans = defaultdict(list)
    for span in spans_of(recording.cues, recording.duration_s):
        usable = span.length >= _CROP_LENGTH and not span.rejected and sound[span.start : span.stop].all()
        if usable and span.label in (*recording.classes, REST):
            spans[span.label].append(span)
    return Run(person or person_of(name), channels, signal, stream.aligner.covariance, dict(spans))


@dataclass(frozen=True, eq=False)
class Batch:
    """A few people's crops on one montage.

    Attributes
    ----------
    channels : list of str
    embedding : ndarray, shape (population's channels, channels)
    crops : list of ndarray, shape (crops, samples, channels)
        Aligned, one array for each person.
    outputs : list of list of int
        Each crop's class number. Rest comes after the classes.
    """

    channels: list[str]
    embedding: Samples
    crops: list[Samples]
    outputs: list[list[int]]


class Population:
    """Draws a montage, then a few people's crops as that montage would have recorded them.

    Parameters
    ----------
    runs : sequence of Run
    only : sequence of str or None
        One montage to use every time.
    rng : numpy.random.Generator

    Attributes
    ----------
    channels : tuple of str
        The largest montage.
    classes : tuple of str
    covariance : ndarray, shape (channels, channels)
        The mean over people, made symmetric between left and right.
    """

    def __init__(self, runs: Sequence[Run], only: Sequence[str] | None, rng: np.random.Generator) -> None:
        self._runs = runs
        self._only = only
        self._rng = rng
        self._paradigm = Paradigm.of(label for run in runs for label in run.spans if label != REST)
        self.classes = self._paradigm.classes
        self.channels = tuple(only or max((run.channels for run in runs), key=len))
        self._twins = mirror_order(self.channels)
        self._can_mirror = all(task.mirror in self.classes for task in self._paradigm.tasks)
        self._motor = np.array(over_motor_cortex(self.channels))
        self._by_person = defaultdict(list)
        for run in runs:
            self._by_person[run.person].append(run)
        self.covariance = self._mean_covariance()
        self._root = matrix_power(self.covariance, 0.5)
        self._interpolation = interpolation(positions(self.channels), positions(self.channels))

    def draw(self) -> Batch:
        """Return the next batch."""
        columns = self._montage()
        names = [self.channels[i] for i in columns]
        twins = [self.channels[self._twins[i]] for i in columns] if self._twins and self._can_mirror else None
        runs = self._having(names + (twins or []))
        people = [self._person(runs[i], names, twins) for i in self._rng.integers(len(runs), size=_PEOPLE_PER_STEP)]
        embedded = embedding(self._interpolation[columns], self._root)
        return Batch(names, embedded, [crops for crops, _ in people], [outputs for _, outputs in people])

    def _mean_covariance(self) -> Samples:
        shapes = []
        for run in self._having(self.channels):
            columns = [run.channels.index(name) for name in self.channels]
            covariance = run.covariance[np.ix_(columns, columns)]
            shapes.append(covariance / np.diag(covariance).mean())
        if not shapes:
            raise CalibrationError(f"No recording has all of the channels {', '.join(self.channels)}.")
        mean = np.mean(shapes, axis=0)
        if self._twins:
            mean = (mean + mean[np.ix_(self._twins, self._twins)]) / 2
        return mean + 0.1 * np.eye(len(mean))

    def _having(self, channels: Iterable[str]) -> list[Run]:
        wanted = set(channels)
        return [run for run in self._runs if wanted.issubset(run.channels)]

    def _montage(self) -> list[int]:
        rng = self._rng
        count = len(self.channels)
        if self._only or count <= 3 or rng.random() < _ALL_CHANNELS_SHARE:
            return list(range(count))
        headset = PRESETS[rng.choice(_HEADSETS)]
        if rng.random() < 0.5 and set(headset) <= set(self.channels):
            return [self.channels.index(name) for name in headset]
        # Otherwise 2 to 32 electrodes and their twins, placed as users would: mostly over motor cortex.
        chances = np.where(self._motor, 3.0, 1.0)
        size = min(count, int(np.exp(rng.uniform(np.log(2), np.log(32)))))
        chosen = set(rng.choice(count, size, replace=False, p=chances / chances.sum()).tolist())
        if "C3" in self.channels and rng.random() < 0.8:
            chosen.add(self.channels.index("C3"))
        return sorted(chosen | {self._twins[i] for i in chosen} if self._twins else chosen)

    def _person(self, run: Run, names: list[str], twins: list[str] | None) -> tuple[Samples, list[int]]:
        rng = self._rng
        mirrored = twins is not None and rng.random() < 0.5
        other_tasks = [
            other
            for other in self._by_person[run.person]
            if other.channels == run.channels and other.spans.keys() - run.spans.keys()
        ]
        runs = [run]
        if other_tasks and rng.random() < _OTHER_TASK_SHARE:
            runs.append(other_tasks[rng.integers(len(other_tasks))])
        columns = [run.channels.index(name) for name in (twins if twins and mirrored else names)]
        covariance = np.mean([each.covariance[np.ix_(columns, columns)] for each in runs], axis=0)
        sources = {label: each for each in runs for label in each.spans}
        crops = []
        outputs = []
        for label, source in sources.items():
            spans = source.spans[label]
            seen_as = self._paradigm.task(label).mirror if mirrored else label
            for i in rng.permutation(len(spans))[:_CROPS_PER_LABEL]:
                start = rng.integers(spans[i].start, spans[i].stop - _CROP_LENGTH + 1)
                crops.append(source.signal[start : start + _CROP_LENGTH])
                outputs.append((*self.classes, REST).index(seen_as))
        transform = np.zeros((len(run.channels), len(columns)), np.float32)
        transform[columns] = self._varied_alignment(covariance)
        return np.stack(crops) @ transform, outputs

    def _varied_alignment(self, covariance: Samples) -> Samples:
        rng = self._rng
        count = len(covariance)
        reference = np.eye(count)
        if rng.random() < _REREFERENCE_SHARE:
            # Weights that favour one electrode, or are nearly an average.
            reference -= rng.dirichlet(np.full(count, rng.choice([0.1, 5])))[:, None] * rng.uniform(0.5, 1)
        mixing = np.eye(count) + rng.normal(0, _MIXING / np.sqrt(count), (count, count))
        return reference @ whitening_of(reference.T @ covariance @ reference) @ mixing
