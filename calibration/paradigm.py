"""What a person is asked to imagine, how each class is shown, and for how long."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from bci_app.acquisition.markers import REST, canonical_class
from bci_app.errors import CalibrationError


@dataclass(frozen=True)
class Task:
    """One class, and how it is shown.

    Attributes
    ----------
    name : str
        The class's name in markers, results and outputs, such as ``left_hand``.
    instruction : str
        What to do while it is cued.
    symbol : str
        One character that stands for it in text.
    marker : str
        The same shape as a Matplotlib marker.
    colour : str
        As ``#RRGGBB``.
    direction : tuple of float
        Where it steers, as (right, up).
    key : str
        The key that it presses unless the user chooses another.
    mirror : str or None
        The class that it becomes when left and right are swapped, if that is known.
    text : str
        The cue's large line, if that is not the title.
    picture : str
        A WebP image in Base64, which the window's cue shows in place of the shape. Empty for none.
    """

    name: str
    instruction: str
    symbol: str
    marker: str
    colour: str
    direction: tuple[float, float]
    key: str
    mirror: str | None = None
    text: str = ""
    picture: str = field(default="", repr=False)

    @property
    def title(self) -> str:
        """The name as a heading, such as ``Left hand``."""
        return self.name.replace("_", " ").capitalize()


_SQUEEZE = "Feel it squeezing a ball, again and again."
_SQUEEZE_BOTH = "Feel both squeezing a ball, again and again."

# The colours are Okabe and Ito's, which colour-blind people can tell apart.
MOVEMENT_TASKS = (
    Task("left_hand", _SQUEEZE, "◀", "<", "#2C8FD0", (-1.0, 0.0), "left", mirror="right_hand"),
    Task("right_hand", _SQUEEZE, "▶", ">", "#E69F00", (1.0, 0.0), "right", mirror="left_hand"),
    Task("both_hands", _SQUEEZE_BOTH, "▲", "^", "#009E73", (0.0, 1.0), "up", mirror="both_hands"),
    Task("feet", "Feel your toes curling, again and again.", "▼", "v", "#CC79A7", (0.0, -1.0), "down", mirror="feet"),
    Task("tongue", "Feel it pressing the roof of your mouth.", "◆", "D", "#D55E00", (0.7, 0.7), "space", "tongue"),
)
REST_TASK = Task(REST, "Let go, and imagine nothing.", "●", "o", "#8A93A0", (0.0, 0.0), "", mirror=REST)

# What a user's own classes look like once the movements' looks are taken.
_SPARE_LOOKS = (
    Task("", "", "■", "s", "#56B4E9", (-0.7, 0.7), "1"),
    Task("", "", "★", "*", "#B8A000", (-0.7, -0.7), "2"),
    Task("", "", "✚", "P", "#8C6BB1", (0.7, -0.7), "3"),
)
MAX_CLASSES = len(MOVEMENT_TASKS) + len(_SPARE_LOOKS)


@dataclass(frozen=True)
class Timing:
    """The lengths of a calibration's parts, in seconds.

    Attributes
    ----------
    imagery_s : float
        How long imagery lasts from its cue, unless another cue comes first.
    pause_s : tuple of float
        The shortest and longest rest between trials. It varies so that a cue cannot be anticipated.
    free_rest_s : float
        The opening rest with open eyes.
    closed_eyes_s : float
        The opening rest with closed eyes.
    """

    imagery_s: float = 4.0
    pause_s: tuple[float, float] = (3.0, 4.0)
    free_rest_s: float = 30.0
    closed_eyes_s: float = 20.0


@dataclass(frozen=True)
class Blocks:
    """How a calibration's trials are grouped. Each block is shuffled.

    Attributes
    ----------
    count : int or None
        The blocks to run. With None, calibration stops by itself once accuracy is reliably good.
    trials_per_class : int
        In each block. Two keep any few trials balanced, and yet the next cue cannot be guessed.
    rest_trials : int or None
        The cued rest trials in each block. None gives one, or for a switch as many as its imagery trials.
    break_s : float
        The break between blocks, in which the person may move.
    """

    count: int | None = None
    trials_per_class: int = 2
    rest_trials: int | None = None
    break_s: float = 0.0


@dataclass(frozen=True)
class Paradigm:
    """The classes of a calibration, how each is shown, and the timing. `read_paradigm` reads one from a file.

    A paradigm of one class is a *switch*: that class against rest.

    Attributes
    ----------
    tasks : tuple of Task
        One for each class, in the order of the decoder's outputs.
    timing : Timing
    blocks : Blocks
    feedback : bool
        Whether the person sees what the decoder reads while it calibrates.
    rest : Task
        How rest is shown.

    Examples
    --------
    >>> Paradigm.of(["right", "Left hand"]).classes
    ('left_hand', 'right_hand')
    >>> Paradigm.of(["feet"]).labels
    ('feet', 'rest')
    """

    tasks: tuple[Task, ...]
    timing: Timing = field(default_factory=Timing)
    blocks: Blocks = field(default_factory=Blocks)
    feedback: bool = True
    rest: Task = REST_TASK

    @classmethod
    def of(cls, classes: Iterable[str], timing: Timing | None = None) -> Paradigm:
        """Make a paradigm from class names.

        Parameters
        ----------
        classes : iterable of str
            Movements, in any known spelling, and names of the user's own. Movements come first, in a fixed order.
        timing : Timing, optional

        Returns
        -------
        Paradigm
        """
        return cls((), timing or Timing()).with_classes(classes)

    def with_classes(self, classes: Iterable[str]) -> Paradigm:
        """Return a copy that has these classes too."""
        names = list(dict.fromkeys([*self.classes, *map(canonical_class, classes)]))
        if len(names) > MAX_CLASSES:
            raise CalibrationError(f"{len(names)} classes were given, and the limit is {MAX_CLASSES}.")
        known = {task.name: task for task in (*MOVEMENT_TASKS, *self.tasks)}
        tasks = [known[task.name] for task in MOVEMENT_TASKS if task.name in names]
        for name in names:
            if name not in (task.name for task in tasks):
                tasks.append(_own_task(name, known.get(name), tasks))
        return replace(self, tasks=tuple(tasks))

    def only(self, classes: Iterable[str]) -> Paradigm:
        """Return a copy that keeps just these of its classes."""
        wanted = set(classes)
        return replace(self, tasks=tuple(task for task in self.tasks if task.name in wanted))

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of what can be commanded."""
        return tuple(task.name for task in self.tasks)

    @property
    def is_switch(self) -> bool:
        """Whether it is one class against rest."""
        return len(self.tasks) == 1

    @property
    def labels(self) -> tuple[str, ...]:
        """What a trial can be: the classes, and for a switch ``rest`` too."""
        return (*self.classes, REST) if self.is_switch else self.classes

    @property
    def trial_count(self) -> int | None:
        """The imagery trials of all its blocks, or None if their number is not fixed."""
        return self.blocks.count and self.blocks.count * self.blocks.trials_per_class * len(self.tasks)

    def task(self, name: str) -> Task:
        """Return how a class, or rest, is shown. Any other name looks neutral."""
        return next((task for task in (*self.tasks, self.rest) if task.name == name), replace(REST_TASK, name=name))

    def as_json(self) -> dict[str, Any]:
        """Return the form that profiles and recordings store."""
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Paradigm:
        """Rebuild a paradigm from `as_json`. What was not stored takes its default."""
        tasks = tuple(map(_task_from_json, stored["tasks"]))
        timing = Timing(**stored["timing"] | {"pause_s": tuple(stored["timing"]["pause_s"])})
        rest = _task_from_json(stored["rest"]) if "rest" in stored else REST_TASK
        return cls(tasks, timing, Blocks(**stored.get("blocks", {})), stored.get("feedback", True), rest)


def _task_from_json(stored: dict[str, Any]) -> Task:
    return replace(Task(**stored), direction=tuple(stored["direction"]))


def _own_task(name: str, earlier: Task | None, others: list[Task]) -> Task:
    """Give a user's own class the first look that no other class has, or keep the one that it had."""
    taken = {task.symbol for task in others}
    if earlier and earlier.symbol not in taken:
        return earlier
    look = next(task for task in (*MOVEMENT_TASKS, *_SPARE_LOOKS) if task.symbol not in taken)
    cue = earlier or replace(look, instruction="Keep it going for as long as the cue stays.")
    return replace(look, name=name, instruction=cue.instruction, text=cue.text, picture=cue.picture, mirror=None)
