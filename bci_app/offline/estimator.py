"""The calibration as a scikit-learn estimator."""

import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

import mne
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.multiclass import type_of_target

from bci_app.acquisition.channels import parse_names
from bci_app.acquisition.chunks import Chunk, Samples
from bci_app.acquisition.files.recording import Recording
from bci_app.acquisition.markers import MOVEMENTS, class_name, marker_key
from bci_app.calibration.decoder import Decoder
from bci_app.calibration.evidence import probabilities
from bci_app.calibration.from_recordings import Base, calibrate
from bci_app.calibration.paradigm import MAX_CLASSES
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.spans import CUE_RESPONSE_S
from bci_app.calibration.training.base_model import shipped_base
from bci_app.errors import BciError
from bci_app.models.arguments import ArgumentError, check_number
from bci_app.models.stream.filtering import RATE_HZ
from bci_app.offline.replaying import replay

# Half a second for the response to the cue, and a second of imagery.
_SHORTEST_S = 1.5
# What MOABB adds to its Epochs.
_MOABB_COLUMNS = {"subject", "session", "run"}
# Hardly any other motor-imagery data have this rate.
_PHYSIONET_RATE_HZ = 160


class UnfittedError(BciError, NotFittedError):
    """The estimator was asked to predict before `fit`. It is scikit-learn's error for that too."""


