"""bci-app, with no command."""

import ctypes
import os
import sys
from argparse import Namespace
from importlib import import_module

from bci_app.errors import BciError

_QT_PACKAGES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_X11_PACKAGES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def missing_packages(libraries: dict[str, str]) -> list[str]:
    missing = []
    for library, package in libraries.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def run(arguments: Namespace) -> None:
    if sys.platform == "linux":
        platform, wayland = os.environ.get("QT_QPA_PLATFORM"), os.environ.get("WAYLAND_DISPLAY")
        if not (platform or wayland or os.environ.get("DISPLAY")):
            print("There is no display for the window, so here is 'bci-app demo'.", file=sys.stderr)
            from bci_app.cli import demo, parser

            demo.run(parser.build_parser().parse_args(["demo"]))
            return
        on_x11 = platform == "xcb" or not (platform or wayland)
        if missing := missing_packages(_QT_PACKAGES | (_X11_PACKAGES if on_x11 else {})):
            raise BciError(
                f"The window needs system libraries; on Debian or Ubuntu, run: sudo apt install {' '.join(missing)}"
            )
    if sys.platform == "win32":
        import_module("torch")  # its DLLs fail to load after Qt's
    from bci_app.gui.application import run_window

    run_window()
