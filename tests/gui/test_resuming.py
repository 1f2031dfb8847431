from types import SimpleNamespace

from support.live import InlineSession

from bci_app.acquisition.sources import SourceSpec
from bci_app.control.outputs.settings import OutputSettings
from bci_app.gui.active_profile import ActiveProfile
from bci_app.gui.resuming import Resumption, remember_setup
from bci_app.live.last_setup import LastSetup
from bci_app.live.messages import Link, Status

HEADSET = SourceSpec("MyHeadset")


def test_it_keeps_trying_until_the_headset_is_switched_on(user):
    LastSetup(HEADSET, user, 1.0).save()
    tries = []
    now_s = 0
    session = SimpleNamespace(status=Status(), spec=HEADSET, connect=lambda spec: tries.append((now_s, spec)))
    active = ActiveProfile(session)
    resumption = Resumption(session, active, lambda: now_s)
    links = [Link.NONE, Link.CONNECTING, Link.NONE, Link.NONE, Link.CONNECTING]
    for now_s, link in enumerate(links):  # noqa: B007 (the clock reads it)
        session.status = Status(link)
        assert not resumption.advance() and not resumption.overruled
    assert tries == [(0, HEADSET), (3, HEADSET)]

    session.status = Status(Link.LIVE, SimpleNamespace(simulated=False))
    assert resumption.advance() and active.store.user == user
    session.spec = SourceSpec()
    assert resumption.overruled


def test_trying_the_simulator_does_not_displace_a_real_headset(user, simulated_profile):
    real = LastSetup(HEADSET, user, 1.0)
    real.save()
    session = InlineSession(SourceSpec())
    remember_setup(session, ActiveProfile(session), "Talk", 2.0, OutputSettings())
    session.close()
    assert LastSetup.load() == real
