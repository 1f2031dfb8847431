"""Loading liblsl with settings that keep it on this machine."""

import os
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from bci_app.errors import StreamError
from bci_app.settings import Settings


def own_configuration() -> Path | None:
    """The user's own LSL settings, in the places where liblsl looks. They win over ours."""
    places = [os.environ.get("LSLAPICFG", ""), "lsl_api.cfg", "~/lsl_api/lsl_api.cfg", "/etc/lsl_api/lsl_api.cfg"]
    return next((path for place in places if (path := Path(place).expanduser()).is_file()), None)


@cache
def lsl() -> Any:
    """Return pylsl. liblsl reads its settings once, so a change of scope needs a new process."""
    try:
        import pylsl
    except (RuntimeError, OSError) as error:
        raise StreamError(
            "liblsl is missing; install it (conda-forge and Homebrew have it) and set PYLSL_LIB to its path."
        ) from error
    if own_configuration() is None:
        loopback = (resources.files("bci_app.assets") / "lsl_api.cfg").read_text()
        network = "[multicast]\nResolveScope = link\n[log]\nlevel = -2\n"
        pylsl.set_config_content(network if Settings.load().local_network else loopback)
    return pylsl


def open_outlet(name: str, kind: str, labels: list[str], rate_hz: float, *, unit: str = "") -> Any:
    """Open an outlet, of text if it has no `labels`. It listens on every interface, so open one only on request."""
    pylsl = lsl()
    info = pylsl.StreamInfo(name, kind, len(labels) or 1, rate_hz, "float32" if labels else "string", f"bci-app {name}")
    channels = info.desc().append_child("channels")
    for label in labels:
        channels.append_child("channel").append_child_value("label", label).append_child_value("unit", unit)
    return pylsl.StreamOutlet(info)
