"""Sending each decision to every chosen output, and saying "stopped" when decisions cease."""

import threading
import time
from collections.abc import Callable, Sequence

from bci_app.acquisition.health import GRACE_S
from bci_app.acquisition.markers import REST, class_in_words
from bci_app.calibration.paradigm import Paradigm
from bci_app.control.controller import Decision
from bci_app.control.outputs.keys import KeyOutput
from bci_app.control.outputs.network import LslOutput, OscOutput
from bci_app.control.outputs.output import STOPPED, Output
from bci_app.control.outputs.settings import OutputSettings
from bci_app.errors import OutputError

_HEARTBEAT_S = 0.25
# The watchdog sleeps until something falls due, but at least this long.
_SHORTEST_WAIT_S = 0.005


class Outputs:
    """All the chosen outputs, with a watchdog thread that stops them if the decoder hangs.

    Parameters
    ----------
    settings : OutputSettings
    paradigm : Paradigm
        The profile's.
    clock : callable
        Tells the time in seconds.
    extra : sequence of Output
        More outputs, which are closed with the rest.

    Attributes
    ----------
    keys : KeyOutput or None
    patience_s : float
        How long a command holds with no new decision. Set it from the source's `Health`.
    """

    def __init__(
        self,
        settings: OutputSettings,
        paradigm: Paradigm,
        clock: Callable[[], float] = time.monotonic,
        extra: Sequence[Output] = (),
    ) -> None:
        self.keys: KeyOutput | None = None
        self.patience_s = GRACE_S
        self._classes = paradigm.classes
        self._labels = paradigm.labels
        self._clock = clock
        self._state = STOPPED
        self._sent_s = clock()
        self._beat_s = clock() - _HEARTBEAT_S
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._outputs = list(extra)
        try:
            self._open(settings)
        except BaseException:
            self.close()
            raise
        if self._outputs:
            threading.Thread(target=self._keep_watch, daemon=True).start()

    def _open(self, settings: OutputSettings) -> None:
        if foreign := [name for name in settings.keys if name not in self._classes]:
            known = ", ".join(self._classes)
            raise OutputError(f"A key is mapped to {class_in_words(foreign[0])}, but the profile has only {known}.")
        if settings.osc:
            self._outputs.append(OscOutput(settings.osc))
        if settings.keys or settings.typing:
            self.keys = KeyOutput(settings.keys, settings.hold_keys)
            self._outputs.append(self.keys)
        if settings.lsl:
            self._outputs.append(LslOutput(self._labels))

    def send(self, decision: Decision) -> None:
        """Pass a decision on. Unless its signal is ``ok``, the state is ``stopped``."""
        values = [decision.probabilities[name] for name in self._labels] + [decision.intent]
        with self._lock:
            self._sent_s = self._clock()
            self._change((decision.command or REST) if decision.signal == "ok" else STOPPED)
            for output in self._outputs:
                output.probabilities(values, self.patience_s)

    def type_text(self, text: str) -> None:
        """Type into the program that has the focus, if key output is on. See `KeyOutput.type_text`."""
        with self._lock:
            if self.keys:
                self.keys.type_text(text)

    def stop(self) -> None:
        """End any command now. The next decision starts the outputs again."""
        with self._lock:
            self._change(STOPPED)

    def watch(self) -> None:
        """Stop if decisions have ceased, and send a heartbeat if one is due."""
        with self._lock:
            now_s = self._clock()
            if now_s - self._sent_s > self.patience_s:
                self._change(STOPPED)
            if now_s - self._beat_s >= _HEARTBEAT_S:
                self._beat_s = now_s
                for output in self._outputs:
                    output.heartbeat(self._state)

    def close(self) -> None:
        """Say ``stopped``, and close every output."""
        self._closed.set()
        with self._lock:
            for output in self._outputs:
                output.state(STOPPED)
            while self._outputs:
                self._outputs.pop().close()

    def _change(self, state: str) -> None:
        if state != self._state:
            self._state = state
            for output in self._outputs:
                output.state(state)

    def _keep_watch(self) -> None:
        while not self._closed.wait(self._wait_s()):
            self.watch()

    def _wait_s(self) -> float:
        """Return the time to the next heartbeat, or until the last decision lapses. A new one outlasts a heartbeat."""
        with self._lock:
            due_s = self._beat_s + _HEARTBEAT_S
            if self._state != STOPPED:
                due_s = min(due_s, self._sent_s + self.patience_s)
            return max(_SHORTEST_WAIT_S, due_s - self._clock())
