"""Loading liblsl with settings that keep it on this machine."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from bci_app.acquisition.lsl.relay import start_relay
from bci_app.errors import StreamError
from bci_app.settings import Settings

# The first that takes its settings from a program.
OLDEST_LIBLSL = "1.17.7"
TIMEOUT_S = 4.0
_NETWORK_SETTINGS = "[multicast]\nResolveScope = link\n[log]\nlevel = -2\n"
_BUFFER_S = 360


def own_configuration() -> Path | None:
    """Return the user's own LSL settings file, if there is one where liblsl looks. It wins over ours."""
    places = [os.environ.get("LSLAPICFG", ""), "lsl_api.cfg", "~/lsl_api/lsl_api.cfg", "/etc/lsl_api/lsl_api.cfg"]
    paths = (Path(place).expanduser() for place in places)
    return next((path for path in paths if path.is_file()), None)


@cache
def lsl() -> Any:
    """Return pylsl, configured. liblsl reads its settings once, so a change of scope needs a new process."""
    try:
        import pylsl

        if own_configuration() is None:
            _configure(pylsl)
    except (RuntimeError, OSError, AttributeError) as error:
        # An older liblsl would ignore our settings, and search the network.
        raise StreamError(
            f"liblsl {OLDEST_LIBLSL} or later is needed; install it (conda-forge and Homebrew have it) "
            "and set PYLSL_LIB to its path."
        ) from error
    return pylsl


def _configure(pylsl: Any) -> None:
    if Settings.load().local_network:
        pylsl.set_config_content(_NETWORK_SETTINGS)
    else:
        # Its ListenAddress is another loopback address, which leaves the usual one to the relay.
        pylsl.set_config_content((resources.files("bci_app.assets") / "lsl_api.cfg").read_text())
        start_relay()


@contextmanager
def _answering(name: str) -> Iterator[None]:
    try:
        yield
    except (lsl().util.TimeoutError, lsl().util.LostError, ElementTree.ParseError) as error:
        raise StreamError(f"The stream '{name}' does not answer; restart the program that sends it.") from error


def open_inlet(description: Any) -> tuple[Any, list[str], list[str]]:
    """Connect to a stream that was found, and return the inlet with each channel's label and type."""
    pylsl = lsl()
    # Clocks on one computer need no correction.
    flags = pylsl.proc_none if description.hostname() == socket.gethostname() else pylsl.proc_clocksync
    # Recovery could reattach to a sender with other channels.
    inlet = pylsl.StreamInlet(description, _BUFFER_S, recover=False, processing_flags=flags)
    with _answering(description.name()):
        channels = ElementTree.fromstring(inlet.info(TIMEOUT_S).as_xml()).findall("desc//channel")
        if flags:
            inlet.time_correction(TIMEOUT_S)
    if len(channels) != description.channel_count():
        blanks = [""] * description.channel_count()
        return inlet, blanks, blanks
    labels = [channel.findtext("label") or channel.findtext("name") or "" for channel in channels]
    kinds = [channel.findtext("type") or "" for channel in channels]
    return inlet, labels, kinds


def start_inlet(inlet: Any, name: str) -> None:
    """Ask the stream called `name` for its samples from now on."""
    with _answering(name):
        inlet.open_stream(TIMEOUT_S)


def open_outlet(name: str, kind: str, labels: list[str], rate_hz: float, *, unit: str = "") -> Any:
    """Open an outlet, of text if it has no `labels`. It listens on every interface, so open one only on request."""
    pylsl = lsl()
    info = pylsl.StreamInfo(name, kind, len(labels) or 1, rate_hz, "float32" if labels else "string", f"bci-app {name}")
    channels = info.desc().append_child("channels")
    for label in labels:
        channels.append_child("channel").append_child_value("label", label).append_child_value("unit", unit)
    return pylsl.StreamOutlet(info)
