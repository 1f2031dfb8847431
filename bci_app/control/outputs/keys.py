"""The keyboard output."""

import json
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress

from bci_app.control.outputs.settings import STOPPED
from bci_app.errors import OutputError


class KeyOutput:
    def __init__(self, keys: Mapping[str, str], hold: bool) -> None:
        self.armed = True
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "bci_app.control.outputs.key_presser"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._tell(json.dumps([dict(keys), hold]))
        assert self._process.stdout
        if (answer := self._process.stdout.readline()) != "\n":
            self.close()
            raise OutputError(answer.strip() or "Key output could not start.")

    @property
    def exit_status(self) -> int | None:
        """None while keys can be pressed, and 0 once the user has pressed Esc."""
        return self._process.poll()

    def _tell(self, line: str) -> None:
        with suppress(OSError):  # the live loop sees the exit status
            print(line, file=self._process.stdin, flush=True)

    def probabilities(self, values: list[float]) -> None:
        self._tell("")

    def state(self, state: str) -> None:
        self._tell(state if self.armed else STOPPED)

    def heartbeat(self, state: str) -> None:
        """Only decisions keep a key down."""

    def close(self) -> None:
        self._process.communicate()
