"""What markers mean: movements' names, Graz and OpenViBE codes, PhysioNet's T0 to T2, and the user's own map."""

import re
import shlex
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from bci_app.errors import BciError

# The movements that markers can name without being declared.
MOVEMENTS = ("left_hand", "right_hand", "both_hands", "feet", "tongue")
REST = "rest"
# The person may be doing anything: neither imagery nor rest.
PAUSE = "pause"
# A cue for imagery that does not say which, as in 2a's evaluation files.
UNKNOWN = "unknown"
# The next trial holds an artefact, according to the recording's authors.
REJECTED = "rejected"
# A marker that is understood and is no cue.
IGNORED = "ignored"
# Starts what the program notes in its own recordings.
NOTE_PREFIX = "bci-app:"


Events = Mapping[str, str]

# Spellings are compared as lower-case letters and digits alone.
_SPELLINGS = {
    "left_hand": "left(hand|fist)?|handleft",
    "right_hand": "right(hand|fist)?|handright",
    "both_hands": "(both)?(hands|fists)|bothhand",
    "feet": "(both)?(feet|foot)",
    "tongue": "tongue",
    REST: "rest|resting|idle",
}
# Words that people put before or after a movement's name, as in MI_left.
_PADDING = "(mi|motor|imagery|imagine|imagined|imag|cue|class|task|trial|start|onset)*"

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
    "trial_ends": REST,
    UNKNOWN: UNKNOWN,
    PAUSE: PAUSE,
}
# What Graz, OpenViBE and BCI Essentials mark around the cues, as codes and as names.
_HOUSEKEEPING = re.compile(
    r"276|277|768|781|785|786|897|898|1010|1072|107[789]|1081|32766|32769|3277[0-6]|3328[12]"
    r"|start_of_trial|cross_on_screen|feedback_(continuous|discrete)|beep|end_of_session|trial_started|ping"
    r"|ovtk_stimulationid_(?!label|number).*"
)
# These words have a meaning of their own in markers and outputs.
_RESERVED = (REST, UNKNOWN, REJECTED, IGNORED, "ignore", PAUSE, "stopped", "intent", "")
_MOST_LISTED = 20
# A file repeats a few markers thousands of times.
_REMEMBERED_MARKERS = 4096


def marker_key(text: object) -> str:
    """Spell a marker one way: ``Stimulus/S  1``, ``1.0`` and ``1`` agree, as do ``Left Hand`` and ``left_hand``."""
    return _key(str(text))


@lru_cache(_REMEMBERED_MARKERS)
def _key(text: str) -> str:
    # macOS stores an accent as a character of its own.
    key = unicodedata.normalize("NFC", text).strip().rstrip(".").lower()
    key = re.sub(r"^(stimulus/s\s*(?=\d)|stimulus/|comment/|s\s+(?=\d)|ovtk_gdf_)", "", key)
    key = re.sub(r"^(-?\d+)[.,]0*$", r"\1", key)
    return re.sub(r"(?<=\w)[\s-]+", "_", key)


@lru_cache(_REMEMBERED_MARKERS)
def _built_in_name(text: str) -> str | None:
    """Return the movement, or rest, that this text spells."""
    letters = re.sub(r"[\W_]+", "", marker_key(text))
    for name, spelling in _SPELLINGS.items():
        if re.fullmatch(f"{_PADDING}({spelling}){_PADDING}", letters):
            return name
    return None


def class_name(text: str, classes: Iterable[str] = (), *, allow_rest: bool = False) -> str:
    """Return the class that a user means.

    Parameters
    ----------
    text : str
        A movement in any spelling, or one of `classes` in any letter case.
    classes : iterable of str
        The declared classes. Any other name is taken for a typing mistake.
    allow_rest : bool
        Whether ``rest`` is an answer too.

    Raises
    ------
    BciError
        If the text names neither a movement nor a declared class.
    """
    choices = list(dict.fromkeys([*MOVEMENTS, *classes]))
    if allow_rest:
        choices.append(REST)
    wanted = marker_key(_built_in_name(str(text)) or text)
    for name in choices:
        if marker_key(name) == wanted:
            return name
    raise BciError(f"'{text}' is not a class; choose from {', '.join(choices)}, or declare your own with --classes.")


def canonical_class(text: str) -> str:
    """Return a movement's name for any of its spellings, or a user's own class name without its outer spaces."""
    if not isinstance(text, str):
        raise BciError(f"Expected the name of a class, such as 'left_hand', got {text!r:.60}.")
    name = _built_in_name(text) or text.strip()
    if marker_key(name) in _RESERVED or not name.isprintable():
        raise BciError(f"'{text}' cannot name a class; use a movement, such as left_hand, or a name of your own.")
    return name


def parse_classes(names: str | Iterable[str]) -> tuple[str, ...]:
    """Return declared classes, each once: the movements in their fixed order, then the user's own as given.

    Parameters
    ----------
    names : str or iterable of str
        A string holds names between commas or semicolons.

    Examples
    --------
    >>> parse_classes("singing, Right, LeftHand")
    ('left_hand', 'right_hand', 'singing')
    """
    if isinstance(names, str):
        names = [name for name in re.split("[,;]", names) if name.strip()]
    if not isinstance(names, Iterable):
        raise BciError(f"Expected classes as a list of names, such as ['left_hand', 'feet'], got {names!r:.60}.")
    by_key: dict[str, str] = {}
    for name in map(canonical_class, names):
        by_key.setdefault(marker_key(name), name)
    movements = [name for name in MOVEMENTS if name in by_key]
    own = [name for name in by_key.values() if name not in MOVEMENTS]
    return (*movements, *own)


