from dataclasses import dataclass

import pytest
from support.live import troubled_session
from support.streams import until

from bci_app.acquisition.chunks import Chunk
from bci_app.acquisition.health import Health
from bci_app.acquisition.sources import SourceSpec
from bci_app.error_log import log_path
from bci_app.errors import BciError
from bci_app.live.messages import Event, Link, ModeEnded, Request, Stop
from bci_app.live.modes import Mode, StartMode
from bci_app.live.session import Session


@dataclass(frozen=True)
class Counted(Event):
    samples: int


@dataclass(frozen=True)
class Report(Request):
    pass


class Counting(Mode):
    name = "counting"

    def __init__(self, host):
        self.host = host
        self.samples = 0

    def take(self, chunk, health):
        self.samples += len(chunk.samples)

    def handle(self, request):
        self.host.emit(Counted(self.samples))


class StartCounting(StartMode):
    mode_name = "counting"

    def build(self, host):
        return Counting(host)


def test_a_mode_that_the_loop_has_never_heard_of_runs_and_stops(session):
    before = session.sample_count
    session.send(StartCounting())
    session.run_until(lambda: session.sample_count > 1000)
    counted = session.sample_count - before
    session.send(Report())
    session.send(Stop("controlling"))
    session.poll()
    assert session.latest(Counted) == Counted(counted)
    assert session.status.mode == "counting"

    session.stop()
    session.poll()
    assert not session.in_use
    assert session.latest(Counted) is None
    assert session.latest(ModeEnded) == ModeEnded("counting")


def test_no_mode_starts_without_a_signal(session):
    session.loop.source.unplugged = True
    session.poll()
    session.send(StartCounting())
    session.poll()
    assert "no signal" in session.latest(ModeEnded).error
    assert not session.in_use


@pytest.mark.parametrize(("cadence_s", "silence_s", "link"), [(0, 0.4, "STALLED"), (1, 1.2, "LIVE"), (1, 5.1, "LOST")])
def test_silence_is_judged_by_the_senders_cadence(session, cadence_s, silence_s, link):
    session.loop.source.state = Health(age_s=silence_s, silence_s=silence_s, cadence_s=cadence_s)
    session.poll()
    assert session.status.link is Link[link]
    assert ("sends every 1.0 s" in session.status.delay_note) == (link == "LIVE")


def test_a_computer_that_slept_connects_afresh():
    session = troubled_session()
    first_source = session.loop.source
    session.loop.clock.slept_s += 3600
    count = len(session.of_type(Chunk))
    session.poll()
    assert session.status.link is Link.LOST
    assert len(session.of_type(Chunk)) == count
    session.run_until(lambda: session.status.link is Link.LIVE)
    assert session.loop.source is not first_source


def test_an_error_in_the_live_process_is_logged_and_the_message_names_the_log():
    session = Session()
    told = []
    session.listeners.append(told.append)
    session.connect(SourceSpec(speed="private words"))
    until(lambda: session.status.link is Link.NONE, 120, lambda: session.poll(0.05))
    (error,) = [message for message in told if isinstance(message, BciError)]
    assert "decoder stopped unexpectedly" in str(error)
    assert str(log_path()) in str(error)
    assert "simulator.py" in log_path().read_text()
    assert "TypeError" in log_path().read_text()
