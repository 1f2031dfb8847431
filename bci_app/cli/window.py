"""``bci-app`` with no command: open the window."""

import ctypes
import os
import sys
from argparse import Namespace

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
    """Return the Debian package of each of these system libraries that does not load."""
    missing = []
    for library, package in libraries.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def run(arguments: Namespace) -> None:
    """Open the window, or run the demo in the terminal if there is no display."""
    if sys.platform == "linux":
        if not any(os.environ.get(name) for name in ("QT_QPA_PLATFORM", "WAYLAND_DISPLAY", "DISPLAY")):
            print("There is no display for the window, so here is 'bci-app demo'.", file=sys.stderr)
            from bci_app.cli import demo, parser

            demo.run(parser.build_parser().parse_args(["demo"]))
            return
        _check_libraries()
    from bci_app.gui.application import run_window

    run_window(resume=arguments.resume)


def _check_libraries() -> None:
    """Name what is missing, since Qt would abort the process with a riddle."""
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    needed = _QT_PACKAGES | _X11_PACKAGES if platform == "xcb" else _QT_PACKAGES
    if missing := " ".join(missing_packages(needed)):
        raise BciError(f"The window needs system libraries; on Debian or Ubuntu, run: sudo apt install {missing}")