class MotorImageryClassifier(ClassifierMixin, BaseEstimator):
    """`calibrate` behind scikit-learn's `fit` and `predict`.

    X is `mne.Epochs`, or an array of (trials, channels, samples) from the cue on, in any unit.
    Trials last at least 1.5 s.

    The base model can help only if it is known which movement each label stands for: from the labels
    themselves, from the Epochs' event names, or from `events`. Otherwise training starts from
    scratch and `fit` warns, unless ``base="scratch"`` asked for that. MOABB hides the meaning unless
    its evaluation has ``mne_labels=True``, and its Epochs are refused without it.

    Parameters
    ----------
    rate_hz : float, optional
        The sampling rate of arrays.
    channels : str or sequence of str, optional
        Names an array's channels in order, or selects among those of Epochs.
    events : mapping, optional
        What the labels mean, as in ``{0: "left_hand", 1: "right_hand"}``.
    base : path, Profile or "scratch", optional
        What to start from. The default is the shipped base model.
    follow : bool
        Whether the alignment follows the trials in order, as in live control. That helps across
        days. Without it, each prediction stands alone.
    norm : {"hn", "bn", "frozen_bn"}
    seed : int

    Attributes
    ----------
    classes_ : array
        The labels, in the order of `predict_proba`'s columns.
    names_ : list of str
        The class that each of them is in the profile.
    profile_ : Profile

    Raises
    ------
    BciError
        For any mistake in the input. Where scikit-learn expects a `ValueError` or a `NotFittedError`, it is that too.

    Warns
    -----
    UserWarning
        If the trials look like PhysioNet's, some of whose people the base has seen.

    Examples
    --------
    >>> classifier = MotorImageryClassifier(250, "motor-3", events={0: "left_hand", 1: "right_hand"})
    >>> classifier.fit(signals, labels).predict(later_signals)  # doctest: +SKIP
    array([0, 1, 1, 0])
    """

    def __init__(
        self,
        rate_hz: float | None = None,
        channels: str | Sequence[str] | None = None,
        *,
        events: Mapping[Any, str] | None = None,
        base: Base = None,
        follow: bool = False,
        norm: str = "hn",
        seed: int = 0,
    ) -> None:
        self.rate_hz = rate_hz
        self.channels = channels
        self.events = events
        self.base = base
        self.follow = follow
        self.norm = norm
        self.seed = seed

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Calibrate on the trials of `X`. `y` has one label for each, and may be left out with Epochs."""
        self._check_parameters()
        epochs = self._as_epochs(X)
        names_of_codes = {code: name for name, code in epochs.event_id.items()}
        event_names = np.array([names_of_codes[code] for code in epochs.events[:, 2]])
        has_own_labels = y is None and not isinstance(X, np.ndarray)
        labels = event_names if has_own_labels else _checked_labels(y, len(epochs))
        classes, numbers = np.unique(labels, return_inverse=True)
        if not 2 <= len(classes) <= MAX_CLASSES:
            raise ArgumentError(f"Expected 2 to {MAX_CLASSES} classes, got {len(classes)}.")

        names = self._class_names(classes, numbers, event_names)
        wants_base = not (isinstance(self.base, str) and self.base == "scratch")
        base = self.base
        if wants_base and not isinstance(base, Profile) and not set(names) & set(MOVEMENTS):
            _report_unknown_meaning(epochs, classes)
            base = "scratch"
        recording = self._recording(epochs, names, numbers)
        self.profile_ = calibrate(recording, classes=names, base=base, norm=self.norm, seed=self.seed)
        if wants_base and base is self.base and self.profile_.from_scratch and not isinstance(base, Profile):
            warnings.warn(
                "The channels have no known positions, so training started from scratch; "
                'name them with channels=, or say base="scratch".',
                stacklevel=2,
            )
        if seen := _seen_physionet_people(epochs, self.profile_):
            warnings.warn(
                f"These trials look like PhysioNet's, and the base model was pretrained on {seen}, whose scores would "
                'be too high; score them with bci-app evaluate, or say base="scratch".',
                stacklevel=2,
            )
        self.classes_ = classes
        self.names_ = names
        return self

    def _class_names(self, classes: NDArray[Any], numbers: NDArray[np.int_], event_names: NDArray[Any]) -> list[str]:
        """Return the movement that each label stands for, or else a name of its own."""
        if self.events:
            given = {marker_key(label): name for label, name in self.events.items()}
            declared = self.base.classes if isinstance(self.base, Profile) else ()
            names = [class_name(given.get(marker_key(label), str(label)), declared) for label in classes]
            if len(set(names)) < len(names):
                raise ArgumentError("Expected events to give each label another class; merge labels before fitting.")
            return names
        names = []
        for number, label in enumerate(classes):
            # An event's name counts only if no other label shares that event, as shuffled labels do.
            events = set(event_names[numbers == number])
            is_exclusive = events.isdisjoint(event_names[numbers != number])
            meanings = {_movement(name) for name in events} if is_exclusive else set()
            name = _movement(label) or (meanings.pop() if len(meanings) == 1 else None)
            if name is None and isinstance(self.base, Profile) and label in self.base.classes:
                name = str(label)
            names.append(name if name and name not in names else f"label_{number}")
        return names

    def predict_proba(self, X: Any) -> Samples:
        """Return (trials, classes) probabilities, in the order of `classes_`."""
        if not hasattr(self, "classes_"):
            raise UnfittedError("This MotorImageryClassifier is not fitted yet; call fit first.")
        epochs = self._as_epochs(X)
        recording = self._recording(epochs, self.names_, np.zeros(len(epochs), int))
        labels = self.profile_.paradigm.labels
        if self.follow:
            trials = replay(recording, self.profile_).trials
            shares: Samples = np.array([[trial.probabilities[label] for label in labels] for trial in trials])
        else:
            shares = probabilities(self._separate_logits(recording, len(epochs), cue_s=max(0, -epochs.tmin)))
        # A profile that was added to may have more classes than the labels.
        shares = shares[:, [labels.index(name) for name in self.names_]]
        return shares / shares.sum(axis=1, keepdims=True)

    def _separate_logits(self, recording: Recording, trial_count: int, cue_s: float) -> Samples:
        """Decode each trial afresh from the profile, and return its mean logits."""
        profile = self.profile_
        samples = np.concatenate([chunk.samples for chunk in recording.chunks(profile.channels)])
        start = round((cue_s + CUE_RESPONSE_S) * RATE_HZ)
        stop = round((cue_s + profile.paradigm.timing.imagery_s) * RATE_HZ)
        logits = []
        for trial in np.split(samples, trial_count):
            frames = Decoder(profile, recording.info.rate_hz, follow=False).push(Chunk(trial))
            logits.append(frames.numbered(frames.geometry.frames_within(start, stop)).logits.mean(axis=0))
        return np.array(logits)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the likeliest label of each trial."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the share of the trials that are predicted rightly."""
        predicted = self.predict(X)
        labels = _checked_labels(y, len(predicted))
        try:
            return float(accuracy_score(labels, predicted, sample_weight=sample_weight))
        except (TypeError, ValueError) as error:
            raise ArgumentError(f"Expected labels like those given to fit, and one weight each: {error}") from error

    def _check_parameters(self) -> None:
        if self.rate_hz is not None:
            check_number("rate_hz", self.rate_hz, 1)
        if not isinstance(self.events, Mapping | None):
            raise ArgumentError(f"Expected events such as {{0: 'left_hand', 1: 'feet'}}, got {self.events!r:.60}.")
        if self.follow not in (True, False):
            raise ArgumentError(f"Expected follow as True or False, got {self.follow!r:.60}.")

    def _as_epochs(self, X: Any) -> mne.BaseEpochs:
        if isinstance(X, list) and X and isinstance(X[0], mne.BaseEpochs):  # how scikit-learn slices Epochs
            X = mne.concatenate_epochs(X, verbose="error")
        epochs = X if isinstance(X, mne.BaseEpochs) else self._array_as_epochs(X)
        if epochs.tmax - max(epochs.tmin, 0) + 1 / epochs.info["sfreq"] < _SHORTEST_S:
            raise ArgumentError(f"Expected at least {_SHORTEST_S:g} s of signal after each cue.")
        return epochs.drop_bad(verbose="error")

    def _array_as_epochs(self, X: Any) -> mne.BaseEpochs:
        expected = "Expected Epochs, or (trials, channels, samples) with rate_hz set"
        try:
            signals = np.asarray(X).astype(float, casting="same_kind")
        except (TypeError, ValueError) as error:
            raise ArgumentError(f"{expected}; got {type(X).__name__}.") from error
        if signals.ndim != 3 or not signals.size or self.rate_hz is None:
            raise ArgumentError(f"{expected}; got shape {signals.shape}. In MOABB, set return_epochs=True.")
        if self.channels is not None and (count := len(parse_names(self.channels))) != signals.shape[1]:
            raise ArgumentError(f"Expected {count} channels, got {signals.shape[1]}.")
        if not np.isfinite(signals).all():
            raise ArgumentError("Expected finite numbers, but the trials hold NaN or inf; leave those trials out.")
        numbered = [f"Channel {number + 1}" for number in range(signals.shape[1])]
        return mne.EpochsArray(signals, mne.create_info(numbered, self.rate_hz, "eeg"), verbose="error")

    def _recording(self, epochs: mne.BaseEpochs, names: Sequence[str], numbers: NDArray[np.int_]) -> Recording:
        """Return the trials as a recording in which trial i is cued as ``names[numbers[i]]``."""
        events = np.column_stack([np.arange(len(numbers)), np.zeros_like(numbers), numbers])
        event_id = {names[number]: number for number in np.unique(numbers).tolist()}
        named = mne.EpochsArray(epochs.get_data(), epochs.info, events, epochs.tmin, event_id, verbose="error")
        return Recording(named, classes=names, channels=self.channels)


