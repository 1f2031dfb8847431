"""Loading liblsl with settings that keep it on this machine."""

import os
import socket
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from bci_app.errors import StreamError
from bci_app.settings import Settings

TIMEOUT_S = 4.0
_BUFFER_S = 360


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


def open_inlet(description: Any) -> tuple[Any, list[str], list[str]]:
    """Connect to a stream that was found, and return the inlet with each channel's label and type."""
    pylsl = lsl()
    # Clocks on one computer need no correction.
    flags = pylsl.proc_none if description.hostname() == socket.gethostname() else pylsl.proc_clocksync
    # Recovery could reattach to a sender with other channels.
    inlet = pylsl.StreamInlet(description, _BUFFER_S, recover=False, processing_flags=flags)
    try:
        channels = ElementTree.fromstring(inlet.info(TIMEOUT_S).as_xml()).findall("desc//channel")
        if flags:
            inlet.time_correction(TIMEOUT_S)
        inlet.open_stream(TIMEOUT_S)
    except (pylsl.util.TimeoutError, pylsl.util.LostError, ElementTree.ParseError) as error:
        name = description.name()
        raise StreamError(f"The stream '{name}' does not answer; restart the program that sends it.") from error
    if len(channels) != description.channel_count():
        blanks = [""] * description.channel_count()
        return inlet, blanks, blanks
    labels = [channel.findtext("label") or channel.findtext("name") or "" for channel in channels]
    kinds = [channel.findtext("type") or "" for channel in channels]
    return inlet, labels, kinds


def open_outlet(name: str, kind: str, labels: list[str], rate_hz: float, *, unit: str = "") -> Any:
    """Open an outlet, of text if it has no `labels`. It listens on every interface, so open one only on request."""
    pylsl = lsl()
    info = pylsl.StreamInfo(name, kind, len(labels) or 1, rate_hz, "float32" if labels else "string", f"bci-app {name}")
    channels = info.desc().append_child("channels")
    for label in labels:
        channels.append_child("channel").append_child_value("label", label).append_child_value("unit", unit)
    return pylsl.StreamOutlet(info)