def class_in_words(name: str) -> str:
    """Return a class's name as it stands inside a sentence, such as ``left hand``."""
    return name.replace("_", " ")


def parse_pairs(text: str, example: str) -> dict[str, str]:
    """Read ``a=b,c=d``. A name may itself hold commas. `example` is shown if the text is no such list."""
    pair = r"([^=]+)=\s*([^,;=\s][^,;=]*)(?:[,;]\s*|$)"
    if not re.fullmatch(f"(?:{pair})+", text.strip()):
        raise BciError(f"'{text}' is not a list of pairs such as {example}.")
    return {name.strip(): value.strip() for name, value in re.findall(pair, text.strip())}


def _physionet_meanings(names: Iterable[str]) -> dict[str, str]:
    """In PhysioNet's files, the run number decides what T1 and T2 mean."""
    runs = {int(found[1]) for name in names if (found := re.search(r"S\d{3}R(\d\d)", name, re.IGNORECASE))}
    if runs and runs <= {1, 2, 3, 4, 7, 8, 11, 12}:
        return {"t1": "left_hand", "t2": "right_hand"}
    if runs and runs <= {1, 2, 5, 6, 9, 10, 13, 14}:
        return {"t1": "both_hands", "t2": "feet"}
    return {}


class MarkerMeanings:
    """Looks up what a marker means.

    Parameters
    ----------
    events : mapping, optional
        The user's map from a marker to a class, ``rest``, ``pause`` or ``ignore``. It wins over all else.
    names : iterable of str
        The files or the stream that the markers come from, for PhysioNet's run number.
    classes : iterable of str
        The declared classes. Movements need no declaring.

    Attributes
    ----------
    classes : tuple of str
        Every class that a marker can mean: the movements, then the user's own.

    Examples
    --------
    >>> meaning = MarkerMeanings({"1": "singing"}, classes=["singing"])
    >>> meaning("Stimulus/S  1"), meaning("MI_left"), meaning("7")
    ('singing', 'left_hand', None)
    """

    def __init__(self, events: Events | None = None, names: Iterable[str] = (), classes: Iterable[str] = ()) -> None:
        if not isinstance(events, Mapping | None):
            raise BciError(f"Expected events as a dictionary such as {{'T1': 'left_hand'}}, got {events!r:.60}.")
        self.classes = parse_classes([*MOVEMENTS, *parse_classes(classes)])
        self._mapped = {marker_key(marker): self._target(name) for marker, name in (events or {}).items()}
        declared = {marker_key(name): name for name in self.classes}
        self._meanings = _CODES | _physionet_meanings(names) | declared | self._mapped

    def __call__(self, marker: str) -> str | None:
        """Return a class, `REST`, `PAUSE`, `UNKNOWN`, `REJECTED` or `IGNORED`, or None if nobody has said."""
        if NOTE_PREFIX in marker:
            return IGNORED
        key = marker_key(marker)
        if key in self._meanings:
            return self._meanings[key]
        return IGNORED if _HOUSEKEEPING.fullmatch(key) else _built_in_name(marker)

    def cue(self, marker: str) -> str | None:
        """Return the marker's meaning if it starts a class, rest or a pause."""
        meaning = self(marker)
        return meaning if meaning in (*self.classes, REST, PAUSE) else None

    def is_imagery(self, label: str | None) -> bool:
        """Return whether a meaning starts imagery, of a known class or not."""
        return label == UNKNOWN or label in self.classes

    def is_cue(self, label: str | None) -> bool:
        """Return whether a meaning starts imagery, rest or a pause."""
        return label in (REST, PAUSE) or self.is_imagery(label)

    def maps(self, marker: str) -> bool:
        """Return whether the user's own map names this marker."""
        return marker_key(marker) in self._mapped

    def _target(self, name: str) -> str:
        if marker_key(name) in ("ignore", IGNORED):
            return IGNORED
        if marker_key(name) == PAUSE:
            return PAUSE
        return class_name(name, self.classes, allow_rest=True)


def events_advice(unknown: Iterable[str], cued: Collection[str] = ()) -> str:
    """Return the end of a sentence that lists unexplained markers and shows how to map them.

    Parameters
    ----------
    unknown : iterable of str
        The markers. With none, the advice is empty.
    cued : collection of str
        The classes that have cues already, and so are not proposed.
    """
    markers = list(dict.fromkeys(unknown))
    if not markers:
        return ""
    listed = ", ".join(f"'{marker}'" for marker in markers[:_MOST_LISTED])
    if len(markers) > _MOST_LISTED:
        listed += " and more"
    hands = MOVEMENTS[:2]
    if any(hand in cued for hand in hands):
        line = "MARKER=CLASS"
    else:
        pair = _likely_pair(markers) or ["MARKER", "OTHER"]
        line = ",".join(f"{marker}={hand}" for marker, hand in zip(pair, hands, strict=True))
    return f"; to use the markers {listed}, say what they mean, as in --events {shlex.quote(line)}"


def _likely_pair(markers: list[str]) -> list[str] | None:
    """Return the only two markers that differ just in their digits, or in the words left and right."""
    families = defaultdict(list)
    for marker in markers:
        families[re.sub(r"\d+|left|right", "#", marker_key(marker))].append(marker)
    alike = [family for family in families.values() if len(family) > 1]
    if len(alike) != 1 or len(alike[0]) != 2:
        return None
    return sorted(alike[0], key=lambda marker: ("right" in marker.lower(), len(marker), marker))
