"""A simulated person, for trying the program without a headset. They say nothing about real EEG."""

import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from bci_app.acquisition.channels import positions
from bci_app.acquisition.chunks import SIMULATED, Chunk, Marker, Samples, SourceInfo
from bci_app.acquisition.health import Health
from bci_app.acquisition.markers import IGNORED, NOTE_PREFIX, PAUSE, REJECTED, REST, UNKNOWN
from bci_app.errors import BciError

CHANNELS = ("Fp1", "Fp2", "Fz", "FC3", "FCz", "FC4", "C5", "C3", "Cz", "C4", "C6", "CP3", "CPz", "CP4", "Pz", "Oz")
DEFAULT_SKILL = 0.8

# Where the rhythms arise: the right hand's area, the left hand's, the feet's, the tongue's two, and visual cortex.
_SOURCES = ("C3", "C4", "Cz", "C5", "C6", "POz")
# How much each movement weakens each of those. A negative number strengthens it.
_WEAKENING = {
    "left_hand": (0.25, 1, 0, 0, 0, 0),
    "right_hand": (1, 0.25, 0, 0, 0, 0),
    "both_hands": (0.9, 0.9, 0, 0, 0, 0),
    "feet": (-0.1, -0.1, 1, 0, 0, 0),
    "tongue": (-0.1, -0.1, 0, 1, 1, 0),
}
_NO_IMAGERY = (REST, PAUSE, UNKNOWN, IGNORED, REJECTED)
# Even at full skill, a tenth of a rhythm is left.
_DEEPEST_WEAKENING = 0.9


@dataclass(frozen=True)
class _Rhythm:
    centre_hz: float
    half_width_hz: float
    sizes_uv: tuple[float, ...]


_MU = _Rhythm(10.5, 2.0, (14, 14, 12, 9, 9, 10))
_BETA = _Rhythm(21.0, 4.0, (8, 8, 8, 5, 5, 1))

_BACKGROUND_SOURCES = 30
_BACKGROUND_UV = 14.0
_SENSOR_UV = 1.5
_HUM_UV = 4.0
_HUM_HZ = 50
_DRIFT_UV = 40.0
_DRIFT_S = 15
_BLINK_UV = 120.0
_BLINK_S = 0.3
_BLINK_EVERY_S = 5.0
_REACTION_S = 0.25
# How far a source is felt, on a head of radius 1.
_RHYTHM_REACH = 0.33
_BACKGROUND_REACH = 0.5

_PUSH_S = 0.02
_LONGEST_PUSH_S = 0.4


class _Filter:
    """A causal filter of (samples, width) that keeps its state between calls."""

    def __init__(self, sections: Samples, width: int) -> None:
        self._sections = sections
        self._state = np.zeros((len(sections), 2, width))

    def __call__(self, samples: Samples) -> Samples:
        filtered, self._state = scipy.signal.sosfilt(self._sections, samples, axis=0, zi=self._state)
        return filtered


def _noise_filter(sections: Samples, width: int) -> _Filter:
    """Scale a filter so that white noise of variance 1 leaves it with variance 1."""
    sections[0, :3] /= np.linalg.norm(scipy.signal.sosfilt(sections, scipy.signal.unit_impulse(20_000)))
    return _Filter(sections, width)


def _pink_filter(rate_hz: float) -> _Filter:
    # Poles and zeros that alternate along the frequency axis give a 1/f spectrum.
    corners = np.exp(-2 * np.pi * np.geomspace(0.3, 100, 8) / rate_hz)
    return _noise_filter(scipy.signal.zpk2sos(corners[1::2], corners[::2], 1), _BACKGROUND_SOURCES)


def _rhythm_filter(rhythm: _Rhythm, rate_hz: float) -> _Filter:
    band_hz = (rhythm.centre_hz - rhythm.half_width_hz, rhythm.centre_hz + rhythm.half_width_hz)
    return _noise_filter(scipy.signal.butter(2, band_hz, "bandpass", fs=rate_hz, output="sos"), len(_SOURCES))


def _spread(sources: Samples, electrodes: Samples, reach: float) -> Samples:
    """Return how strongly each source shows at each electrode, as (sources, electrodes)."""
    return np.exp(-np.square(sources[:, None] - electrodes).sum(axis=2) / (2 * reach**2))


def _mix(sources: Samples, weights: Samples) -> Samples:
    # A matrix product would round differently for different numbers of rows.
    return np.einsum("ts,sc->tc", sources, weights)


def _weakening(name: str) -> Sequence[float]:
    """Return what imagining `name` does to each source. A class of the user's own always gets the same pattern."""
    if name in _NO_IMAGERY:
        return [0.0] * len(_SOURCES)
    if name in _WEAKENING:
        return _WEAKENING[name]
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    return [*rng.permutation([1.0, 0.8, 0.4, 0.0, -0.4]).tolist(), 0.0]


