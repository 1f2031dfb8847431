"""What markers mean: class names, Graz and OpenViBE codes, PhysioNet's T0 to T2, and the user's own map."""

import re
from collections.abc import Iterable, Mapping

from bci_app.errors import BciError

CLASSES = ("left_hand", "right_hand", "both_hands", "feet", "tongue")
REST, UNKNOWN, REJECTED, IGNORED = "rest", "unknown", "rejected", "ignored"
PAUSE = "pause"  # the person may be doing anything: neither imagery nor rest
IMAGERY_S = 4.0
NOTE_PREFIX = "bci-app:"  # what the program notes in its own recordings

Events = Mapping[str, str]

_NAMES = {name: name for name in (*CLASSES, REST)} | {
    "left": "left_hand",
    "right": "right_hand",
    "hands": "both_hands",
    "foot": "feet",
    "both_feet": "feet",
}
_CODES = {
    "769": "left_hand",
    "770": "right_hand",
    "771": "feet",
    "772": "tongue",
    "783": UNKNOWN,
    "800": REST,
    "1023": REJECTED,
    "t0": REST,
    "end_of_trial": REST,
    UNKNOWN: UNKNOWN,
    PAUSE: PAUSE,
}
_HOUSEKEEPING = "276 277 768 781 785 786 1010 1072 1077 1078 1079 1081 32766 32769 32770 32775 32776 33282"
_BUILT_IN = _NAMES | _CODES | dict.fromkeys(_HOUSEKEEPING.split(), IGNORED)


def _key(text: object) -> str:
    """Spell a marker one way: ``Stimulus/S  1``, ``1.0`` and ``1`` agree, as do ``Left Hand`` and ``left_hand``."""
    key = re.sub(
        r"^(stimulus/s\s*(?=\d)|stimulus/|comment/|s\s+(?=\d)|ovtk_gdf_)", "", str(text).strip().rstrip(".").lower()
    )
    return re.sub(r"(?<=\w)[\s-]+", "_", re.sub(r"^(-?\d+)[.,]0*$", r"\1", key))


def class_name(text: str, *, allow_rest: bool = False) -> str:
    name = _NAMES.get(_key(text))
    if name is None or (name == REST and not allow_rest):
        raise BciError(f"'{text}' is not a class; choose from {', '.join(CLASSES + (REST,) * allow_rest)}.")
    return name


def canonical_class(text: str) -> str:
    """Return a movement's name for any of its spellings, or a user's own class name without its outer spaces."""
    name = _NAMES.get(_key(text), str(text).strip())
    if _key(name) in (REST, UNKNOWN, REJECTED, IGNORED, PAUSE, "stopped", "intent", "") or not name.isprintable():
        raise BciError(f"'{text}' cannot name a class; use a movement, such as left_hand, or a name of your own.")
    return name


def ordered_classes(names: Iterable[str]) -> tuple[str, ...]:
    wanted = {class_name(name) for name in names}
    return tuple(name for name in CLASSES if name in wanted)


def spoken(name: str) -> str:
    return name.replace("_", " ")


def parse_pairs(text: str, example: str) -> dict[str, str]:
    """Read ``a=b,c=d``. A name may itself hold commas."""
    pair = r"([^=]+)=\s*([^,;=\s][^,;=]*)(?:[,;]\s*|$)"
    if not re.fullmatch(f"(?:{pair})+", text.strip()):
        raise BciError(f"'{text}' is not a list of pairs such as {example}.")
    return {name.strip(): value.strip() for name, value in re.findall(pair, text.strip())}


def _physionet_meanings(names: Iterable[str]) -> dict[str, str]:
    runs = {int(found[1]) for name in names if (found := re.search(r"S\d{3}R(\d\d)", name, re.IGNORECASE))}
    if runs and runs <= {1, 2, 3, 4, 7, 8, 11, 12}:
        return {"t1": "left_hand", "t2": "right_hand"}
    if runs and runs <= {1, 2, 5, 6, 9, 10, 13, 14}:
        return {"t1": "both_hands", "t2": "feet"}
    return {}


class MarkerMeanings:
    """Looks markers up. `names` are the files or stream that they come from, for PhysioNet's run number."""

    def __init__(self, events: Events | None = None, names: Iterable[str] = ()) -> None:
        own = {_key(marker): class_name(name, allow_rest=True) for marker, name in (events or {}).items()}
        self._meanings = _BUILT_IN | _physionet_meanings(names) | own

    def __call__(self, marker: str) -> str | None:
        return IGNORED if NOTE_PREFIX in marker else self._meanings.get(_key(marker))

    def cue(self, marker: str) -> str | None:
        """The marker's meaning, if it starts imagery, rest or a pause."""
        meaning = self(marker)
        return meaning if meaning in (*CLASSES, REST, PAUSE) else None


def events_advice(unknown: Iterable[str]) -> str:
    """The end of a sentence that lists unknown markers, with the line that would map them."""
    markers = list(dict.fromkeys(unknown))
    if not markers:
        return ""
    listed = ", ".join(f"'{marker}'" for marker in markers[:20]) + (" and more" if len(markers) > 20 else "")
    line = ",".join(f"{marker}={name}" for marker, name in zip(markers, CLASSES[:2], strict=False))
    line = line if re.fullmatch(r"[\w=,./-]+", line) else "'" + line.replace("'", "'\\''") + "'"
    return f"; to use the markers {listed}, say what they mean, as in --events {line}"
