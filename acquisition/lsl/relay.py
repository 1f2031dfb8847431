"""Passing a search on to every LSL stream on this computer, over loopback alone.

Without multicast, a search goes to one port that all streams share, and the system hands it to just one of them. The
relay takes that port, repeats each search to the rest, and hands their answers back.

A search ends in the port to answer to and an ID, and an answer starts with that ID. The relay puts its own port there,
and keeps the searcher's within the ID.
"""

import itertools
import re
import socket
import threading
from collections import deque
from contextlib import suppress

_LOOPBACK = "127.0.0.1"
_SHARED_PORT = 16571
# The ports that streams have to themselves, as in lsl_api.cfg.
_STREAM_PORTS = range(16572, 16572 + 64)
# The broadcast reaches other programs' streams that found none of those ports free.
_TARGETS = [(_LOOPBACK, port) for port in _STREAM_PORTS] + [("127.255.255.255", _SHARED_PORT)]

_SEARCH = re.compile(rb"(?P<query>LSL:shortinfo\r\n.*\r\n)(?P<port>\d+) (?P<id>(?!relay/)\S+)\r\n")
_ANSWER = re.compile(rb"relay/\d+/(?P<port>\d+)/(?P<original>.*)", re.DOTALL)
_LARGEST_PACKET = 65536
# A stream answers a broadcast up to seven times, all at once. That would overflow the searcher's buffer.
_BUFFER_BYTES = 1 << 20
_REMEMBERED_ANSWERS = 512


def start_relay() -> None:
    """Relay searches for as long as this process lives. If the port cannot be had, searches go on without it."""
    searchers = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    streams = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        streams.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        streams.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        streams.bind((_LOOPBACK, 0))
        searchers.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        searchers.bind((_LOOPBACK, _SHARED_PORT))
    except OSError:
        searchers.close()
        streams.close()
        return
    for job in (_pass_on_searches, _hand_back_answers):
        threading.Thread(target=job, args=(searchers, streams), name="LSL relay", daemon=True).start()


def _receive(receiver: socket.socket) -> bytes:
    while True:
        # This is how Windows reports that an earlier packet went to a port with no stream.
        with suppress(ConnectionResetError):
            return receiver.recv(_LARGEST_PACKET)


def _pass_on_searches(searchers: socket.socket, streams: socket.socket) -> None:
    own_port = streams.getsockname()[1]
    for number in itertools.count():
        if search := _SEARCH.fullmatch(_receive(searchers)):
            repeated = b"%b%d relay/%d/%b/%b\r\n" % (search["query"], own_port, number, search["port"], search["id"])
            for target in _TARGETS:
                with suppress(OSError):
                    streams.sendto(repeated, target)


def _hand_back_answers(searchers: socket.socket, streams: socket.socket) -> None:
    recent: deque[bytes] = deque(maxlen=_REMEMBERED_ANSWERS)
    while True:
        packet = _receive(streams)
        if packet not in recent and (answer := _ANSWER.fullmatch(packet)):
            recent.append(packet)
            with suppress(OSError, OverflowError):
                searchers.sendto(answer["original"], (_LOOPBACK, int(answer["port"])))
