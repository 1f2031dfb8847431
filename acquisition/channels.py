"""Channel labels as amplifiers write them, turned into standard names and positions."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import mne
import numpy as np

from bci_app.acquisition.chunks import Samples
from bci_app.errors import ChannelError

_PRESET_NAMES = {
    "unicorn": "Fz C3 Cz C4 Pz PO7 Oz PO8",
    "cyton": "Fp1 Fp2 C3 C4 P7 P8 O1 O2",
    "cyton-daisy": "Fp1 Fp2 C3 C4 P7 P8 O1 O2 F7 F8 F3 F4 T7 T8 P3 P4",
    "motor-8": "FC3 FC4 C3 Cz C4 CP3 CP4 Pz",
    "motor-3": "C3 Cz C4",
    "graz-2a": "Fz FC3 FC1 FCz FC2 FC4 C5 C3 C1 Cz C2 C4 C6 CP3 CP1 CPz CP2 CP4 P1 Pz P2 POz",
}
PRESETS = {preset: tuple(names.split()) for preset, names in _PRESET_NAMES.items()}
# Stands in a list of names for a column to leave out.
SKIP = "-"

# A preset's name, names between commas, or a list of names.
Names = str | Sequence[str]

_OLD_NAMES = {"t3": "T7", "t4": "T8", "t5": "P7", "t6": "P8"}
# Columns that count or mark samples, and never hold a signal.
_BOOKKEEPING = re.compile(
    r"^(eeg[\s._:-]*)?(trig|trg|sti|status|marker|event|time|unix|counter|count$|sample|packet|package|index$|epoch"
    r"|interpolated|patient|subject|participant|session|run$|id$)|time.?stamp",
    re.IGNORECASE,
)
# Signals other than EEG.
_AUXILIARY = re.compile(
    r"eog|ecg|ekg|emg|quality|imped|[._ ]cq$| aux$|^(aux|ex\d|exg\d|acc|gyro|mag|batt|valid|hardware|resp|gsr"
    r"|temp|ppg|analog|digital|other|not used|misc|bio|ref$|gnd$)",
    re.IGNORECASE,
)
# On the unit sphere, this reaches the neighbours of C3, Cz and C4 in the 10-10 system.
_MOTOR_REACH = 0.45
# The columns of Fz, C3, Cz, C4 and Pz, which are all that 2a's GDF files name.
_NAMED_IN_2A = (0, 7, 9, 11, 19)
_MOST_LISTED = 8


@cache
def _positions() -> dict[str, Samples]:
    places = mne.channels.make_standard_montage("spherical_1005").get_positions()["ch_pos"]
    return {name: place / np.linalg.norm(place) for name, place in places.items()}


@cache
def _spellings() -> dict[str, str]:
    return {name.lower(): name for name in _positions()} | _OLD_NAMES


def standard_name(label: str) -> str | None:
    """Return the 10-05 name for labels such as ``C3..``, ``EEG C3-CPz``, ``RAW_TP9`` or ``T3``, or else None."""
    found = re.match(r"(?:(?:eeg|raw)[\s:_.-]*)?([a-z]+\d*h?)(?:[\s._:(/\[-].*)?$", label.strip().lower())
    return _spellings().get(found[1]) if found else None


def is_bookkeeping(label: str) -> bool:
    """Return whether a label or type is that of a counter, a time, an epoch number or a trigger."""
    return bool(_BOOKKEEPING.search(label.strip()))


def positions(names: Sequence[str]) -> Samples:
    """Return (channels, 3) points on the unit sphere: right, front, up. Unknown names give NaN."""
    return np.array([_positions().get(name, np.full(3, np.nan)) for name in names]).reshape(-1, 3)


def have_positions(names: Sequence[str]) -> bool:
    """Return whether every one of these is a standard electrode name."""
    return bool(np.isfinite(positions(names)).all())


def scalp_positions(names: Sequence[str]) -> Samples:
    """Return (channels, 2) points for a head seen from above, inside the unit circle."""
    right, front, up = positions(names).T
    radius = np.arccos(np.clip(up, -1, 1)) / (np.pi / 2)
    angle = np.arctan2(front, right)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def over_motor_cortex(names: Sequence[str]) -> list[bool]:
    """Return, for each channel, whether it lies at or next to C3, Cz or C4."""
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


def parse_names(names: Names) -> tuple[str, ...]:
    """Return the channel names that a user gave.

    Parameters
    ----------
    names : str or sequence of str
        A preset's name, names between commas, semicolons or spaces, or a list of names.

    Examples
    --------
    >>> parse_names("motor-3") == parse_names("C3, Cz, C4") == parse_names(["C3", "Cz", "C4"])
    True
    """
    if isinstance(names, str):
        text = names.strip()
        separator = r"[,;\t\n]" if re.search(r"[,;\t\n]", text) else r"\s"
        return PRESETS.get(text.lower()) or tuple(part.strip() for part in re.split(separator, text) if part.strip())
    listed = list(names) if isinstance(names, Iterable) else [names]
    if not all(isinstance(name, str) for name in listed):
        raise ChannelError(f"Expected channels as names, such as ['C3', 'Cz', 'C4'], or a preset, got {names!r:.60}.")
    return tuple(name.strip() for name in listed)


def eeg_channels(
    labels: Sequence[str],
    kinds: Sequence[str] = (),
    given: Names | None = None,
    *,
    rename: Names | None = None,
    source: str = "The signal",
) -> dict[int, str]:
    """Decide which columns of a file or stream are EEG, and what each is called.

    Parameters
    ----------
    labels : sequence of str
        Each column's own label, which may be empty.
    kinds : sequence of str, optional
        Each column's own type, such as ``EEG`` or ``stim``.
    given : str or sequence of str, optional
        The user's ``channels``. They select among labelled columns, and name unlabelled ones in order.
        ``-`` skips a column, and a counter or time column is passed over with or without one.
    rename : str or sequence of str, optional
        The user's ``rename_channels``. They name the columns in order whatever their labels, and `given` then selects.
    source : str
        What to call the file or stream in an error.

    Returns
    -------
    dict
        The name of each EEG column, by its position.

    Examples
    --------
    >>> eeg_channels(["FC5", "c3", "C4.."], given="C3,C4")
    {1: 'C3', 2: 'C4'}
    >>> eeg_channels(["", "", ""], given="-,C3,C4")
    {1: 'C3', 2: 'C4'}
    """
    kinds = kinds or [""] * len(labels)
    own = _own_names(labels, kinds) if rename is None else _name_in_order(labels, parse_names(rename), source)
    if given is None:
        return own

    names = parse_names(given)
    wanted = _standardised(name for name in names if name != SKIP)
    column_of = {name: column for column, name in own.items()}
    if all(name in column_of for name in wanted):
        return {column_of[name]: name for name in wanted}

    labelled = {column: name for column, name in own.items() if have_positions([name])}
    if not labelled and rename is None:
        return _name_in_order(labels, names, source)
    if rename is None and len(names) <= len(labels):
        # Where only some columns are labelled, names that agree with those labels can fill in the others.
        named = _name_in_order(labels, names, source)
        fills_in = all(labelled.get(column, name) == name for column, name in named.items())
        if fills_in and all(named.get(column_of[name]) == name for name in wanted if name in column_of):
            return named
    missing = [name for name in wanted if name not in column_of]
    raise ChannelError(
        f"{source} has no channel {_listed(missing)}: its channels are labelled {_listed(list(column_of))}; "
        "choose among those, or override wrong labels with --rename-channels."
    )


def _own_names(labels: Sequence[str], kinds: Sequence[str]) -> dict[int, str]:
    """Return the EEG columns as the source itself describes them."""
    names = {
        column: label.strip() or f"Channel {column + 1}"
        for column, (label, kind) in enumerate(zip(labels, kinds, strict=True))
        if not any(is_bookkeeping(text) or _AUXILIARY.search(text.strip()) for text in (label, kind))
    }
    standard = {column: name for column, label in names.items() if (name := standard_name(label))}
    graz = PRESETS["graz-2a"]
    if len(labels) in (22, 25) and standard == {column: graz[column] for column in _NAMED_IN_2A}:
        return dict(enumerate(graz))
    if {"A3", "B1"} <= set(labels):
        # BioSemi's C3 is the third pin of bank C, not the electrode over motor cortex.
        names = {column: f"Pin {name}" for column, name in names.items()}
    elif len(standard) >= min(2, len(names)):
        names = standard
    counts = Counter(names.values())
    return {column: name if counts[name] == 1 else f"{name} #{column + 1}" for column, name in names.items()}


def _name_in_order(labels: Sequence[str], names: Sequence[str], source: str) -> dict[int, str]:
    waiting = list(names)
    columns = []
    for column, label in enumerate(labels):
        if waiting and waiting[0] == SKIP:
            waiting.pop(0)
        elif waiting and not is_bookkeeping(label):
            waiting.pop(0)
            columns.append(column)
    if waiting:
        room = len(names) - len(waiting)
        raise ChannelError(f"{source} has {room} channels, but {len(names)} channel names were given.")
    return dict(zip(columns, _standardised(name for name in names if name != SKIP), strict=True))


def _standardised(given: Iterable[str]) -> list[str]:
    names = [standard_name(name) or name for name in given]
    if not names or not all(names):
        raise ChannelError("A channel name is missing; give names such as C3,Cz,C4, with - for a column to skip.")
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise ChannelError(f"The channel name {twice[0]} was given twice.")
    return names


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more


def columns_of(wanted: Sequence[str], available: Sequence[str], source: str) -> list[int]:
    """Return where each wanted channel is among those available. `source` names their owner in an error."""
    if missing := [name for name in wanted if name not in available]:
        advice = "use the same headset or calibrate again" if have_positions(available) else "name them with --channels"
        raise ChannelError(f"{source} lacks the channels {_listed(missing)}; {advice}.")
    return [available.index(name) for name in wanted]
