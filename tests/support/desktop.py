"""A window on a virtual X11 desktop, which notes the keys that reach it."""

import shutil
import subprocess
from contextlib import closing, contextmanager

import pytest


class KeyWindow:
    def __init__(self):
        from Xlib import X, display

        self._display = display.Display()
        self._seen = []
        self._display.change_keyboard_control(auto_repeat_mode=X.AutoRepeatModeOff)
        window = self._display.screen().root.create_window(
            0, 0, 99, 99, 0, X.CopyFromParent, event_mask=X.KeyPressMask | X.KeyReleaseMask
        )
        window.map()
        window.set_input_focus(X.RevertToParent, X.CurrentTime)
        self._display.sync()

    def events(self):
        """Return all events so far, such as ``+a`` and ``-a`` for a press and its release."""
        from Xlib import XK, X

        names = {value: name[3:] for name, value in vars(XK).items() if name.startswith("XK_")}
        while self._display.pending_events():
            event = self._display.next_event()
            if event.type in (X.KeyPress, X.KeyRelease):
                symbol = self._display.keycode_to_keysym(event.detail, event.state & X.ShiftMask)
                self._seen.append(("+" if event.type == X.KeyPress else "-") + names.get(symbol, "?"))
        return self._seen

    def press_escape(self):
        from Xlib import XK, X

        for kind in (X.KeyPress, X.KeyRelease):
            self._display.xtest_fake_input(kind, self._display.keysym_to_keycode(XK.XK_Escape))
        self._display.sync()

    def close(self):
        self._display.close()


@contextmanager
def virtual_desktop():
    """Start Xvfb, and give its display's name."""
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    pytest.importorskip("Xlib.display", reason="needs the 'keys' extra")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-r"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


@contextmanager
def key_window(display, monkeypatch):
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.delenv("XDG_SESSION_TYPE", raising=False)
    with closing(KeyWindow()) as window:
        yield window