class SimulatedPerson:
    """Imagining a movement weakens the mu and beta rhythms over its part of the scalp.

    Parameters
    ----------
    skill : float
        How much imagery weakens the rhythms, 0 to 1.
    seed : int
        Chooses the sitting. The head is the same in all.
    channels : sequence of str
        Electrodes with 10-05 names.
    rate_hz : float

    Attributes
    ----------
    imagining : str
        Any class's name, or ``rest``. Set it to give a cue.
    sample_count : int
        How many samples have been recorded.

    Examples
    --------
    >>> person = SimulatedPerson()
    >>> person.imagining = "left_hand"
    >>> person.record(500).shape
    (500, 16)
    """

    def __init__(
        self, skill: float = DEFAULT_SKILL, seed: int = 0, channels: Sequence[str] = CHANNELS, rate_hz: float = 250.0
    ) -> None:
        if not 0 <= skill <= 1:
            raise BciError(f"The simulated person's skill must be 0 to 1, not {skill:g}.")
        self.info = SourceInfo(SIMULATED, tuple(channels), rate_hz, simulated=True)
        self.skill = skill
        self.imagining = REST
        self.sample_count = 0
        # Each use has a generator of its own, so that the order of their draws does not depend on the chunks.
        generators = np.random.default_rng(seed).spawn(5)
        self._mu_rng, self._beta_rng, self._background_rng, self._sensor_rng, self._blink_rng = generators
        self._make_head(positions(channels))
        self._pink = _pink_filter(rate_hz)
        self._mu = _rhythm_filter(_MU, rate_hz)
        self._beta = _rhythm_filter(_BETA, rate_hz)
        reaction = scipy.signal.butter(1, 1 / (2 * np.pi * _REACTION_S), fs=rate_hz, output="sos")
        self._react = _Filter(reaction, len(_SOURCES))
        self._blink_at_s = 2.0

    def _make_head(self, electrodes: Samples) -> None:
        rng = np.random.default_rng(0)
        scattered = rng.normal(size=(_BACKGROUND_SOURCES, 3))
        scattered[:, 2] = np.abs(scattered[:, 2])
        scattered /= np.linalg.norm(scattered, axis=1, keepdims=True)
        background = _spread(scattered, electrodes, _BACKGROUND_REACH)
        self._background_mix = _BACKGROUND_UV * background / np.linalg.norm(background, axis=0)
        self._rhythm_mix = _spread(positions(_SOURCES), electrodes, _RHYTHM_REACH)
        self._blink_mix = _spread(positions(["Fpz"]), electrodes, _BACKGROUND_REACH)[0]
        self._hum_mix = rng.uniform(0.3, 1, len(electrodes))
        self._drift_phases = rng.uniform(0, 7, len(electrodes))

    def record(self, count: int) -> Samples:
        """Return the next samples, as (count, channels) in microvolts. They do not depend on how they are cut up."""
        if count == 0:
            return np.empty((0, len(self.info.channels)))
        times_s = (self.sample_count + np.arange(count))[:, None] / self.info.rate_hz
        self.sample_count += count

        effort = self._react(np.tile(_weakening(self.imagining), (count, 1)))
        rhythms = self._mu(self._mu_rng.normal(size=effort.shape)) * _MU.sizes_uv
        rhythms += self._beta(self._beta_rng.normal(size=effort.shape)) * _BETA.sizes_uv
        rhythms *= 1 - _DEEPEST_WEAKENING * self.skill * effort
        background = self._pink(self._background_rng.normal(size=(count, _BACKGROUND_SOURCES)))

        samples = _mix(rhythms, self._rhythm_mix) + _mix(background, self._background_mix)
        samples += self._sensor_rng.normal(0, _SENSOR_UV, samples.shape)
        samples += _HUM_UV * np.sin(2 * np.pi * _HUM_HZ * times_s) * self._hum_mix
        samples += _DRIFT_UV * np.sin(times_s / _DRIFT_S + self._drift_phases)
        samples += _BLINK_UV * self._blinks(times_s) * self._blink_mix
        return samples

    def _blinks(self, times_s: Samples) -> Samples:
        """Return how far the eyes are closed at these times, 0 to 1."""
        closure = np.zeros_like(times_s)
        end_s = times_s[-1, 0]
        while self._blink_at_s < end_s:
            phase = (times_s - self._blink_at_s) / _BLINK_S
            closure += np.where((phase > 0) & (phase < 1), np.sin(np.pi * phase) ** 2, 0)
            if self._blink_at_s + _BLINK_S > end_s:
                break
            self._blink_at_s += 1 + self._blink_rng.exponential(_BLINK_EVERY_S - 1)
        return closure


class SimulatedSource:
    """The simulated person as a live source. They imagine whatever is marked.

    Parameters
    ----------
    person : SimulatedPerson
    speed : float
        How many times faster than life they are.
    clock, sleep : callable
        Tell the time and pass it, in seconds.
    """

    def __init__(
        self,
        person: SimulatedPerson,
        speed: float = 1.0,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.person = person
        self.info = person.info
        self._samples_per_s = speed * person.info.rate_hz
        self._clock = clock
        self._sleep = sleep
        self._started_s = clock() - person.sample_count / self._samples_per_s
        self._markers: list[Marker] = []

    def mark(self, text: str, clock_s: float) -> None:
        """Put a marker on the next sample. Unless it is one of the program's notes, it is a cue."""
        self._markers.append(Marker(self.person.sample_count, text))
        if NOTE_PREFIX not in text:
            self.person.imagining = text

    def read(self, timeout_s: float) -> Chunk | None:
        """Return the samples that have fallen due, if any."""
        self._sleep(min(timeout_s, _PUSH_S))
        due = int((self._clock() - self._started_s) * self._samples_per_s) - self.person.sample_count
        if due <= 0:
            return None
        count = min(due, round(self.info.rate_hz * _LONGEST_PUSH_S))
        # A person does not catch up, so their samples are never old.
        self._started_s += (due - count) / self._samples_per_s
        markers = tuple(self._markers)
        self._markers.clear()
        return Chunk(self.person.record(count), markers)

    def health(self) -> Health:
        """Return a sound state, in which a whole push is fresh."""
        return Health(cadence_s=_LONGEST_PUSH_S / 4)

    def close(self) -> None:
        """Do nothing, as nothing is held."""
