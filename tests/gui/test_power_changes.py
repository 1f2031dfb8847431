from types import SimpleNamespace

import numpy as np
import pytest

from bci_app.calibration.paradigm import Paradigm
from bci_app.gui.power_changes import power_changes


def test_the_simulated_person_loses_power_over_the_opposite_hemisphere(profile):
    left, right = power_changes(profile)
    assert left.channels[left.shares.argmin()] in ("C4", "C6", "CP4", "FC4")
    assert right.channels[right.shares.argmin()] in ("C3", "C5", "CP3", "FC3")


@pytest.mark.parametrize("above_chance", [True, False])
def test_changes_have_their_true_size_and_chance_has_none(above_chance):
    earlier_sitting = [[1, 50], [10, 10]] * 5
    log = SimpleNamespace(labels=("feet", "rest") * 8, powers=np.log(earlier_sitting + [[10, 7], [10, 10]] * 3))
    profile = SimpleNamespace(above_chance=above_chance, log=log, paradigm=Paradigm.of(["feet"]), channels=("C3", "Cz"))
    profile.assessment = SimpleNamespace(score=SimpleNamespace(count=6))
    assert [str(change) for change in power_changes(profile)] == ["Feet: 30% less at Cz"] * above_chance
