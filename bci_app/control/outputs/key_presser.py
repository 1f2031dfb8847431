"""The process that presses keys. It lets go when its parent falls silent, freezes or dies.

It reads lines of JSON. The first holds the keys, and is answered with a problem or an empty string. Each of the others
holds a ``state``, a ``valid_s`` for which a held key may stay down, or a ``text`` to type. Esc ends the process
whichever window has the focus, because while keys drive another program, ours has not.
"""

import io
import json
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

# How long a key stays down if no decision follows its command.
_FIRST_VALID_S = 0.35
# Games that poll the keyboard miss a shorter press.
_SHORTEST_PRESS_S = 0.03
_LISTENER_START_S = 20.0
_TYPED_KEYS = {"\b": "backspace", "\n": "enter", "\t": "tab"}
_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")


class _KeyboardError(Exception):
    """Keys cannot be pressed, for a reason that the user can mend."""


def _load_pynput() -> Any:
    if os.environ.get("XDG_SESSION_TYPE") == "wayland":
        raise _KeyboardError("Wayland blocks key presses from other programs; log in with X11, or use OSC or LSL.")
    try:
        from pynput import keyboard
    except ModuleNotFoundError:
        raise _KeyboardError('Key output needs pynput; in the project\'s folder, run pip install ".[keys]".') from None
    except ImportError:
        raise _KeyboardError("Key output needs a desktop, and none can be reached.") from None
    return keyboard


def _watch_for_escape(pynput: Any, on_escape: Callable[[], None]) -> None:
    listener = pynput.Listener(on_press=lambda key: on_escape() if key == pynput.Key.esc else None)
    listener.start()
    # pynput would wait for ever for a listener that cannot start.
    starting = threading.Thread(target=listener.wait, daemon=True)
    starting.start()
    starting.join(_LISTENER_START_S)
    if starting.is_alive():
        raise _KeyboardError("Key output cannot watch for Esc on this desktop, so it stays off; use OSC or LSL.")
    # Only a running listener knows.
    if sys.platform == "darwin" and not listener.IS_TRUSTED:
        raise _KeyboardError("macOS blocks key presses; allow this program in Privacy & Security, Accessibility.")


class _Keyboard:
    """The keyboard, with at most one key down."""

    def __init__(self, pynput: Any, names: dict[str, str], hold: bool) -> None:
        self._named_keys = pynput.Key.__members__
        self._keys = {state: self._key(name) for state, name in names.items()}
        self._hold = hold
        self._controller = pynput.Controller()
        self._held: Any = None
        self._pressed_s = 0.0

    def _key(self, name: str) -> Any:
        if name.lower() == "esc":
            raise _KeyboardError("Esc stops control, so it cannot be a command's key; choose another.")
        if name.lower() in self._named_keys:
            return self._named_keys[name.lower()]
        if len(name) == 1 and name.isprintable():
            return name
        raise _KeyboardError(f"'{name}' is not a key; use one character, or a name such as left, space, enter or f1.")

    def enter(self, state: str) -> None:
        self.release()
        if state in self._keys:
            self._held = self._keys[state]
            self._pressed_s = time.monotonic()
            self._controller.press(self._held)
            if not self._hold:
                self.release()

    def take_over(self, state: str) -> None:
        """Answer for the key that an earlier presser may have left down."""
        self._held = self._keys[state]

    def release(self) -> None:
        if self._held is not None:
            time.sleep(max(0, self._pressed_s + _SHORTEST_PRESS_S - time.monotonic()))
            self._controller.release(self._held)
            self._held = None

    def type_text(self, text: str) -> None:
        self.release()
        for character in text:
            if character in _TYPED_KEYS:
                self._controller.tap(self._named_keys[_TYPED_KEYS[character]])
            elif character.isprintable():
                with suppress(self._controller.InvalidKeyException):
                    self._controller.tap(character)


def _serve(keyboard: _Keyboard, messages: queue.SimpleQueue[dict[str, Any]]) -> int:
    """Follow the messages, and return the exit status."""
    valid_s = _FIRST_VALID_S
    while True:
        try:
            message = messages.get(timeout=valid_s)
        except queue.Empty:
            keyboard.release()
            continue
        match message:
            case {"exit": status}:
                return status
            case {"state": state}:
                keyboard.enter(state)
            case {"valid_s": seconds}:
                valid_s = seconds
            case {"text": text}:
                keyboard.type_text(text)


def main() -> int:
    """Press keys until the parent goes, and return the exit status."""
    messages: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    for name in _ENDING_SIGNALS:
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: messages.put({"exit": 1}))
    # Unbuffered, or exit would wait for the reading thread.
    parent = io.FileIO(0, closefd=False)
    setup = json.loads(parent.readline())
    try:
        pynput = _load_pynput()
        keyboard = _Keyboard(pynput, setup["keys"], setup["hold"])
        _watch_for_escape(pynput, lambda: messages.put({"exit": 0}))
    except _KeyboardError as error:
        print(json.dumps(str(error)), flush=True)
        return 0
    print(json.dumps(""), flush=True)

    def read() -> None:
        try:
            for line in parent:
                messages.put(json.loads(line))
        finally:
            messages.put({"exit": 0})

    if "held" in setup:
        keyboard.take_over(setup["held"])
    threading.Thread(target=read, daemon=True).start()
    try:
        return _serve(keyboard, messages)
    finally:
        keyboard.release()


if __name__ == "__main__":
    sys.exit(main())
