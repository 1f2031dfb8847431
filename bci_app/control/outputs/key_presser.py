"""The process that presses keys. It lets go when its parent falls silent or dies, even by SIGKILL.

It reads a line of JSON with the mapping, answers with an empty line or a problem, and then reads states.
Esc ends it whichever window has the focus, because while keys drive another program, ours has not.
"""

import io
import json
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

_SILENCE_S = 0.3


def _keyboard(names: dict[str, str], on_escape: Callable[[], None]) -> tuple[Any, dict[str, Any]]:
    if os.environ.get("XDG_SESSION_TYPE") == "wayland":
        raise ValueError("Wayland blocks key presses from other programs; log in with X11, or use OSC or LSL.")
    try:
        from pynput import keyboard
    except ModuleNotFoundError:
        raise ValueError('Key output needs pynput; in the project\'s folder, run pip install ".[keys]".') from None
    except ImportError:
        raise ValueError("Key output needs a desktop, and none can be reached.") from None
    if sys.platform == "darwin" and not getattr(keyboard.Listener, "IS_TRUSTED", True):
        raise ValueError("macOS blocks key presses; allow this program under Privacy & Security, Accessibility.")
    special = keyboard.Key.__members__
    if unknown := [name for name in names.values() if len(name) != 1 and name.lower() not in special]:
        raise ValueError(f"'{unknown[0]}' is not a key; use one character, or a name such as left, space, enter or f1.")
    keys = {label: special.get(name.lower(), name) for label, name in names.items()}
    if keyboard.Key.esc in keys.values():
        raise ValueError("Esc stops control, so it cannot be a command's key; choose another.")
    keyboard.Listener(on_press=lambda key: on_escape() if key == keyboard.Key.esc else None).start()
    return keyboard.Controller(), keys


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    parent = io.FileIO(0, closefd=False)  # unbuffered, or exit would wait for the reading thread
    names, hold = json.loads(parent.readline())
    lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
    try:
        keyboard, keys = _keyboard(names, lambda: lines.put(None))
    except ValueError as error:
        print(error, flush=True)
        return
    print(flush=True)

    def read() -> None:
        for line in parent:
            lines.put(line.decode().strip())
        lines.put(None)

    threading.Thread(target=read, daemon=True).start()
    held = None
    try:
        while True:
            try:
                line = lines.get(timeout=_SILENCE_S)
            except queue.Empty:
                line = "silence"
            if line is None:
                return
            if line and held is not None:  # an empty line only says that the parent is alive
                keyboard.release(held)
                held = None
            if line in keys:
                keyboard.press(held := keys[line])
                if not hold:
                    threading.Event().wait(0.03)  # games that poll the keyboard miss a shorter tap
                    keyboard.release(held)
                    held = None
    finally:
        if held is not None:
            keyboard.release(held)


if __name__ == "__main__":
    main()
