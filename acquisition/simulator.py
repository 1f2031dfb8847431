"""A simulated person, for trying the program without a headset. They say nothing about real EEG."""

import time
from collections.abc import Callable, Sequence

import numpy as np
import scipy

from bci_app.acquisition.channels import positions
from bci_app.acquisition.chunks import SIMULATED, Chunk, Marker, Samples, SourceInfo
from bci_app.acquisition.markers import CLASSES, PAUSE, REST
from bci_app.errors import BciError

CHANNELS = ("Fp1", "Fp2", "Fz", "FC3", "FCz", "FC4", "C5", "C3", "Cz", "C4", "C6", "CP3", "CPz", "CP4", "Pz", "Oz")
DEFAULT_SKILL = 0.8
_SOURCES = ("C3", "C4", "Cz", "C5", "C6", "POz")  # right hand, left hand, feet, tongue twice, and visual alpha
_WEAKENING = {
    "left_hand": (0.25, 1, 0, 0, 0, 0),
    "right_hand": (1, 0.25, 0, 0, 0, 0),
    "both_hands": (0.9, 0.9, 0, 0, 0, 0),
    "feet": (-0.1, -0.1, 1, 0, 0, 0),
    "tongue": (-0.1, -0.1, 0, 1, 1, 0),
}
_RHYTHMS = ((10.5, 2.0, (14, 14, 12, 9, 9, 10)), (21.0, 4.0, (8, 8, 8, 5, 5, 1)))  # Hz, width in Hz, microvolts
_BACKGROUND_SOURCES, _BACKGROUND_UV, _SENSOR_UV, _HUM_UV, _BLINK_UV, _DRIFT_UV = 30, 14.0, 1.5, 4.0, 120.0, 40.0
_REACTION_S, _BLINK_S, _BLINK_EVERY_S = 0.25, 0.3, 5.0
_CHUNK_S = 0.02


class _Filter:
    def __init__(self, sections: Samples, width: int) -> None:
        self._sections, self._state = sections, np.zeros((len(sections), 2, width))

    def __call__(self, x: Samples) -> Samples:
        y, self._state = scipy.signal.sosfilt(self._sections, x, axis=0, zi=self._state)
        return y


def _unit_noise_filter(sections: Samples, width: int) -> _Filter:
    """Scale a filter so that white noise of variance 1 leaves it with variance 1."""
    sections[0, :3] /= np.linalg.norm(scipy.signal.sosfilt(sections, scipy.signal.unit_impulse(20_000)))
    return _Filter(sections, width)


class SimulatedPerson:
    """Imagining a movement weakens the mu and beta rhythms over its part of the scalp, by up to `skill` (0 to 1)."""

    def __init__(
        self, skill: float = DEFAULT_SKILL, seed: int = 0, channels: Sequence[str] = CHANNELS, rate_hz: float = 250.0
    ) -> None:
        if not 0 <= skill <= 1:
            raise BciError(f"The simulated person's skill must be 0 to 1, not {skill:g}.")
        self.info = SourceInfo(SIMULATED, tuple(channels), rate_hz, simulated=True)
        self.skill, self.imagining, self.sample_count = skill, REST, 0
        self._rng, head = np.random.default_rng(seed), np.random.default_rng(0)  # the same head in every sitting
        places = positions(channels)

        def spread(sources: Samples, width: float) -> Samples:
            return np.exp(-np.square(sources[:, None] - places).sum(axis=2) / (2 * width**2))

        scattered = head.normal(size=(_BACKGROUND_SOURCES, 3))
        scattered[:, 2] = np.abs(scattered[:, 2])
        background = spread(scattered / np.linalg.norm(scattered, axis=1, keepdims=True), 0.5)
        self._background_mix = _BACKGROUND_UV * background / np.linalg.norm(background, axis=0)
        self._rhythm_mix, self._blink_mix = spread(positions(_SOURCES), 0.33), spread(positions(["Fpz"]), 0.5)[0]
        self._hum_mix, self._drift_phases = head.uniform(0.3, 1, len(places)), head.uniform(0, 7, len(places))
        # Poles and zeros that alternate along the frequency axis give a 1/f spectrum.
        corners = np.exp(-2 * np.pi * np.geomspace(0.3, 100, 8) / rate_hz)
        self._pink = _unit_noise_filter(scipy.signal.zpk2sos(corners[1::2], corners[::2], 1), _BACKGROUND_SOURCES)
        self._rhythms = [
            _unit_noise_filter(
                scipy.signal.butter(2, (hz - width, hz + width), "bandpass", fs=rate_hz, output="sos"), len(_SOURCES)
            )
            for hz, width, _ in _RHYTHMS
        ]
        self._react = _Filter(
            scipy.signal.butter(1, 1 / (2 * np.pi * _REACTION_S), fs=rate_hz, output="sos"), len(_SOURCES)
        )
        self._blink_at_s = 2.0

    def record(self, count: int) -> Samples:
        """Return the next samples, in microvolts."""
        rng, time_s = self._rng, (self.sample_count + np.arange(count))[:, None] / self.info.rate_hz
        self.sample_count += count
        effort = self._react(np.tile(_WEAKENING.get(self.imagining, np.zeros(len(_SOURCES))), (count, 1)))
        rhythms = sum(
            band(rng.normal(size=effort.shape)) * sizes
            for band, (_, _, sizes) in zip(self._rhythms, _RHYTHMS, strict=True)
        )
        samples = (rhythms * (1 - 0.9 * self.skill * effort)) @ self._rhythm_mix
        samples += self._pink(rng.normal(size=(count, _BACKGROUND_SOURCES))) @ self._background_mix
        samples += rng.normal(0, _SENSOR_UV, samples.shape)
        samples += _HUM_UV * np.sin(2 * np.pi * 50 * time_s) * self._hum_mix
        samples += _DRIFT_UV * np.sin(time_s / 15 + self._drift_phases)
        while self._blink_at_s < time_s[-1, 0]:
            samples += (
                _BLINK_UV * np.sin(np.pi * np.clip((time_s - self._blink_at_s) / _BLINK_S, 0, 1)) ** 2 * self._blink_mix
            )
            if self._blink_at_s + _BLINK_S > time_s[-1, 0]:
                break
            self._blink_at_s += 1 + rng.exponential(_BLINK_EVERY_S - 1)
        return samples


class SimulatedSource:
    """The simulated person as a live source, `speed` times faster than life. They follow the cues that are marked."""

    def __init__(
        self, person: SimulatedPerson, speed: float = 1.0, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.person, self.info = person, person.info
        self._samples_per_s, self._clock = speed * person.info.rate_hz, clock
        self._started_s = clock() - person.sample_count / self._samples_per_s
        self._markers: list[Marker] = []

    def mark(self, text: str, clock_s: float) -> None:
        self._markers.append(Marker(self.person.sample_count, text))
        if text in (*CLASSES, REST, PAUSE):
            self.person.imagining = text

    def read(self, timeout_s: float) -> Chunk | None:
        time.sleep(min(timeout_s, _CHUNK_S))
        due = int((self._clock() - self._started_s) * self._samples_per_s) - self.person.sample_count
        if due <= 0:
            return None
        count = min(due, round(self.info.rate_hz * 0.4))
        self._started_s += (due - count) / self._samples_per_s  # a person does not catch up
        markers, self._markers = tuple(self._markers), []
        return Chunk(self.person.record(count), markers)
