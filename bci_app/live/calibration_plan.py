"""What a live calibration is to do."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from bci_app.calibration.from_recordings import Base
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.profiles.unfinished import Unfinished
from bci_app.calibration.thresholds import DEFAULT_FALSE_PER_MINUTE
from bci_app.errors import CalibrationError

DEFAULT_CLASSES = ("left_hand", "right_hand")
SEARCH_CLASSES = ("left_hand", "right_hand", "feet")


@dataclass(frozen=True)
class Plan:
    """The settings of a `LiveCalibration`.

    Attributes
    ----------
    classes : tuple of str
        With none: the profile's when adding, every movement that is cued when following markers,
        `SEARCH_CLASSES` in a search, or else the hands.
    trial_count : int or None
        The imagery trials. With None, it stops by itself once accuracy is reliably good.
    follow_markers : bool
        Whether the cues are the stream's markers. If not, those markers are never read as cues.
    events : dict
        What the stream's markers mean.
    adding : bool
        Whether to start from one of the user's profiles.
    add_to : Path or None
        Which one, if not the current one.
    resuming : bool
        Whether to continue the user's interrupted calibration.
    search : bool
        Whether to try several movements, and keep the pair or the switch that works best. It gives its own cues.
    publish_cues : bool
    base : BaseModel, path or None
        As for `calibrate`.
    seed : int or None
    false_per_minute : float
    own_paradigm : Paradigm or None
        A researcher's own cues, timing, blocks and feedback. It gives the classes unless `classes` does.
    """

    classes: tuple[str, ...] = ()
    trial_count: int | None = None
    follow_markers: bool = False
    events: dict[str, str] = field(default_factory=dict)
    adding: bool = False
    add_to: Path | None = None
    resuming: bool = False
    search: bool = False
    publish_cues: bool = False
    base: Base = None
    seed: int | None = None
    false_per_minute: float = DEFAULT_FALSE_PER_MINUTE
    own_paradigm: Paradigm | None = None

    def __post_init__(self) -> None:
        if self.search and (self.adding or self.follow_markers):
            raise CalibrationError("A search starts afresh and gives its own cues.")
        if self.own_paradigm and (self.adding or self.search):
            raise CalibrationError("A paradigm file starts a new profile, so it cannot go with adding or a search.")
        if self.trial_count is not None and self.trial_count < 1:
            raise CalibrationError(f"A live calibration needs one trial or more, not {self.trial_count}.")

    def paradigm(self, added_to: Profile | None) -> Paradigm:
        """Return what to cue. It has no classes if the stream's cues are to bring them."""
        if added_to:
            return added_to.paradigm.with_classes(self.classes)
        if own := self.own_paradigm:
            return own.only(self.classes).with_classes(self.classes) if self.classes else own
        if self.search:
            return Paradigm.of(self.classes or SEARCH_CLASSES)
        return Paradigm.of(self.classes or (() if self.follow_markers else DEFAULT_CLASSES))

    def resumed(self, store: UserStore) -> Plan:
        """Return the plan that continues the user's interrupted calibration."""
        if (earlier := store.unfinished()) is None:
            raise CalibrationError(f"'{store.user}' has no interrupted calibration to continue.")
        return replace(
            self,
            classes=tuple(earlier.classes),
            follow_markers=self.follow_markers and not earlier.search,
            adding=earlier.adding,
            add_to=store.path_of(earlier.add_to) if earlier.add_to else None,
            search=earlier.search,
            own_paradigm=Paradigm.from_json(earlier.paradigm) if earlier.paradigm else None,
        )

    def as_unfinished(self, paradigm: Paradigm) -> Unfinished:
        """Return what `resumed` will need, as yet without recordings."""
        add_to = self.add_to.stem if self.add_to else None
        own = self.own_paradigm.as_json() if self.own_paradigm else None
        return Unfinished(list(paradigm.classes), [], self.adding, add_to, self.search, own)
