"""What to do after a calibration. Every result has a way forward, and none goes round in a circle."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from bci_app.calibration.findings import FindingKind
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.standing import imagery_trial_count
from bci_app.calibration.protocol import TRIALS_PER_CLASS
from bci_app.calibration.verdict import Verdict
from bci_app.live.calibration_plan import Plan


class Action(Enum):
    """The kinds of next step."""

    CONTROL = auto()
    ADD_TRIALS = auto()
    FIX_AND_REPEAT = auto()
    SEARCH = auto()
    PRACTISE = auto()


@dataclass(frozen=True)
class NextStep:
    """One thing to do.

    Attributes
    ----------
    action : Action
    title : str
        A few words, as for a button.
    text : str
        A sentence that says why.
    plan : Plan or None
        The calibration to run, if the step is one.
    """

    action: Action
    title: str
    text: str
    plan: Plan | None = None


_CONTROL = NextStep(Action.CONTROL, "Next: control", "The profile is ready to use.")
_TRY_CONTROL = NextStep(Action.CONTROL, "Try it anyway", "It may be enough for answers, which add up several trials.")
_PRACTISE = NextStep(Action.PRACTISE, "Practise", "Practise, so that you and the decoder both learn.")
_PRACTISE_FOR_DAYS = NextStep(
    Action.PRACTISE, "Practise", "Practise: some people gain control only after several days of feedback."
)


def next_steps(profile: Profile, plan: Plan | None = None, path: Path | None = None) -> list[NextStep]:
    """Return what to do after a calibration, the best step first.

    Parameters
    ----------
    profile : Profile
        The calibration's result.
    plan : Plan, optional
        How it was made. Later calibrations keep its source of cues.
    path : Path, optional
        Where it was saved, so that trials are added to it even if it is not the current profile.

    Returns
    -------
    list of NextStep
    """
    if profile.verdict is Verdict.WORKS:
        return [_CONTROL, _PRACTISE]
    plan = plan or Plan()
    afresh = replace(plan, trial_count=None, adding=False, add_to=None, resuming=False, seed=None)
    # Once a whole calibration has been done, more of the same is unlikely to help.
    is_incomplete = imagery_trial_count(profile) < TRIALS_PER_CLASS * len(profile.classes) and not plan.adding
    undecided = profile.verdict is Verdict.TOO_FEW
    steps = []
    if undecided and is_incomplete:
        adding = replace(afresh, classes=(), adding=True, add_to=path, search=False, own_paradigm=None)
        steps.append(
            NextStep(Action.ADD_TRIALS, "Add more trials", "Add trials, as these are too few to tell.", adding)
        )
    # Swapped sides are the one finding that the decoder makes up for.
    if any(finding.kind is not FindingKind.SWAPPED for finding in profile.findings):
        repeat = replace(afresh, classes=plan.classes if plan.search else profile.classes)
        steps.append(
            NextStep(Action.FIX_AND_REPEAT, "Calibrate again", "Follow the advice above, then repeat.", repeat)
        )
    if not plan.search:
        text = "Search for another pair of movements, or one movement against rest, that suits you better."
        search = replace(afresh, classes=(), follow_markers=False, search=True, own_paradigm=None)
        steps.append(NextStep(Action.SEARCH, "Find what works for me", text, search))
    steps.append(_PRACTISE_FOR_DAYS)
    if undecided:
        steps.append(_TRY_CONTROL)
    return steps
