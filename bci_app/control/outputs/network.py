"""The LSL and OSC outputs."""

import time
from collections.abc import Sequence
from contextlib import suppress

from bci_app.acquisition.lsl.library import open_outlet
from bci_app.control.outputs.settings import DEFAULT_OSC
from bci_app.errors import OutputError

# LSL sends in the background, and drops what is unsent when an outlet closes.
_LAST_WORD_S = 0.05


class LslOutput:
    """The streams ``bci-app-probabilities`` and ``bci-app-commands``.

    Parameters
    ----------
    labels : sequence of str
        The names of the first stream's channels, before ``intent``.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        self._probabilities = open_outlet("bci-app-probabilities", "Probabilities", [*labels, "intent"], 0)
        self._commands = open_outlet("bci-app-commands", "Markers", [], 0)

    def state(self, state: str) -> None:
        """Send the state as a marker."""
        self._commands.push_sample([state])

    def probabilities(self, values: Sequence[float], valid_s: float) -> None:
        """Send the values as one sample."""
        self._probabilities.push_sample(values)

    def heartbeat(self, state: str) -> None:
        """Send ``heartbeat STATE`` as a marker."""
        self._commands.push_sample([f"heartbeat {state}"])

    def close(self) -> None:
        """Withdraw both streams."""
        time.sleep(_LAST_WORD_S)
        del self._probabilities
        del self._commands


class OscOutput:
    """OSC messages under ``/bci``, over UDP.

    Parameters
    ----------
    address : str
        ``HOST:PORT``, or a port on this computer.
    """

    def __init__(self, address: str) -> None:
        from pythonosc.udp_client import SimpleUDPClient

        host, _, port = address.strip().rpartition(":")
        if not (port.isdecimal() and 0 < int(port) < 65536):
            raise OutputError(f"'{address}' is not an OSC address such as {DEFAULT_OSC}.")
        try:
            self._client = SimpleUDPClient(host.strip("[]") or "127.0.0.1", int(port))
        except (OSError, UnicodeError) as error:
            raise OutputError(f"The OSC host '{host}' cannot be found.") from error

    def state(self, state: str) -> None:
        """Send ``/bci/command``."""
        self._send("/bci/command", state)

    def probabilities(self, values: Sequence[float], valid_s: float) -> None:
        """Send ``/bci/probabilities``."""
        self._send("/bci/probabilities", list(values))

    def heartbeat(self, state: str) -> None:
        """Send ``/bci/heartbeat``."""
        self._send("/bci/heartbeat", state)

    def close(self) -> None:
        """Close the socket."""
        self._client.close()

    def _send(self, path: str, value: str | list[float]) -> None:
        # UDP promises nothing, and the heartbeat tells the receiver when messages go missing.
        with suppress(OSError):
            self._client.send_message(path, value)
