"""What each step of a calibration or a practice looks like."""

from collections.abc import Mapping

from bci_app.acquisition.markers import REST
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.protocol import Step, StepKind
from bci_app.gui.widgets.cue_view import Cue
from bci_app.live.practice import PracticeState

_TITLES = {
    StepKind.BREAK: "Short break",
    StepKind.FREE_REST: "Settle down",
    StepKind.CLOSE_EYES: "Close your eyes",
    StepKind.OPEN_EYES: "Open your eyes",
    StepKind.BETWEEN_BLOCKS: "End of a block",
}
# These are as long as a movement's name and instruction, so that rest gives the eyes as much to read.
_REST_TRIAL = "Just rest"
_BREAK_HINT = "Let go, and blink now if you need to."
_LONG_RESTS = (StepKind.FREE_REST, StepKind.CLOSE_EYES, StepKind.BETWEEN_BLOCKS)


def cue_for(step: Step, paradigm: Paradigm, done: float, feedback: Mapping[str, float] | None) -> Cue:
    """Return the cue for a step. Every kind of rest gets a shape, two lines and feedback, just as imagery does.

    Parameters
    ----------
    step : Step
    paradigm : Paradigm
    done : float
        How much of the step has passed, from 0 to 1.
    feedback : mapping of str to float, or None
        The decoder's probability for each label.
    """
    task = paradigm.task(step.label)
    recognised = feedback.get(step.label) if feedback else None
    if step.is_trial:
        usual_text = _REST_TRIAL if step.label == REST else task.title
        return Cue(task, task.text or usual_text, task.instruction, recognised)
    if step.kind in _LONG_RESTS:
        return Cue(task, _TITLES[step.kind], step.text, caption=f"{(1 - done) * step.duration_s:.0f} seconds to go")
    return Cue(task, _TITLES[step.kind], _BREAK_HINT if step.kind is StepKind.BREAK else step.text, recognised)


def practice_words(state: PracticeState, paradigm: Paradigm) -> tuple[str, str]:
    """Return the large and the small line for a moment of practice."""
    if state.target:
        cue = cue_for(Step(state.target, 0.0), paradigm, 0.0, None)
        return cue.title, cue.hint
    title = {True: "✓ Hit", False: "Missed", None: _TITLES[StepKind.BREAK]}[state.last_hit]
    return title, state.message or _BREAK_HINT
