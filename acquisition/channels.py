"""Channel labels as amplifiers write them, turned into standard names and positions."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import mne
import numpy as np

from bci_app.acquisition.chunks import Samples
from bci_app.errors import ChannelError

PRESETS = {
    name: tuple(channels.split())
    for name, channels in {
        "unicorn": "Fz C3 Cz C4 Pz PO7 Oz PO8",
        "cyton": "Fp1 Fp2 C3 C4 P7 P8 O1 O2",
        "cyton-daisy": "Fp1 Fp2 C3 C4 P7 P8 O1 O2 F7 F8 F3 F4 T7 T8 P3 P4",
        "motor-8": "FC3 FC4 C3 Cz C4 CP3 CP4 Pz",
        "motor-3": "C3 Cz C4",
        "graz-2a": "Fz FC3 FC1 FCz FC2 FC4 C5 C3 C1 Cz C2 C4 C6 CP3 CP1 CPz CP2 CP4 P1 Pz P2 POz",
    }.items()
}
SKIP = "-"
_OLD_NAMES = {"t3": "T7", "t4": "T8", "t5": "P7", "t6": "P8"}
_AUXILIARY = re.compile(
    r"eog|ecg|ekg|emg|^(aux|ex\d|exg\d|acc|gyro|mag|trig|sti|status|marker|event|time|counter|sample|batt|valid"
    r"|interpolated|hardware|resp|gsr|temp|ppg|analog|digital|other|not used|misc|bio|ref$|gnd$)| aux$",
    re.IGNORECASE,
)
_MOTOR_REACH = 0.45  # on the unit sphere: the neighbours of C3, Cz and C4 in the 10-10 system


@cache
def _positions() -> dict[str, Samples]:
    places = mne.channels.make_standard_montage("spherical_1005").get_positions()["ch_pos"]
    return {name: place / np.linalg.norm(place) for name, place in places.items()}


@cache
def _spellings() -> dict[str, str]:
    return {name.lower(): name for name in _positions()} | _OLD_NAMES


def standard_name(label: str) -> str | None:
    """Return the 10-05 name for labels such as ``C3..``, ``EEG C3-CPz`` or ``T3``."""
    found = re.match(r"(?:eeg[\s:_.-]*)?([a-z]+\d*h?)(?:[\s._:(/-].*)?$", label.strip().lower())
    return _spellings().get(found[1]) if found else None


def positions(names: Sequence[str]) -> Samples:
    """Return (channels, 3) points on the unit sphere: right, front, up. Unknown names give NaN."""
    return np.array([_positions().get(name, np.full(3, np.nan)) for name in names]).reshape(-1, 3)


def have_positions(names: Sequence[str]) -> bool:
    return bool(np.isfinite(positions(names)).all())


def scalp_positions(names: Sequence[str]) -> Samples:
    """Return (channels, 2) points for a head seen from above, inside the unit circle."""
    x, y, z = positions(names).T
    radius, angle = np.arccos(np.clip(z, -1, 1)) / (np.pi / 2), np.arctan2(y, x)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def over_motor_cortex(names: Sequence[str]) -> list[bool]:
    distances = np.linalg.norm(positions(names)[:, None] - positions(PRESETS["motor-3"]), axis=2)
    return [bool(near) for near in distances.min(axis=1) < _MOTOR_REACH]


def placement_advice(names: Sequence[str]) -> str | None:
    """Say what these channels mean for a calibration, if anything."""
    if not have_positions(names):
        return "The channels have no known positions, so calibration starts from scratch and needs more trials."
    if not any(over_motor_cortex(names)):
        return "No electrode lies over motor cortex (near C3, Cz or C4), so imagined movement will hardly show."
    return None


def mirror_order(names: Sequence[str]) -> list[int] | None:
    """Return each channel's twin across the midline, or None if one has no twin."""
    places = positions(names)
    distances = np.linalg.norm(places[:, None] * [-1, 1, 1] - places, axis=2)
    return distances.argmin(axis=1).tolist() if (distances.min(axis=1) < 1e-3).all() else None


def parse_names(text: str | Sequence[str]) -> tuple[str, ...]:
    """Read a preset's name, or channel names between commas, semicolons or spaces."""
    if not isinstance(text, str):
        return tuple(text)
    parts = re.split(r"[,;\t\n]" if re.search(r"[,;\t\n]", text.strip()) else r"\s", text)
    return PRESETS.get(text.strip().lower()) or tuple(part.strip() for part in parts if part.strip())


def eeg_channels(
    labels: Sequence[str], kinds: Sequence[str] = (), given: Sequence[str] | None = None
) -> dict[int, str]:
    """Return the column and name of each EEG channel. `given` names the columns in order."""
    if given is not None:
        if len(given) > len(labels):
            raise ChannelError(f"{len(given)} channel names were given, but the signal has {len(labels)} channels.")
        names = {i: standard_name(name) or name for i, name in enumerate(given) if name != SKIP}
        if twice := [name for name, count in Counter(names.values()).items() if count > 1]:
            raise ChannelError(f"The channel name {twice[0]} was given twice.")
        return names

    kinds = kinds or [""] * len(labels)
    names = {
        i: label.strip() or f"Channel {i + 1}"
        for i, (label, kind) in enumerate(zip(labels, kinds, strict=True))
        if not (_AUXILIARY.search(label.strip()) or _AUXILIARY.search(kind))
    }
    standard = {i: name for i, label in names.items() if (name := standard_name(label))}
    graz = PRESETS["graz-2a"]
    if len(labels) in (22, 25) and standard == {i: graz[i] for i in (0, 7, 9, 11, 19)}:
        return dict(enumerate(graz))  # 2a's GDF files name only these five
    lettered_banks = {"A3", "B1"} <= set(labels)  # BioSemi's C3 is the third pin of bank C
    if len(standard) >= min(2, len(names)) and not lettered_banks:
        names = standard
    elif lettered_banks:
        names = {i: f"Pin {name}" for i, name in names.items()}
    counts = Counter(names.values())
    return {i: name if counts[name] == 1 else f"{name} #{i + 1}" for i, name in names.items()}


def columns_of(wanted: Sequence[str], available: Sequence[str], source: str) -> list[int]:
    """Return where each wanted channel is, whatever the order."""
    if missing := [name for name in wanted if name not in available]:
        listed = ", ".join(missing[:8]) + (f" and {len(missing) - 8} more" if len(missing) > 8 else "")
        advice = "use the same headset or calibrate again" if have_positions(available) else "name them with --channels"
        raise ChannelError(f"{source} lacks the channels {listed}; {advice}.")
    return [available.index(name) for name in wanted]
