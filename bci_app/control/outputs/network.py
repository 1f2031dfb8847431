"""The LSL and OSC outputs."""

from collections.abc import Sequence
from contextlib import suppress

from bci_app.acquisition.lsl.library import open_outlet
from bci_app.control.outputs.settings import DEFAULT_OSC
from bci_app.errors import OutputError


class LslOutput:
    def __init__(self, classes: Sequence[str]) -> None:
        self._probabilities = open_outlet("bci-app-probabilities", "Probabilities", [*classes, "intent"], 0)
        self._commands = open_outlet("bci-app-commands", "Markers", [], 0)

    def probabilities(self, values: list[float]) -> None:
        self._probabilities.push_sample(values)

    def state(self, state: str) -> None:
        self._commands.push_sample([state])

    def heartbeat(self, state: str) -> None:
        self._commands.push_sample([f"heartbeat {state}"])

    def close(self) -> None:
        del self._probabilities, self._commands


class OscOutput:
    def __init__(self, address: str) -> None:
        from pythonosc.udp_client import SimpleUDPClient

        host, _, port = address.strip().rpartition(":")
        if not (port.isdecimal() and 0 < int(port) < 65536):
            raise OutputError(f"'{address}' is not an OSC address such as {DEFAULT_OSC}.")
        try:
            self._client = SimpleUDPClient(host.strip("[]") or "127.0.0.1", int(port))
        except (OSError, UnicodeError) as error:
            raise OutputError(f"The OSC host '{host}' cannot be found.") from error

    def _send(self, path: str, value: str | list[float]) -> None:
        # UDP promises nothing, and the heartbeat tells the receiver when messages go missing.
        with suppress(OSError):
            self._client.send_message(path, value)

    def probabilities(self, values: list[float]) -> None:
        self._send("/bci/probabilities", values)

    def state(self, state: str) -> None:
        self._send("/bci/command", state)

    def heartbeat(self, state: str) -> None:
        self._send("/bci/heartbeat", state)

    def close(self) -> None:
        self._client.close()