def _checked_labels(y: ArrayLike | None, trial_count: int) -> NDArray[Any]:
    if y is None:
        raise ArgumentError("An array of trials requires y to be passed, but the target y is None.")
    try:
        labels = np.asarray(y)
        with np.errstate(invalid="ignore"):
            kind = type_of_target(labels)
    except (TypeError, ValueError) as error:
        raise ArgumentError("Expected labels that are all names or all whole numbers, with none missing.") from error
    if labels.shape != (trial_count,):
        raise ArgumentError(f"Expected one label for each of {trial_count} trials, got shape {labels.shape}.")
    if kind not in ("binary", "multiclass"):
        raise ArgumentError(f"Unknown label type: {kind}. Expected names or whole numbers.")
    return labels


def _seen_physionet_people(epochs: mne.BaseEpochs, profile: Profile) -> str | None:
    """Name those whom the base has seen and whose trials these may be, if they have PhysioNet's rate or its cap."""
    seen = sorted(person for person in profile.people if re.fullmatch(r"S\d{3}", person))
    has_their_cap = set(profile.channels) == set(shipped_base().channels)
    if not seen or not (has_their_cap or epochs.info["sfreq"] == _PHYSIONET_RATE_HZ):
        return None
    if epochs.metadata is not None and _MOABB_COLUMNS.issubset(epochs.metadata):
        present = {f"S{subject:0>3}" for subject in map(str, epochs.metadata["subject"])}
        seen = [person for person in seen if person in present]
    if len(seen) > 2:
        return f"{len(seen)} of its people, from {seen[0]} to {seen[-1]}"
    return " and ".join(seen)


def _movement(label: object) -> str | None:
    """Return the movement that a label spells, if any."""
    with suppress(BciError):
        return class_name(str(label))
    return None


def _report_unknown_meaning(epochs: mne.BaseEpochs, classes: NDArray[Any]) -> None:
    """Refuse where the meaning exists but was hidden, and warn otherwise."""
    from_moabb = epochs.metadata is not None and _MOABB_COLUMNS.issubset(epochs.metadata)
    if from_moabb and np.issubdtype(classes.dtype, np.number):
        raise ArgumentError(
            "MOABB has hidden which movement each label is, so the base model cannot be used; "
            'set mne_labels=True in the evaluation, or say base="scratch".'
        )
    warnings.warn(
        f"The labels {', '.join(map(str, classes))} name no movement, so training starts from scratch; "
        'say what they mean with events=, or say base="scratch".',
        stacklevel=3,
    )
