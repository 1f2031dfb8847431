"""The calibration as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

import mne
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from bci_app.acquisition.channels import parse_names
from bci_app.acquisition.chunks import Chunk, Samples
from bci_app.acquisition.files.recording import Recording
from bci_app.acquisition.markers import CLASSES, IMAGERY_S, class_name
from bci_app.calibration.decoder import Decoder
from bci_app.calibration.evidence import probabilities
from bci_app.calibration.from_recordings import Base, calibrate
from bci_app.calibration.spans import CUE_RESPONSE_S
from bci_app.errors import BciError
from bci_app.models.stream.filtering import RATE_HZ
from bci_app.offline.replaying import replay

_SHORTEST_S = 1.5


class MotorImageryClassifier(ClassifierMixin, BaseEstimator):
    """`calibrate` behind `fit` and `predict`. X is `mne.Epochs`, or (trials, channels, samples) from the cue on.

    The base model can only help if the labels' meaning is known: from the labels themselves, from the Epochs'
    event names, or from `events`. Otherwise training starts from scratch. Each prediction stands alone
    unless `follow` is set, which lets the alignment follow the trials in order, as in live control.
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

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        epochs = self._as_epochs(X)
        event_names = np.array([{code: name for name, code in epochs.event_id.items()}[c] for c in epochs.events[:, 2]])
        labels = event_names if y is None else np.asarray(y)
        if labels.shape != (len(epochs),):
            raise ValueError(f"Expected one label for each of {len(epochs)} trials, got shape {labels.shape}.")
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        if not 2 <= len(self.classes_) <= len(CLASSES):
            raise ValueError(f"Expected 2 to {len(CLASSES)} classes, got {len(self.classes_)}.")
        meanings = self._meanings(labels, event_names)
        self.names_ = meanings or list(CLASSES[: len(self.classes_)])
        base = self.base if meanings else "scratch"
        self.profile_ = calibrate(_recording(epochs, self.names_, numbers), base=base, norm=self.norm, seed=self.seed)
        return self

    def _meanings(self, labels: NDArray[Any], event_names: NDArray[Any]) -> list[str] | None:
        if self.events:
            given = {str(label): name for label, name in self.events.items()}
            return [class_name(given.get(str(label), str(label))) for label in self.classes_]
        for texts in (labels, event_names):
            with suppress(BciError):
                found = [{class_name(text) for text in texts[labels == label]} for label in self.classes_]
                if len(names := [name for each in found for name in each]) == len(set(names)) == len(found):
                    return names
        return None

    def predict_proba(self, X: Any) -> Samples:
        check_is_fitted(self)
        epochs, profile = self._as_epochs(X), self.profile_
        recording = _recording(epochs, self.names_, np.zeros(len(epochs), int))
        if self.follow:
            return np.array(
                [[t.probabilities[name] for name in self.names_] for t in replay(recording, profile).trials]
            )
        samples = np.concatenate([chunk.samples for chunk in recording.chunks(profile.channels)])
        start, stop = (np.array([CUE_RESPONSE_S, IMAGERY_S]) - min(epochs.tmin, 0)) * RATE_HZ
        logits = []
        for trial in np.split(samples, len(epochs)):
            frames = Decoder(profile, recording.info.rate_hz, follow=False).push(Chunk(trial))
            logits.append(frames.numbered(frames.geometry.frames_within(round(start), round(stop))).logits.mean(axis=0))
        return probabilities(np.array(logits))[:, [profile.classes.index(name) for name in self.names_]]

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _as_epochs(self, X: Any) -> mne.BaseEpochs:
        if isinstance(X, list) and X and isinstance(X[0], mne.BaseEpochs):  # how scikit-learn slices Epochs
            X = mne.concatenate_epochs(X, verbose="error")
        if not isinstance(X, mne.BaseEpochs):
            data = np.asarray(X, float)
            if data.ndim != 3 or self.rate_hz is None:
                raise ValueError(
                    f"Expected Epochs, or (trials, channels, samples) with rate_hz set; got shape {data.shape}."
                )
            names = parse_names(self.channels or [f"Channel {i + 1}" for i in range(data.shape[1])])
            if len(names) != data.shape[1]:
                raise ValueError(f"Expected {len(names)} channels, got {data.shape[1]}.")
            X = mne.EpochsArray(data, mne.create_info(list(names), self.rate_hz, "eeg"), verbose="error")
        if X.tmax - max(X.tmin, 0) + 1 / X.info["sfreq"] < _SHORTEST_S:
            raise ValueError(f"Expected at least {_SHORTEST_S:g} s of signal after each cue.")
        return X.drop_bad(verbose="error")


def _recording(epochs: mne.BaseEpochs, names: Sequence[str], numbers: NDArray[np.int_]) -> Recording:
    events = np.column_stack([np.arange(len(numbers)), 0 * numbers, numbers])
    event_id = {names[number]: int(number) for number in np.unique(numbers)}
    return Recording(mne.EpochsArray(epochs.get_data(), epochs.info, events, epochs.tmin, event_id, verbose="error"))
