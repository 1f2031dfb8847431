from dataclasses import replace
from types import SimpleNamespace

import pytest

from bci_app.acquisition.chunks import SourceInfo
from bci_app.calibration.profiles.store import UserStore
from bci_app.gui.active_profile import ActiveProfile
from bci_app.live.messages import Link, Status
from bci_app.settings import Settings


def connect(active, session, *, simulated):
    session.status = Status(Link.LIVE, SourceInfo("Source", ("C3", "C4"), 250.0, simulated))
    active.follow_source()
    active.reload()


@pytest.fixture
def session():
    return SimpleNamespace(status=Status(), in_use=False)


def test_each_kind_of_signal_has_its_own_profile(session, user, simulated_profile):
    Settings.change(user=user)
    active = ActiveProfile(session)
    for simulated, owner in ((True, "simulated"), (False, user), (True, "simulated")):
        connect(active, session, simulated=simulated)
        assert (active.store.user, active.profile.simulated) == (owner, simulated)


@pytest.mark.parametrize(
    ("simulated", "chosen", "cause"), [(True, "me", "real person's"), (False, "simulated", "simulated person")]
)
def test_a_profile_of_the_other_kind_is_refused(session, user, simulated_profile, simulated, chosen, cause):
    Settings.change(user=user)
    active = ActiveProfile(session)
    connect(active, session, simulated=simulated)
    active.choose(chosen)
    assert active.profile is None and active.store is None and cause in active.problem
    assert Settings.load().user == user


def test_the_name_that_the_simulator_left_in_old_settings_is_not_offered_to_a_person(session, simulated_profile):
    Settings.change(user="simulated")
    active = ActiveProfile(session)
    connect(active, session, simulated=False)
    assert active.usual_user == "" and active.profile is None


def test_the_profile_is_a_new_object_only_when_its_file_changed(session, simulated_profile):
    active = ActiveProfile(session)
    active.reload()
    first = active.profile
    active.reload()
    assert active.profile is first
    UserStore("simulated").save(replace(simulated_profile, created="2030-01-01T00:00:00+00:00"))
    active.reload()
    assert active.profile.created.startswith("2030")
