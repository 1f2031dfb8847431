"""Sending each decision to every chosen output, and saying "stopped" when decisions cease."""

import threading
import time
from collections.abc import Sequence

from bci_app.acquisition.markers import REST, spoken
from bci_app.control.controller import Decision
from bci_app.control.outputs.keys import KeyOutput
from bci_app.control.outputs.network import LslOutput, OscOutput
from bci_app.control.outputs.settings import STOPPED, OutputSettings
from bci_app.errors import OutputError

STALE_S = 0.35
_HEARTBEAT_S, _WATCH_S = 0.25, 0.05


class Outputs:
    """The state is a class, ``rest`` or ``stopped``. A watchdog thread covers a decoder that hangs."""

    def __init__(self, settings: OutputSettings, classes: Sequence[str]) -> None:
        if foreign := [name for name in settings.keys if name not in classes]:
            raise OutputError(
                f"A key is mapped to {spoken(foreign[0])}, but the profile has only {', '.join(classes)}."
            )
        self._outputs: list[LslOutput | OscOutput | KeyOutput] = []
        if settings.osc:
            self._outputs.append(OscOutput(settings.osc))
        self.keys = KeyOutput(settings.keys, settings.hold_keys) if settings.keys else None
        if self.keys:
            self._outputs.append(self.keys)
        if settings.lsl:
            self._outputs.append(LslOutput(classes))
        self._state, self._sent_s = STOPPED, 0.0
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        if self._outputs:
            self._watchdog.start()

    def send(self, decision: Decision) -> None:
        with self._lock:
            self._sent_s = time.monotonic()
            self._change((decision.command or REST) if decision.signal == "ok" else STOPPED)
            for output in self._outputs:
                output.probabilities([*decision.probabilities.values(), decision.intent])

    def stop(self) -> None:
        with self._lock:
            self._change(STOPPED)

    def _change(self, state: str) -> None:
        if state != self._state:
            self._state = state
            for output in self._outputs:
                output.state(state)

    def _watch(self) -> None:
        beat_s = 0.0
        while not self._closed.wait(_WATCH_S):
            with self._lock:
                now = time.monotonic()
                if now - self._sent_s > STALE_S:
                    self._change(STOPPED)
                if now - beat_s >= _HEARTBEAT_S:
                    beat_s = now
                    for output in self._outputs:
                        output.heartbeat(self._state)

    def close(self) -> None:
        self._closed.set()
        if self._outputs:
            self._watchdog.join()
            for output in self._outputs:
                output.state(STOPPED)
            time.sleep(_WATCH_S)  # LSL sends in the background
        while self._outputs:
            self._outputs.pop().close()
