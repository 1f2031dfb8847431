"""The book-keeping of one sitting: which trials count, what they show, and where they came from."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np

from bci_app.acquisition.channels import over_motor_cortex
from bci_app.acquisition.chunks import SourceInfo
from bci_app.acquisition.markers import REST
from bci_app.calibration.fingerprints import FINGERPRINT_LENGTH, KnownSignal, fingerprints_of, log_powers, one_to_keep
from bci_app.calibration.intake import Cut
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.rest_model import RestModel
from bci_app.calibration.spans import SHORTEST_LENGTH
from bci_app.calibration.spectra import band_powers, power_spectrum, rhythm_db
from bci_app.calibration.thresholds import sustained_peak
from bci_app.calibration.training.base_model import BaseModel
from bci_app.calibration.trial_log import Sitting, TrialLog
from bci_app.calibration.verdict import Assessment
from bci_app.errors import CalibrationError
from bci_app.models.stream.filtering import Samples

# With less rest than about half a minute, chance peaks in the spectrum look like a rhythm, and a weak one is missed.
_RESTS_FOR_RHYTHM = 8


class Ledger:
    """Enters each stretch of a sitting once.

    Parameters
    ----------
    channels : tuple of str
    start : BaseModel, Profile or None
        What the sitting starts from.
    norm : str
    filter_count : int
        The number of tuned filters.

    Attributes
    ----------
    log : TrialLog
        Earlier sittings' trials, then this one's, with its short rests among them.
    left_out, too_short, repeated : int
        How many of this sitting's trials were spoiled, how many of those by their length, and how many had been
        trained on before.
    file_notes : list of str
        What the readers said about this sitting's files.
    """

    def __init__(self, channels: tuple[str, ...], start: BaseModel | Profile | None, norm: str, filter_count: int):
        earlier = start if isinstance(start, Profile) else None
        self.log = earlier.log if earlier else TrialLog.empty(len(channels), filter_count)
        self.left_out = 0
        self.too_short = 0
        self.repeated = 0
        self.file_notes: list[str] = []
        self._first_row = len(self.log.labels)
        self._sittings = earlier.sittings if earlier else ()
        self._motor = over_motor_cortex(channels)
        self._rest_spectra: list[Samples] = []
        self._rest_prints = earlier.rest_fingerprints if earlier else np.empty((0, FINGERPRINT_LENGTH), np.float16)
        self._earlier_signal = KnownSignal(self.log.fingerprints, self._rest_prints)
        self._first_rest = len(self._rest_prints)
        self._origin: dict[str, Any] = {
            "from_scratch": earlier.from_scratch if earlier else start is None,
            "people": start.people if start else (),
            "sources": earlier.sources if earlier else (),
            "simulated": earlier.simulated if earlier else None,
            "norm": norm,
        }

    @property
    def trial_count(self) -> int:
        """How many trials of imagery this sitting has entered."""
        return sum(label != REST for label in self.log.labels[self._first_row :])

    def add_source(self, info: SourceInfo, name: str | None) -> None:
        """Note where the coming signal is from. The simulated person and a real one never share a profile."""
        if self._origin["simulated"] not in (None, info.simulated):
            kinds = "is simulated, and the trials before it are real"
            kinds = kinds if info.simulated else "is real EEG, and the trials before it are simulated"
            raise CalibrationError(f"{info.name} {kinds}; calibrate each in a profile of its own.")
        self._origin["simulated"] = info.simulated
        self._origin["rate_hz"] = info.rate_hz
        if name and name not in self._origin["sources"]:
            self._origin["sources"] += (name,)

    def use_classes(self, classes: Sequence[str]) -> None:
        """Expect logits for these classes from now on."""
        if tuple(classes) != self.log.classes:
            self.log = self.log.for_classes(classes)

    def enter(self, cut: Cut, rest: RestModel, scored: bool) -> bool:
        """Return whether a cut is clean and new. If it is `scored` as well, log what the decoder made of it."""
        span = cut.span
        if cut.frames is None or not cut.is_clean:
            self.left_out += span.label != REST
            self.too_short += span.label != REST and span.length < SHORTEST_LENGTH
            return False
        prints = fingerprints_of(cut.filtered)
        powers = log_powers(cut.filtered)
        own_signal = KnownSignal(self.log.fingerprints[self._first_row :], self._rest_prints[self._first_rest :])
        if self.log.holds(span.onset_s, powers) or own_signal.holds(prints) or self._earlier_signal.holds(prints):
            self.repeated += span.label != REST
            return False
        if span.label == REST:
            self._rest_prints = np.vstack([self._rest_prints, one_to_keep(prints)])
            self._rest_spectra.append(np.log(power_spectrum(cut.broadband)[self._motor]))
        if scored:
            rarity = 1.0
            if span.label != REST:
                rarity = rest.rarity(sustained_peak(cut.frames, self.log.classes.index(span.label)))
            self.log = self.log.plus(
                span.label,
                onsets_s=span.onset_s,
                features=cut.frames.features.mean(axis=0)[: self.log.features.shape[1]],
                logits=cut.frames.logits.mean(axis=0),
                rarities=rarity,
                powers=powers,
                bands=band_powers(cut.broadband @ cut.transform),
                fingerprints=one_to_keep(prints),
            )
        return True

    def assess(self, paradigm: Paradigm, candidates: int) -> Assessment:
        """Judge this sitting's trials alone."""
        return self.log.rows(slice(self._first_row, None)).assess(paradigm, candidates)

    def record(self, paradigm: Paradigm, candidates: int) -> dict[str, Any]:
        """Return the fields of a `Profile` that tell its history."""
        created = datetime.now(UTC).isoformat(timespec="seconds")
        sittings = self._sittings
        if self.trial_count or not sittings:
            sittings += (Sitting(created, self.assess(paradigm, candidates)),)
        rhythm_known = len(self._rest_spectra) >= _RESTS_FOR_RHYTHM and any(self._motor)
        return self._origin | {
            "created": created,
            "log": self.log.for_paradigm(paradigm),
            "sittings": sittings,
            "rest_fingerprints": self._rest_prints,
            "left_out": self.left_out,
            "repeated": self.repeated,
            "file_notes": tuple(self.file_notes),
            "rhythm_db": rhythm_db(np.mean(self._rest_spectra, axis=0)) if rhythm_known else None,
        }
