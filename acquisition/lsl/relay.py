"""Passing a search on to every LSL stream on this computer, over loopback alone.

Without multicast, a search goes to one port that all streams share, and the system hands it to just one of them. The
relay takes that port and repeats each search to the rest, which then answer the searcher themselves.
"""

import socket
import threading
from contextlib import suppress

_LOOPBACK = "127.0.0.1"
_LOOPBACK_BROADCAST = "127.255.255.255"
_SHARED_PORT = 16571
# The ports that streams have to themselves, as in lsl_api.cfg.
_STREAM_PORTS = range(16572, 16572 + 64)
_SEARCH = b"LSL:shortinfo"
# liblsl ignores this last line. It keeps two relays from echoing each other.
_RELAYED = b"\r\nrelayed\r\n"


def start_relay() -> None:
    """Relay searches for as long as this process lives. If the port cannot be had, searches go on without it."""
    listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((_LOOPBACK, _SHARED_PORT))
    except OSError:
        listener.close()
        return
    threading.Thread(target=_relay, args=(listener,), name="LSL relay", daemon=True).start()


def _relay(listener: socket.socket) -> None:
    # The broadcast reaches other programs' streams that found no port of their own free.
    targets = [(_LOOPBACK, port) for port in _STREAM_PORTS] + [(_LOOPBACK_BROADCAST, _SHARED_PORT)]
    with listener, socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        sender.bind((_LOOPBACK, 0))
        while True:
            search = listener.recv(65536)
            if search.startswith(_SEARCH) and not search.endswith(_RELAYED):
                for target in targets:
                    with suppress(OSError):
                        sender.sendto(search + _RELAYED, target)
