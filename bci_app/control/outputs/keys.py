"""The keyboard output. The keys are pressed by another process, `key_presser`, which outlives this one."""

import json
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from bci_app.control.outputs.output import STOPPED
from bci_app.errors import OutputError

# Enough for the presser to finish typing a long sentence.
_EXIT_S = 10.0


def _start_presser() -> subprocess.Popen[str]:
    """Start it apart from our terminal and process group, so that what ends or freezes those leaves it running."""
    apart: dict[str, Any]
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    else:
        apart = {"start_new_session": True}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "bci_app.control.outputs.key_presser"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        **apart,
    )


class KeyOutput:
    """Presses a key for each command, and types text, in whichever program has the focus.

    Parameters
    ----------
    keys : mapping of str to str
        Each class's key. It may be empty, for typing alone.
    hold : bool
        Hold a key for as long as its command lasts, instead of tapping it.

    Attributes
    ----------
    armed : bool
        While it is False, nothing is pressed or typed.
    """

    def __init__(self, keys: Mapping[str, str], hold: bool = False) -> None:
        self.armed = True
        self._setup: dict[str, Any] = {"keys": dict(keys), "hold": hold}
        self._last_pressed: str | None = None
        self._process = _start_presser()
        self._tell(self._setup)
        assert self._process.stdout
        answer = self._process.stdout.readline()
        problem = json.loads(answer) if answer else "Key output could not start."
        if problem:
            self.close()
            raise OutputError(problem)

    @property
    def exit_status(self) -> int | None:
        """None while keys can be pressed, and 0 once the user has pressed Esc."""
        return self._process.poll()

    def state(self, state: str) -> None:
        """Release any key, and press this state's."""
        if self.armed and state in self._setup["keys"]:
            self._last_pressed = state
        self._tell({"state": state if self.armed else STOPPED})

    def probabilities(self, values: Sequence[float], valid_s: float) -> None:
        """Let a held key stay down for `valid_s` more."""
        self._tell({"valid_s": valid_s})

    def heartbeat(self, state: str) -> None:
        """Do nothing, since only decisions keep a key down."""

    def type_text(self, text: str) -> None:
        r"""Type text, in which ``\b`` is Backspace and ``\n`` is Enter."""
        if self.armed:
            self._tell({"text": text})

    def close(self) -> None:
        """Release any key, and end the presser."""
        assert self._process.stdout
        if self._process.stdout.closed:
            return
        try:
            self._process.communicate(timeout=_EXIT_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.communicate()
        if self._process.returncode and self._last_pressed:
            # It was killed, perhaps with a key down.
            _start_presser().communicate(json.dumps(self._setup | {"held": self._last_pressed}) + "\n")

    def _tell(self, message: Mapping[str, Any]) -> None:
        # If the presser has gone, the live loop sees its exit status.
        with suppress(OSError, ValueError):
            print(json.dumps(message), file=self._process.stdin, flush=True)
