"""The live loop in the test's own process, on a clock that moves only when the loop waits."""

import time
from dataclasses import replace
from functools import cache

import bci_app
from bci_app.acquisition.health import Health
from bci_app.acquisition.sources import SourceSpec, open_source
from bci_app.calibration.verdict import Verdict
from bci_app.errors import BciError, StreamError
from bci_app.live.clock import Clock
from bci_app.live.guided_calibration import Phase
from bci_app.live.loop import LiveLoop
from bci_app.live.messages import Status
from bci_app.live.session import Session
from support.signals import simulated_raw
from support.streams import until


class FakeClock(Clock):
    def __init__(self):
        self.now_s = 0.0
        self.slept_s = 0.0  # how long the computer has been suspended

    def monotonic(self):
        return self.now_s

    def wall(self):
        return self.now_s + self.slept_s

    def sleep(self, duration_s):
        self.now_s += duration_s


class InlineLoop:
    """Each `receive` is one step of the loop: 20 ms of the simulated person, times their speed (at most 0.4 s)."""

    def __init__(self, spec, clock, connect=None):
        self.messages = []
        try:
            self.loop = LiveLoop(spec, self.messages.append, clock, connect)
        except BciError as error:
            self.loop = None
            self.messages += [error, Status(reason=str(error))]

    def send(self, request):
        try:
            if self.loop:
                self.loop.handle(request)
        except BciError as error:
            self.messages.append(error)

    def receive(self, timeout_s):
        if self.loop:
            self.loop.step()
        messages = self.messages.copy()
        self.messages.clear()
        return messages

    def close(self):
        if self.loop:
            self.loop.close()


class InlineSession(Session):
    """A session with no process. Given a spec, it is connected at once. Real streams get the real clock."""

    def __init__(self, spec=None, connect=None, clock=None):
        super().__init__(lambda spec: InlineLoop(spec, clock or (Clock() if spec.stream else FakeClock()), connect))
        self.told = []
        if spec:
            self.listeners.append(self.told.append)
            self.connect(spec)
            self.poll()

    @property
    def loop(self):
        return self._runner.loop

    def of_type(self, kind):
        return [message for message in self.told if isinstance(message, kind)]

    def run_until(self, condition, most_polls=20_000):
        for _ in range(most_polls):
            if condition():
                return
            self.poll()
        raise AssertionError("it never happened")


class PatientSession(InlineSession):
    """Stands in for a view's own `Session`. Any stream is the simulated person, who waits for training."""

    def connect(self, spec):
        super().connect(SourceSpec(speed=10, skill=1))

    def poll(self, timeout_s=0.0):
        for listener in self.listeners:
            if training := getattr(getattr(listener, "__self__", None), "training", None):
                until(lambda training=training: training.caught_up or training.ended, 120)
        if not any(hasattr(listener, "__self__") for listener in self.listeners):
            time.sleep(timeout_s)  # the view is waiting for a thread
        super().poll()


class Troubled:
    """Wraps a source, so that a test can stall it, age its samples, unplug it, or add the stream's own markers."""

    def __init__(self, source):
        self.source = source
        self.info = source.info
        self.person = source.person
        self.state = Health()
        self.unplugged = False

    def read(self, timeout_s):
        if self.unplugged:
            raise StreamError("The stream was lost.")
        chunk = self.source.read(timeout_s)
        return None if self.state.is_stalled else chunk

    def mark(self, text, clock_s):
        self.source.mark(text, clock_s)

    def health(self):
        return self.state

    def close(self):
        self.source.close()


def troubled_session(info=None, **options):
    """A session on the simulated person, whose `loop.source` is `Troubled`. `info` changes fields of its info."""
    spec = SourceSpec(**{"speed": 10, "skill": 1} | options)
    clock = FakeClock()

    def connect():
        source = Troubled(open_source(spec, clock=clock.monotonic, sleep=clock.sleep))
        source.info = replace(source.info, **(info or {}))
        return source

    return InlineSession(spec, connect, clock)


@cache
def failed_profile():
    """A profile whose verdict is "not working", made with a person who has no skill."""
    profiles = (bci_app.calibrate(simulated_raw(24, seed, skill=0)) for seed in range(10))
    return next(profile for profile in profiles if profile.verdict is Verdict.NOT_WORKING)


def guide(session, guided, condition=None):
    """Show a `LiveCalibration` its cues until it ends or the condition holds. The signal waits for training."""
    while guided.phase not in (Phase.DONE, Phase.FAILED) and not (condition and condition()):
        until(lambda: guided.training.caught_up or guided.training.ended, 120)
        if guided.phase is Phase.FINISHING:
            until(lambda: guided.training.ended, 120)
        session.poll()
        guided.update()
        guided.shown()


def play(session, practice, condition=None):
    """Run a `LivePractice` until it is done or the condition holds. The signal waits for training."""
    while not practice.done and not (condition and condition()):
        if practice.finishing:
            until(lambda: practice.done, 120, lambda: (time.sleep(0.01), practice.update()))
        elif practice.training:
            until(lambda: practice.training.caught_up or practice.training.ended, 120)
        session.poll()
        practice.update()
    return practice
