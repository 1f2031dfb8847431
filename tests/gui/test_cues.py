import numpy as np
import pytest
from PySide6.QtGui import QImage

from bci_app.calibration.paradigm import MOVEMENT_TASKS, Paradigm
from bci_app.calibration.protocol import Step, StepKind
from bci_app.gui.cues import cue_for
from bci_app.gui.widgets.cue_view import CueView

PARADIGM = Paradigm.of([*(task.name for task in MOVEMENT_TASKS), "singing", "sums", "walking"])


def darkness(step, feedback=None):
    """How much darker than the white background each pixel of a cue is, in linear light."""
    view = CueView()
    view.resize(440, 400)
    view.show_cue(cue_for(step, PARADIGM, 0.5, feedback))
    image = view.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]
    return 1 - (pixels / 255) ** 2.2 @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("kind", [StepKind.TRIAL, StepKind.BREAK])
def test_rest_looks_as_busy_as_every_class(kind):
    rest = darkness(Step("rest", 4, kind))
    for name in PARADIGM.classes:
        imagery = darkness(Step(name, 4))
        assert imagery[:260].sum() == pytest.approx(rest[:260].sum(), rel=0.02), name  # the shape
        assert imagery.sum() == pytest.approx(rest.sum(), rel=0.1), name  # with the text


def test_feedback_grows_evenly_on_both_sides():
    step = Step("left_hand", 4)
    empty = darkness(step, {"left_hand": 0.0})
    quarter, half = (darkness(step, {"left_hand": share}) - empty for share in (0.25, 0.5))
    assert half.sum() == pytest.approx(2 * quarter.sum(), rel=0.1) and half.sum() > 100
    assert half[:, :220].sum() == pytest.approx(half[:, 220:].sum(), rel=0.02)


def test_a_long_rest_counts_down_in_words_and_not_with_the_feedback_ring():
    cue = cue_for(Step("rest", 30, StepKind.FREE_REST), PARADIGM, 0.4, {"rest": 0.9})
    assert (cue.feedback, cue.caption) == (None, "18 seconds to go")
